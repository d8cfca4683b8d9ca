#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/reports.hpp>
#include <spillway/harness/support/statistics.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::string format_interval(Interval interval, const TimeAxis& axis) {
  // A --window of 1h is the interval of an hour less a nanosecond each way, which is best said as it was
  // given.
  const bool is_window = interval.lower == -interval.upper && !axis.is_whole && interval.upper % 1000 == 999;
  if (is_window) return "less than " + axis.format_duration(Int128{interval.upper} + 1) + " apart";
  return fmt::format("right time - left time from {} to {}", axis.format_duration(interval.lower),
                     axis.format_duration(interval.upper));
}

}  // namespace

std::string format_memory(std::size_t tuples, std::uint64_t row_bytes) {
  return row_bytes == 0 ? with_commas(tuples)
                        : format_bytes(static_cast<double>(tuples) * static_cast<double>(row_bytes));
}

Json input_json(const InputCounts& input) {
  const Json skipped{{"empty_key", input.empty_key}, {"late", input.late}, {"other_side", input.other_side},
                     {"filtered", input.filtered},   {"bad", input.bad},   {"empty_time", input.empty_time}};
  return {{"events", input.events},
          {"skipped", skipped},
          {"moved", input.moved},
          {"peak_waiting", input.peak_waiting}};
}

Report summary_report(const JoinSummary& summary) {
  const InputCounts& input = summary.input;
  const ExactJoin& exact = summary.exact;
  Json json{
      {"input", input_json(input)},
      {"join",
       {{"lower", summary.interval.lower},
        {"upper", summary.interval.upper},
        {"unit", summary.axis.is_whole ? "as in the file" : "ns"},
        {"step", summary.step == StepRule::Tuple ? "tuple" : "tick"},
        {"split", summary.split == Split::Shared ? "shared" : "even"}}},
      {"exact",
       {{"results", exact.results}, {"peak_memory", exact.peak_memory}, {"mean_memory", exact.mean_memory}}}};
  if (exact.importance) json["exact"]["importance"] = *exact.importance;
  std::string integrity;
  if (exact.complete_results) {
    const std::optional<double> value = share(*exact.complete_results, static_cast<double>(exact.results));
    json["exact"]["integrity"] = nullable(value);
    if (value)
      integrity =
          fmt::format("Its integrity, the mean completeness of its results, is {}.\n", percent(value));
  }
  std::string bytes;
  if (summary.row_bytes > 0) {
    json["join"]["row_bytes"] = summary.row_bytes;
    bytes = " (" + format_memory(exact.peak_memory, summary.row_bytes) + ")";
  }
  const std::string text =
      fmt::format("Joining {} on equal keys, {}.\nThe exact join makes {} and holds up to {}{}.\n",
                  count_of(input.events, "event"), format_interval(summary.interval, summary.axis),
                  exact.results == 0 ? "no results" : count_of(exact.results, "result"),
                  count_of(exact.peak_memory, "tuple"), bytes);
  return {text + integrity, std::make_shared<Json>(std::move(json))};
}

}  // namespace spillway
