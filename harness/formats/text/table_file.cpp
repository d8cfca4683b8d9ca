#include <algorithm>
#include <chrono>
#include <utility>

#include <spillway/harness/formats/bytes/decoders.hpp>
#include <spillway/harness/formats/csv/csv_rows.hpp>
#include <spillway/harness/formats/jsonl/json_rows.hpp>
#include <spillway/harness/formats/text/stray_quote.hpp>
#include <spillway/harness/formats/text/table_file.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::size_t whole_lines(std::string_view text) { return text.find_last_of("\r\n") + 1; }

// A JSON field may be absent from many lines, as when one topic holds several kinds of event.
void add_late_fields(const InputFile& file, ReadOptions options, const WantedNames& wanted,
                     TableColumns& columns, const Context& context) {
  std::vector<std::string> absent = wanted.names;
  absent.insert(absent.end(), wanted.optional_names.begin(), wanted.optional_names.end());
  std::erase_if(absent, [&](const std::string& name) { return columns.find(name).has_value(); });
  if (absent.empty()) return;
  options.chunking = {};
  TableFile again(file, options, {}, context);
  std::string chunk;
  for (std::size_t bytes = 0; !absent.empty() && bytes < kMaxBytesSearched && again.next(chunk);
       bytes += chunk.size()) {
    convert_stray_bytes(chunk);
    for (const std::string& field : json_columns(chunk)) {
      if (std::erase_if(absent, [&](const std::string& name) { return same_name(field, name); }) > 0)
        columns.names.push_back(field);
    }
  }
  columns.named = columns.names.size();
}

// A live pipe may so far have shown only a title, only units, or only objects that lack a field.
bool may_yet_show_columns(const Dialect& dialect, const WantedNames& wanted) {
  const auto is_there = [&](const std::string& name) { return dialect.columns.find(name).has_value(); };
  const bool has_all =
      std::ranges::all_of(wanted.names, is_there) || std::ranges::any_of(wanted.whole_names, is_there);
  return (dialect.may_have_unit_rows && wanted.has_typed) ||
         (!has_all && (dialect.is_json || dialect.columns.named == 1));
}

}  // namespace

[[gnu::cold]] TableFile::TableFile(const InputFile& file, const ReadOptions& options,
                                   const WantedNames& wanted, const Context& context)
    : source_(open_text(file, options.encoding, context)),
      chunking_(options.chunking),
      trusts_quotes_(options.quote.has_value()) {
  for (;;) {
    read_more(chunking_.first_bytes);
    if (chunking_.is_live) read_until_pause();
    if (is_parquet(pending_))
      refuse("{} is Parquet, which is read from its end; give the file itself, not a pipe or an archive",
             source_.name);
    const std::size_t whole = has_ended_ ? pending_.size() : whole_lines(pending_);
    std::string start = pending_.substr(0, whole);
    began_with_stray_bytes_ = convert_stray_bytes(start) || began_with_stray_bytes_;
    pending_.replace(0, whole, start);
    dialect_ = find_dialect(start, options, wanted, source_.name);
    const std::string_view rows = std::string_view(pending_).substr(0, whole_rows());
    const bool has_data = rows.find_first_not_of("\r\n", dialect_.data_offset) != std::string::npos;
    const bool awaits_columns = may_add_first_rows() && may_yet_show_columns(dialect_, wanted);
    if (has_ended_ || (has_data && !dialect_.columns.names.empty() && !awaits_columns)) break;
    if (pending_.size() > kMaxRowBytes) {
      if (!dialect_.columns.names.empty()) break;
      refuse("{}: no row ends in the first {} MiB, which is the limit on a line; check that this is a table",
             source_.name, kMaxRowBytes >> 20U);
    }
  }
  if (options.header_line > 0 && dialect_.columns.names.empty() && !dialect_.titles.empty())
    refuse("{} has no header on line {} or below; `header-row` counts lines from 1", source_.name,
           options.header_line);
  if (options.keeps_position && !chunking_.is_live) hash_.emplace();
  pass_over(dialect_.data_offset);
  const std::size_t end = pending_.find_first_of("\r\n");
  if (end != std::string::npos && pending_[end] == '\r')
    line_end_ = pending_.compare(end, 2, "\r\n") == 0 ? "\r\n" : "\r";
  // That is the header's.
  if (end == 0 && pending_.size() > line_end_.size()) {
    pass_over(line_end_.size());
    ++dialect_.data_line;
  }
  if (dialect_.is_json && source_.can_reopen && !has_ended_)
    add_late_fields(file, options, wanted, dialect_.columns, context);
}

