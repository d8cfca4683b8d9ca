#include <algorithm>
#include <cmath>

#include <spillway/harness/input/table_profile.hpp>

namespace spillway {

const char* ColumnProfile::type() const {
  if (present() == 0) return "empty";
  if (dates == present()) return "time";
  if (texts + dates > 0) return "text";
  return fractions > 0 ? "number" : "integer";
}

void TimeHistogram::add(Int128 time) {
  constexpr std::size_t kMostBuckets = 8192;
  first_ = counts_.empty() ? time : std::min(first_, time);
  last_ = counts_.empty() ? time : std::max(last_, time);
  ++counts_.try_emplace(counts_.end(), time >> shift_)->second;
  while (counts_.size() > kMostBuckets) {
    std::map<Int128, std::uint64_t> coarser;
    for (const auto& [bucket, count] : counts_)
      coarser.try_emplace(coarser.end(), bucket >> 1)->second += count;
    counts_ = std::move(coarser);
    ++shift_;
  }
}

std::vector<std::uint64_t> TimeHistogram::bins(std::size_t count) const {
  std::vector<std::uint64_t> bins(first_ == last_ ? 1 : std::min(count, counts_.size()));
  const auto span = static_cast<double>(std::max<Int128>(last_ - first_, 1));
  for (const auto& [bucket, times] : counts_) {
    const double share = static_cast<double>(std::max<Int128>((bucket << shift_) - first_, 0)) / span;
    bins[std::min(bins.size() - 1, static_cast<std::size_t>(share * static_cast<double>(bins.size())))] +=
        times;
  }
  return bins;
}

void TableProfile::begin_file(const RecordReader& reader) {
  const Dialect& found = reader.file().dialect();
  if (files++ == 0 || dialect.columns.empty()) {
    dialect = found;
    layers = reader.file().source().layers;
  }
  // Files may order their columns differently, and one file may use a name twice.
  std::multimap<std::string, std::size_t> unclaimed;
  for (std::size_t at = 0; at < columns.size(); ++at) unclaimed.emplace(columns[at].name, at);
  column_of_.clear();
  for (const std::string& column : std::span(found.columns).first(found.named_columns)) {
    const auto known = unclaimed.lower_bound(column);
    if (known != unclaimed.end() && known->first == column) {
      column_of_.push_back(unclaimed.extract(known).mapped());
    } else {
      column_of_.push_back(columns.size());
      columns.push_back({column});
    }
  }
  clock_ = FileClock(reader.decoder().time_is_calendar(), given_unit_, std::nullopt);
}

void TableProfile::add(const RecordReader& reader, const RecordBlock& block) {
  const RecordDecoder& decoder = reader.decoder();
  rows += block.records.size();
  for (const Record& record : block.records) {
    const auto cells = block.rows.cells_of(block.rows.rows[record.row]);
    for (std::size_t at = 0; at < column_of_.size(); ++at)
      add_cell(columns[column_of_[at]], cells[at], decoder.mark(at));
    if (!decoder.has_time()) continue;
    if (!clock_.has_started()) clock_.start(record);
    if (unit == 0) unit = clock_.unit();
    is_calendar = is_calendar || clock_.is_calendar();
    const Decimal time = clock_.time_of(record);
    if (clock_.advance(time) != FileClock::Order::InOrder) ++out_of_order;
    times.add(time.in_billionths() * clock_.unit());
  }
}

void TableProfile::add_cell(ColumnProfile& column, std::string_view cell, DecimalMark mark) const {
  if (const std::optional<double> number = parse_cell(cell, mark, missing_)) {
    if (std::isnan(*number)) return;
    ++(*number == std::floor(*number) ? column.whole_numbers : column.fractions);
  } else if (is_ambiguous_number(cell)) {
    ++column.fractions;
  } else {
    const bool is_date = column.texts == 0 && parse_calendar(cell, {}).fault != CalendarFault::NotATime;
    ++(is_date ? column.dates : column.texts);
  }
  if (column.example.empty()) column.example = cell;
  std::vector<std::string>& values = column.first_values;
  if (values.size() < 3 && std::ranges::find(values, cell) == values.end()) values.emplace_back(cell);
}

std::string TableProfile::spell_time(Int128 time) const {
  if (is_calendar) return spell_calendar(static_cast<Time>(time / kBillion));
  return spell_fraction(time / unit, kBillion);
}

double TableProfile::seconds() const { return static_cast<double>(times.last() - times.first()) / 1e18; }

}  // namespace spillway
