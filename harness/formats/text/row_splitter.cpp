#include <algorithm>
#include <numeric>

#include <spillway/harness/formats/bytes/decoders.hpp>
#include <spillway/harness/formats/csv/csv_rows.hpp>
#include <spillway/harness/formats/text/header_rows.hpp>
#include <spillway/harness/formats/text/row_splitter.hpp>
#include <spillway/harness/formats/text/stray_quote.hpp>
#include <spillway/harness/formats/text_writer.hpp>

namespace spillway {

void PassedOver::add(const PassedOver& later) {
  repeated_headers += later.repeated_headers;
  other_headers += later.other_headers;
  annotations += later.annotations;
  null_lines += later.null_lines;
  had_stray_bytes = had_stray_bytes || later.had_stray_bytes;
  if (added_column.empty()) added_column = later.added_column;
}

RowSplitter::RowSplitter(const Dialect& dialect, const Binding& binding, RowText row_text, bool trusts_quotes)
    : dialect_(dialect),
      binding_(binding),
      row_text_(row_text),
      trusts_quotes_(trusts_quotes),
      later_(dialect, binding),
      least_cells_(std::max(dialect.columns.named, binding.used.empty() ? 0 : binding.used.back() + 1)),
      uses_(binding.table.own()) {
  for (const std::size_t column : binding.needed) uses_[column] = FieldUse::Shown;
  for (const std::size_t column : binding.used) uses_[column] = FieldUse::Used;
  const TableColumns& table = binding.table;
  for (std::size_t at = 0; row_text == RowText::Padded && at < table.folder_values.size(); ++at) {
    const std::string& value = table.folder_values[at];
    if (dialect.is_json) {
      folder_text_ += fmt::format(",{}:{}", json_string(table.names[table.own() + at]),
                                  value.empty() ? "null" : json_string(value));
    } else {
      append_cell(folder_text_ += dialect.syntax.delimiter, value, dialect.syntax);
    }
  }
}

std::string RowSplitter::header() const {
  std::string header = dialect_.header;
  for (const std::string& name : std::span(binding_.table.names).subspan(binding_.table.own())) {
    if (dialect_.has_header) append_cell(header += dialect_.syntax.delimiter, name, dialect_.syntax);
  }
  return header;
}

void RowSplitter::split(TextChunk& chunk, std::vector<RowFault>& faults) const {
  chunk.passed = {.had_stray_bytes = convert_stray_bytes(chunk.text)};
  chunk.layout_after = chunk.layout_before;
  CellBatch& cells = chunk.cells;
  cells.columns.resize(binding_.table.names.size());
  if (!split_as_grid(chunk)) {
    if (dialect_.is_json) {
      split_json(chunk.text, dialect_.columns.names, uses_, chunk.split);
    } else {
      split_csv(chunk.text, dialect_.syntax, chunk.split,
                [&](std::string_view row) { return !trusts_quotes_ && lines_look_like_rows(row, dialect_); });
    }
    chunk.lines = chunk.split.lines;
    chunk.passed.null_lines = chunk.split.null_lines;
    chunk.first_cells.clear();
    chunk.reordered.clear();
    cells.lines.clear();
    cells.rows.texts.clear();
    for (const Row& row : chunk.split.rows) {
      const Cells own = chunk.split.cells_of(row);
      if (!passes_over(row, own, chunk) && is_sound(row, own, chunk.layout_after.get(), faults))
        add_row(row, own, chunk);
    }
    for (const std::size_t column : binding_.needed) {
      cells.columns[column].texts.resize(chunk.first_cells.size());
      std::ranges::transform(chunk.first_cells, cells.columns[column].texts.begin(),
                             [column](const std::string_view* first) { return first[column]; });
    }
  }
  cells.rows.buffer = chunk.text;
  for (const std::size_t column : binding_.needed) cells.columns[column].buffer = chunk.text;
}

bool RowSplitter::split_as_grid(TextChunk& chunk) const {
  const std::optional<std::size_t> typed = later_.typed_column();
  if (dialect_.is_json || !typed || chunk.layout_before || !folder_text_.empty() ||
      !chunk.grid.index(chunk.text, dialect_.syntax, dialect_.columns.names.size()))
    return false;
  CellBatch& cells = chunk.cells;
  std::vector<std::string_view>& values = cells.columns[*typed].texts;
  chunk.grid.copy_column(*typed, values);
  if (!std::ranges::all_of(values, LaterRows::starts_like_value)) return false;
  for (const std::size_t column : binding_.needed) {
    if (column != *typed) chunk.grid.copy_column(column, cells.columns[column].texts);
  }
  if (row_text_ != RowText::None) chunk.grid.copy_rows(cells.rows.texts);
  chunk.lines = static_cast<std::uint32_t>(values.size());
  cells.lines.resize(values.size());
  std::iota(cells.lines.begin(), cells.lines.end(), 0U);
  return true;
}

bool RowSplitter::passes_over(const Row& row, Cells cells, TextChunk& chunk) const {
  if (!dialect_.has_header) return false;
  const RowLayout* layout = chunk.layout_after.get();
  const std::size_t width = layout != nullptr ? layout->width : dialect_.columns.names.size();
  if (const std::optional<std::size_t> typed = later_.typed_column(); typed && cells.size() == width) {
    const std::size_t cell = layout != nullptr ? layout->cell_of[*typed] : *typed;
    if (cell < width && LaterRows::starts_like_value(cells[cell])) return false;
  }
  if (std::optional<std::shared_ptr<const RowLayout>> header = later_.as_header(row, cells)) {
    chunk.layout_after = *std::move(header);
    ++(chunk.layout_after ? chunk.passed.other_headers : chunk.passed.repeated_headers);
    if (chunk.layout_after && chunk.passed.added_column.empty())
      chunk.passed.added_column = chunk.layout_after->added;
    return true;
  }
  const bool is_annotation = later_.is_annotation(row, cells, width);
  chunk.passed.annotations += is_annotation ? 1 : 0;
  return is_annotation;
}

bool RowSplitter::is_sound(const Row& row, Cells cells, const RowLayout* layout,
                           std::vector<RowFault>& faults) const {
  const std::size_t width = layout != nullptr ? layout->width : dialect_.columns.names.size();
  if (row.fault == nullptr && cells.size() == width && layout == nullptr) [[likely]]
    return true;
  const std::size_t least = layout != nullptr ? layout->named : least_cells_;
  const char* standard = dialect_.has_header ? "header" : "first row";
  const auto advise = [&](char letter, const std::string& advice) {
    return row.text.find(letter) != std::string_view::npos ? advice : "";
  };
  if (row.fault != nullptr) {
    faults.push_back({row.line, "", format_message(row.fault, {})});
  } else if (layout != nullptr && !layout->lacked.empty()) {
    faults.push_back({row.line, layout->lacked, "the header above this row has no such column"});
  } else if (cells.size() < least) {
    faults.push_back(
        {row.line, layout != nullptr ? "" : dialect_.columns.names[cells.size()],
         fmt::format(
             "the row ends {}: it has {}, and the {} has {}{}",
             layout != nullptr ? "early" : "before this column", count_of(cells.size(), "cell"), standard,
             least, advise(dialect_.syntax.quote, message("; give `quote` none if quotes are plain text")))});
  } else if (cells.size() > width && !std::ranges::all_of(cells.subspan(width), &std::string_view::empty)) {
    faults.push_back(
        {row.line, "",
         fmt::format("the row has {} cells, and the {} has {}; a cell that holds {} must be in quotes{}{}",
                     cells.size(), standard, width, in_quotes({&dialect_.syntax.delimiter, 1}),
                     advise('\\', message(", or give `escape` '\\'")),
                     advise('\'', message(", which `quote` names")))});
  } else {
    return true;
  }
  if (row_text_ != RowText::None) faults.back().text = row.text;
  return false;
}

void RowSplitter::add_row(const Row& row, Cells cells, TextChunk& chunk) const {
  if (const RowLayout* layout = chunk.layout_after.get()) {
    std::vector<std::string_view>& reordered = chunk.reordered.emplace_back(layout->cell_of.size());
    std::ranges::transform(layout->cell_of, reordered.begin(),
                           [&](std::size_t cell) { return cell < cells.size() ? cells[cell] : ""; });
    cells = reordered;
  }
  chunk.first_cells.push_back(cells.data());
  chunk.cells.lines.push_back(row.line);
  if (row_text_ != RowText::None) chunk.cells.rows.texts.push_back(text_of(row, cells, chunk));
}

// Empty cells may be missing or extra at a row's end, which would shift any column that is added to it.
std::string_view RowSplitter::text_of(const Row& row, Cells cells, TextChunk& chunk) const {
  const std::size_t width = dialect_.columns.names.size();
  const CsvSyntax& syntax = dialect_.syntax;
  if (row_text_ == RowText::AsWritten ||
      (cells.size() == width && !chunk.layout_after && folder_text_.empty()))
    return row.text;
  std::string& text = chunk.split.rewritten.emplace_back();
  if (dialect_.is_json) {
    const std::size_t end = row.text.rfind('}');
    const bool is_empty = trimmed(row.text.substr(0, end)) == "{";
    return text.assign(row.text).insert(end, folder_text_, is_empty ? 1 : 0);
  }
  if (chunk.layout_after) {
    for (const std::string_view cell : cells) {
      append_cell(text, cell, syntax);
      text += syntax.delimiter;
    }
    text.pop_back();
  } else {
    text = row.text;
    for (std::size_t count = cells.size(); count > width; --count)
      text.resize(std::min(text.size(), text.rfind(syntax.delimiter)));
    text.append(width - std::min(width, cells.size()), syntax.delimiter);
  }
  return text += folder_text_;
}

}  // namespace spillway