std::string TableFile::first_rows(std::size_t about_bytes) const {
  const std::string_view some = std::string_view(pending_).substr(0, about_bytes);
  const std::size_t whole = some.size() == pending_.size() ? 0
                            : dialect_.is_json             ? whole_lines(some)
                                                           : whole_csv_rows(some, dialect_.syntax);
  return pending_.substr(0, whole > 0 ? whole : whole_rows());
}

bool TableFile::may_add_first_rows() const {
  return chunking_.is_live && !has_ended_ && pending_.size() < chunking_.first_bytes;
}

std::string TableFile::await_first_rows() {
  const std::size_t seen = whole_rows();
  read_more(chunking_.bytes);
  return pending_.substr(seen, whole_rows() - seen);
}

bool TableFile::next(std::string& chunk, Deadline deadline) {
  std::size_t whole = whole_rows(quote_may_close());
  while (whole == 0 && !has_ended_) {
    stopped_at_long_row_ = pending_.size() > kMaxRowBytes;
    if (stopped_at_long_row_) return false;
    if (chunking_.is_live && !source_.bytes->wait(deadline)) {
      chunk.clear();
      return true;
    }
    read_more(chunking_.bytes);
    // A CRLF that was split between two chunks is still one line end.
    if (std::exchange(ended_with_return_, false) && pending_.starts_with('\n')) pass_over(1);
    whole = whole_rows(quote_may_close());
  }
  quote_open_since_.reset();
  has_overdue_quote_ = false;
  whole = std::min(whole, stop_at_ - std::min(stop_at_, passed_bytes_));
  chunk.swap(pending_);
  pending_.assign(chunk, whole);
  chunk.resize(whole);
  pass(chunk);
  ended_with_return_ = pending_.empty() && chunk.ends_with('\r');
  return whole > 0;
}

[[gnu::cold]] bool TableFile::skip_to(const Position& position) {
  stop_at_ = position.bytes;
  bool ends_line = true;
  for (std::string chunk; passed_bytes_ < stop_at_ && next(chunk);)
    ends_line = whole_lines(chunk) == chunk.size();
  stop_at_ = UINT64_MAX;
  if (passed_bytes_ != position.bytes || this->position().digest != position.digest) return false;
  if (ends_line) return true;
  if (pending_.size() < line_end_.size() && !has_ended_) read_more(chunking_.bytes);
  if (!pending_.starts_with(line_end_)) return pending_.empty();
  pass_over(line_end_.size());
  return true;
}

void TableFile::pass(std::string_view text) {
  passed_bytes_ += text.size();
  if (hash_) hash_->add(text);
}

void TableFile::pass_over(std::size_t bytes) {
  pass(std::string_view(pending_).substr(0, bytes));
  pending_.erase(0, bytes);
}

void TableFile::read_more(std::size_t bytes) {
  std::size_t size = pending_.size();
  // Doubling keeps a long row from being scanned over and over.
  pending_.resize(size + std::max(bytes, std::min(size, kMaxRowBytes + 1 - std::min(size, kMaxRowBytes))));
  do {
    const std::size_t count = source_.bytes->read(std::span(pending_).subspan(size));
    has_ended_ = count == 0;
    size += count;
  } while (!has_ended_ && size < pending_.size() && !chunking_.is_live);
  pending_.resize(size);
}

// So that a fast pipe settles its dialect from as much as a file does, and a slow one is not kept waiting.
void TableFile::read_until_pause() {
  const Deadline deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
  while (may_add_first_rows() && source_.bytes->wait(deadline)) read_more(chunking_.bytes);
}

// A pipe may pause inside a cell of several lines, so its quote gets a second to close, or 1 MiB.
bool TableFile::quote_may_close() {
  if (!chunking_.is_live || pending_.find_first_of("\r\n") == std::string::npos) return false;
  const auto now = std::chrono::steady_clock::now();
  const auto since = quote_open_since_.value_or(now);
  quote_open_since_ = since;
  has_overdue_quote_ = now - since >= std::chrono::seconds(1);
  return !has_overdue_quote_ && pending_.size() < std::size_t{1} << 20U;
}

std::size_t TableFile::whole_rows(bool is_patient) const {
  if (has_ended_) return pending_.size();
  if (dialect_.is_json) return whole_lines(pending_);
  const std::size_t whole = whole_csv_rows(pending_, dialect_.syntax);
  // A file is read on until the quote closes, or past the limit. A pipe's later rows cannot wait for that.
  const bool can_wait =
      is_patient || trusts_quotes_ || (!chunking_.is_live && pending_.size() <= kMaxRowBytes);
  return can_wait ? whole : whole + line_with_stray_quote(std::string_view(pending_).substr(whole), dialect_);
}

}  // namespace spillway
