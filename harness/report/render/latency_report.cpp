#include <algorithm>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/fields.hpp>
#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/timing_report.hpp>
#include <spillway/harness/support/statistics.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::string noise_line(std::span<const TimedRun> runs) {
  const MachineNoise& noise = std::ranges::max_element(runs, {}, [](const TimedRun& run) {
                                return run.timing.noise.idle.stalled_share();
                              })->timing.noise;
  std::uint64_t switches = 0;
  for (const TimedRun& run : runs) switches += run.timing.noise.involuntary_switches;
  return fmt::format(
      "The machine: idle pinned threads stalled for {:.2f}% of the time, {} at the longest; {}{}.\n",
      100 * noise.idle.stalled_share(), format_nanoseconds(rounded(noise.idle.longest_ns())),
      noise.steal_share ? fmt::format("steal time {:.2f}%; ", 100 * *noise.steal_share) : "",
      switches == 1 ? "1 involuntary switch" : with_commas(switches) + " involuntary switches");
}

}  // namespace

Json noise_json(const Timing& timing) {
  const MachineNoise& noise = timing.noise;
  Json json{{"idle_stalls", noise.idle.lengths_ns.size()},
            {"idle_stalled_share", noise.idle.stalled_share()},
            {"idle_involuntary_switches", noise.idle.involuntary_switches},
            {"core_to_core_ns", nullable(timing.throughput.core_to_core_ns)},
            {"steal_share", nullable(noise.steal_share)},
            {"descheduled_share", noise.descheduled_share},
            {"involuntary_switches", noise.involuntary_switches}};
  for (std::size_t at = 0; at < kPercentiles.size(); ++at)
    json["latency_ns"][std::string(kPercentiles[at].field)] = rounded(timing.errors[at].noise_ns);
  return json;
}

std::string latency_text(std::span<const TimedRun> runs, const BenchMethod& method) {
  if (runs.empty()) return "";
  std::vector<std::string> heading{"run", "offered/s"};
  for (const Percentile& percentile : kPercentiles) heading.emplace_back(percentile.heading);
  Table table(heading);
  bool any_fell_behind = false;
  bool any_is_machines = false;
  for (const auto& [name, timing] : runs) {
    std::vector<std::string> values{
        name, (timing.latency.kept_schedule() ? "" : "! ") + format_rate(timing.latency.rate)};
    std::vector<std::string> intervals{"  95% interval", ""};
    for (const auto& [estimate, noise_ns, is_machines] : timing.errors) {
      values.push_back((is_machines ? "~ " : "") + format_nanoseconds(rounded(estimate.value)));
      if (estimate.ends)
        intervals.push_back(format_nanoseconds(rounded(estimate.ends->low)) + " to " +
                            format_nanoseconds(rounded(std::min(estimate.ends->high, 1e18))));
      any_is_machines = any_is_machines || is_machines;
    }
    table.add(std::move(values));
    if (intervals.size() == heading.size()) table.add(std::move(intervals));
    any_fell_behind = any_fell_behind || !timing.latency.kept_schedule();
  }
  std::string text = fmt::format(
      "\nLatency: from when an event was due until it was processed, at the offered rate ({})\n{}\n"
      "p99       the time that 99% of events stayed within\n",
      method.rate ? setting("rate") : "half of the peak", table.text());
  if (any_is_machines)
    text += "~         the machine's own stalls explain this percentile, so it says little of the policy\n";
  if (any_fell_behind) {
    text += message(
        "!         the source could not keep its schedule: over 1% of events left more than 1 ms late, "
        "which\n"
        "          the latency includes. Try a lower `rate` or a quieter machine\n");
  }
  return text + noise_line(runs);
}

}  // namespace spillway
