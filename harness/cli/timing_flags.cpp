#include <set>

#include <spillway/harness/cli/timing_flags.hpp>
#include <spillway/harness/input/duration.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr std::uint64_t kMostThreads = 1024;  // of each kind
constexpr std::uint64_t kMostRepetitions = 10'000;
constexpr double kLeastRate = 1e-9;
constexpr double kMostRate = 1e12;
constexpr double kMostSeconds = 3600;

// Rising, without repeats.
std::vector<std::size_t> read_partitions(const Options& flags) {
  std::set<std::size_t> counts;
  for (const std::string& item : flags.list("partitions", "1")) {
    Options one;
    one.add("partitions", item);
    counts.insert(one.count("partitions", 1, 1, kMostThreads));
  }
  return {counts.begin(), counts.end()};
}

Layout read_layout(const Options& flags) {
  const Layout layout{.workers = read_partitions(flags).back(),
                      .sources = flags.count("sources", 1, 1, kMostThreads),
                      .feed = flags.choice<Feed>("feed", {{"queue", Feed::Queue}, {"direct", Feed::Direct}})};
  if (layout.feed == Feed::Direct && flags.has("sources")) {
    refuse("--sources: --feed direct has no source threads. Leave out one of the two");
  }
  return layout;
}

double read_run_time(const std::string& text) {
  const Duration duration = parse_duration(text, "--run-time");
  const double seconds = static_cast<double>(duration.billionths) / kNanosecondsPerSecond;
  if (!duration.has_unit || seconds <= 0 || seconds > kMostSeconds) {
    refuse("--run-time: {} is not a time above zero and up to 1h. Give it with a unit, such as 500ms",
           in_quotes(text));
  }
  return seconds;
}

BenchMethod read_method(const Options& flags) {
  BenchMethod method;
  method.repetitions = flags.count("repetitions", method.repetitions, 1, kMostRepetitions);
  if (flags.has("run-time")) method.seconds = read_run_time(flags.text("run-time"));
  if (flags.has("rate")) method.rate = flags.number("rate", 0, kLeastRate, kMostRate);
  return method;
}

}  // namespace

FlagGroup placement_flags() {
  return {"Placement",
          {{"placement", "compact|spread|none",
            "threads share caches and NUMA nodes (default), avoid sharing them, or are not pinned"},
           {"cpus", "LIST", "use only these CPUs, such as 0-3,8 (default: all open to the process)"}}};
}

CpuChoice read_cpu_choice(const Options& flags) {
  using enum ThreadPlacement;
  CpuChoice choice{
      flags.choice<ThreadPlacement>("placement", {{"compact", Compact}, {"spread", Spread}, {"none", None}})};
  if (flags.has("cpus")) choice.cpus = parse_cpu_list(joined(flags.all("cpus"), ","));
  return choice;
}

FlagGroup timing_flags() {
  FlagGroup group{
      "Pipeline and timing",
      {{"feed", "queue|direct",
        "queue (default): source threads feed the workers; direct: each reads its own partition"},
       {"sources", "N", "source threads (default 1)"},
       {"repetitions", "N", "throughput runs for each row of the result (default 5)"},
       {"run-time", "D", "how long each lasts, by looping a short trace (default 120ms)"},
       {"rate", "R", "events per second while latency is measured, such as 2M (default half of the peak)"}}};
  const FlagGroup placement = placement_flags();
  group.flags.insert(group.flags.end(), placement.flags.begin(), placement.flags.end());
  return group;
}

BenchSpec read_bench_spec(const Options& flags) {
  BenchSpec spec{read_layout(flags), read_method(flags), flags.count("seed", 1)};
  spec.cpus = read_cpu_choice(flags);
  // So that a CPU that is not there fails before the trace is loaded.
  if (!spec.cpus.cpus.empty()) Topology::of_this_process(spec.cpus);
  spec.fewer_partitions = read_partitions(flags);
  spec.fewer_partitions.pop_back();
  return spec;
}

}  // namespace spillway
