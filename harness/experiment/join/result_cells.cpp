#include <algorithm>
#include <cmath>
#include <tuple>

#include <spillway/harness/experiment/join/result_cells.hpp>
#include <spillway/harness/support/statistics.hpp>

namespace spillway {
namespace {

std::pair<Time, std::uint64_t> place_of_cell(const ResultCell& cell) {
  return {cell.window, cell.group_hash};
}

WorstCell describe_cell(const ResultCell& exact, std::optional<double> value, const Trace& trace,
                        const ResultQuery& query) {
  std::string group;
  for (const auto& [side, slot] : query.group)
    (group += trace.columns[slot].names.text(trace.columns[slot].ids[exact.example[side]])) +=
        kKeyPartSeparator;
  if (!group.empty()) group.pop_back();
  const Time start = query.spec.windows.every ? exact.window : trace.events.front().time;
  return {trace.axis.is_calendar ? format_calendar(start, query.zone) : trace.axis.format_time(start),
          format_group(group), exact.value, value,
          share(std::abs(value.value_or(0) - exact.value), std::abs(exact.value))};
}

}  // namespace

void CellAggregator::add(PerSide<std::uint64_t> events) {
  const double value =
      query_.value ? trace_.columns[query_.value->slot].numbers[events[query_.value->side]] : 1;
  if (std::isnan(value)) return;
  std::uint64_t hash = 0;
  for (const auto& [side, slot] : query_.group) {
    const TraceColumn& column = trace_.columns[slot];
    if (column.names.text(column.ids[events[side]]).empty()) return;
    hash = mix(hash) + column.names.hash(column.ids[events[side]]);
  }
  std::uint32_t& number = numbers_[hash];
  if (number == 0) {
    groups_.push_back({.group_hash = hash, .example = events});
    number = static_cast<std::uint32_t>(groups_.size());
  }
  const Time time = trace_.events[std::max(events[Side::Left], events[Side::Right])].time;
  aggregate_.advance(time, answers_);
  aggregate_.add({time, value, number - 1});
  total_.add(query_.spec.functions[0].function == Function::Count ? 1 : value);
}

ResultCells CellAggregator::finish() {
  if (!groups_.empty()) aggregate_.finish(answers_);
  ResultCells result{.total = total_.value()};
  result.cells.reserve(answers_.size());
  for (const Answer& answer : answers_)
    result.cells.push_back(
        {answer.window, groups_[answer.group].group_hash, answer.value, groups_[answer.group].example});
  std::ranges::sort(result.cells, {}, place_of_cell);
  return result;
}

CellScore score_cells(const ResultCells& run, const ResultCells& exact, const Trace& trace,
                      const ResultQuery& query) {
  // Sums that differ only in their order of addition are equal.
  constexpr double kRounding = 1e-12;
  double error_squares = 0;
  double exact_squares = 0;
  std::size_t missing = 0;
  std::size_t over = 0;
  std::pair<double, double> most{-1, 0};
  std::pair<const ResultCell*, std::optional<double>> worst{};
  auto own = run.cells.begin();
  // Wrong results may fill cells that the exact join has not.
  const auto pass_extra_cells = [&](const ResultCell* before) {
    for (; own != run.cells.end() && (before == nullptr || place_of_cell(*own) < place_of_cell(*before));
         ++own)
      error_squares += own->value * own->value;
  };
  for (const ResultCell& cell : exact.cells) {
    pass_extra_cells(&cell);
    std::optional<double> value;
    if (own != run.cells.end() && place_of_cell(*own) == place_of_cell(cell)) value = own++->value;
    const double error = std::abs(value.value_or(0) - cell.value);
    error_squares += error * error;
    exact_squares += cell.value * cell.value;
    missing += value ? 0U : 1U;
    over += !value || error > (query.tolerance + kRounding) * std::abs(cell.value) ? 1U : 0U;
    const std::pair<double, double> off{error > 0 ? error / std::abs(cell.value) : 0, error};
    if (off > most) std::tie(most, worst) = std::tuple(off, std::pair(&cell, value));
  }
  pass_extra_cells(nullptr);
  CellScore score{exact.total != 0 ? std::optional(run.total / exact.total) : std::nullopt,
                  share(std::sqrt(error_squares), std::sqrt(exact_squares)),
                  share(missing, exact.cells.size()), share(over, exact.cells.size())};
  if (worst.first != nullptr) score.worst = describe_cell(*worst.first, worst.second, trace, query);
  return score;
}

}  // namespace spillway
