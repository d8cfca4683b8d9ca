#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/render/timing_report.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

std::string format_rate(double per_second) {
  if (per_second >= 1e9) return fmt::format("{:.2f}G", per_second / 1e9);
  if (per_second >= 1e6) return fmt::format("{:.1f}M", per_second / 1e6);
  if (per_second >= 1e3) return fmt::format("{:.1f}k", per_second / 1e3);
  return fmt::format("{:.4g}", per_second);
}

std::string pipeline_line(const BenchSetting& setting) {
  const Layout& layout = setting.spec.layout;
  const std::string workers =
      (setting.spec.fewer_partitions.empty() ? "" : "up to ") + count_of(layout.workers, "worker");
  const std::string threads =
      layout.feed == Feed::Direct
          ? workers + " with direct feed (no source thread)"
          : fmt::format("{} -> lock-free queues -> {}", count_of(layout.sources, "source thread"), workers);
  if (setting.cpus.empty()) return fmt::format("Pipeline: {}, not pinned.\n", threads);
  std::string cpus;
  for (const auto cpu : setting.cpus) cpus += fmt::format("{}{}", cpus.empty() ? "" : ", ", cpu);
  return fmt::format("Pipeline: {}, pinned to CPU{} {}.\n", threads, setting.cpus.size() == 1 ? "" : "s",
                     cpus);
}

Json latency_json(const Latency& latency) {
  return {{"p50", latency.p50}, {"p99", latency.p99}, {"p999", latency.p999}, {"max", latency.max}};
}

Json pipeline_json(const BenchSetting& setting) {
  const Layout& layout = setting.spec.layout;
  return {{"feed", layout.feed == Feed::Queue ? "queue" : "direct"},
          {"sources", layout.source_threads()},
          {"workers", layout.workers},
          {"placement", name_of(setting.spec.cpus.placement)},
          {"pinned", !setting.cpus.empty()},
          {"cpus", setting.cpus}};
}

void mark_partial(Report& report, const BenchSetting& setting) {
  Json& json = *report.json;
  json["partial"] = setting.is_partial;
  if (!json.contains("runs")) json["runs"] = Json::array();
  // CSV has only the runs.
  for (Json& run : json["runs"]) run["partial"] = setting.is_partial;
  if (setting.is_partial) {
    report.text += fmt::format("\nInterrupted, so this result is partial: {} had finished.\n",
                               count_of(json["runs"].size(), "run"));
  }
}

}  // namespace spillway
