// The parts of a benchmark's report that do not depend on the operator.
#pragma once

#include <span>
#include <string>

#include <spillway/harness/experiment/bench/bench_stage.hpp>
#include <spillway/harness/pipeline/scaling.hpp>
#include <spillway/harness/pipeline/thread_profile.hpp>
#include <spillway/harness/report/model/report.hpp>

namespace spillway {

// 12.5M
std::string format_rate(double per_second);

std::string pipeline_line(const BenchSetting& setting);
Json latency_json(const Latency& latency);
Json pipeline_json(const BenchSetting& setting);

// Says in every format whether an interrupt cut the benchmark short. Call it once the runs are in the report.
void mark_partial(Report& report, const BenchSetting& setting);

struct TimedRun {
  std::string name;
  const Timing& timing;
};

// A table of the percentiles with their intervals, and what the machine did meanwhile; nothing without runs.
std::string latency_text(std::span<const TimedRun> runs, const BenchMethod& method);
Json noise_json(const Timing& timing);

// Threads, bottlenecks and scaling, for any benchmark.
struct ProfiledRun {
  std::string name;  // what tells it from the others, but for its partitions
  std::span<const ThreadProfile> threads;
};

// A table of the threads and a line that names the bottleneck; nothing without runs. `when` ends the title.
std::string threads_text(std::span<const ProfiledRun> runs, const std::string& when);
// Adds "bottleneck", "bottleneck_index" and "threads".
Json with_threads(Json run, std::span<const ThreadProfile> threads);

struct ScaledRun {
  std::string name;
  std::size_t partitions = 1;
  double events_per_second = 0;
  Scaling scaling{};
  double skew = 1;
  std::string loss{};  // what splitting did to the answers
};

// Nothing unless some run has several partitions.
std::string scaling_text(std::span<const ScaledRun> runs, const std::string& loss_heading,
                         const std::string& loss_legend);
Json with_scaling(Json run, const Scaling& scaling, double skew);

}  // namespace spillway
