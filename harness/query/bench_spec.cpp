#include <charconv>
#include <set>

#include <spillway/harness/query/bench_spec.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/duration.hpp>

namespace spillway {
namespace {

constexpr std::uint64_t kMaxThreads = 1024;  // of each kind
constexpr double kMinRate = 1e-9;
constexpr double kMaxRate = 1e12;
constexpr double kMaxSeconds = 3600;

std::optional<unsigned> parse_cpu(std::string_view text) {
  std::uint16_t cpu = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), cpu);
  return error == std::errc{} && end == text.end() ? std::optional<unsigned>(cpu) : std::nullopt;
}

// Rising, without repeats.
std::vector<std::size_t> read_partitions(const Options& settings) {
  std::set<std::size_t> counts;
  for (const std::string& item : settings.number_list("partitions", "1")) {
    counts.insert(settings.as_count("partitions", item, 1, kMaxThreads));
  }
  return {counts.begin(), counts.end()};
}

Layout read_layout(const Options& settings) {
  const Layout layout{
      .workers = read_partitions(settings).back(),
      .sources = settings.count("sources", 1, 1, kMaxThreads),
      .feed = settings.choice<Feed>("feed", {{"queue", Feed::Queue}, {"direct", Feed::Direct}})};
  if (layout.feed == Feed::Direct && settings.has("sources")) {
    refuse("`sources`: `feed` direct has no source threads. Leave out one of the two");
  }
  return layout;
}

double read_seconds(const Options& settings, const char* name) {
  const std::string text = settings.text(name);
  const Duration duration = parse_duration(text, setting(name));
  const double seconds = static_cast<double>(duration.billionths) / kNanosecondsPerSecond;
  if (!duration.has_unit || seconds <= 0 || seconds > kMaxSeconds) {
    refuse("{}: {} is not a time above zero and up to 1h. Give it with a unit, such as 500ms", setting(name),
           in_quotes(text));
  }
  return seconds;
}

BenchMethod read_method(const Options& settings) {
  BenchMethod method;
  method.repetitions = settings.count("repetitions", method.repetitions, 1, kMaxRepetitions);
  if (settings.has("run-time")) method.seconds = read_seconds(settings, "run-time");
  if (settings.has("rate")) method.rate = settings.number("rate", 0, kMinRate, kMaxRate);
  if (settings.has("repetitions") && !settings.has("precision")) {
    forbid(settings, {"time-limit"}, message("has no effect with `repetitions` alone; add `precision`"));
    return method;
  }
  constexpr double kUsualPrecision = 0.1;
  method.precision = settings.has("precision") ? read_share(settings, "precision", settings.text("precision"))
                                               : kUsualPrecision;
  // Unless a precision is asked for, 75 repetitions are enough to show that the machine will not give it.
  method.most_seconds_per_case = settings.has("time-limit")
                                     ? read_seconds(settings, "time-limit")
                                     : method.seconds * (settings.has("precision") ? 750 : 75);
  return method;
}

}  // namespace

SettingGroup placement_settings() {
  return {"Placement",
          {{"placement", "compact|spread|none",
            "threads share caches and NUMA nodes (default), avoid sharing them, or are not pinned"},
           {"cpus", "LIST", "use only these CPUs, such as 0-3,8 (default: all open to the process)"}}};
}

std::vector<Layout> BenchSpec::layouts() const {
  std::vector<Layout> all(fewer_partitions.size() + 1, layout);
  for (std::size_t at = 0; at < fewer_partitions.size(); ++at) all[at].workers = fewer_partitions[at];
  return all;
}

std::vector<unsigned> parse_cpu_list(std::string_view text) {
  Options given;
  given.add("cpus", std::string(text));
  std::vector<std::string> items = split(text, ',');
  if (std::ranges::count(items, "") == 0 && !items.empty()) items = given.number_list("cpus");
  if (items.empty()) items.emplace_back();
  std::set<unsigned> cpus;
  for (const std::string_view item : items) {
    const std::size_t dash = item.find('-');
    const std::optional<unsigned> first = parse_cpu(item.substr(0, dash));
    const std::optional<unsigned> last =
        dash == std::string_view::npos ? first : parse_cpu(item.substr(dash + 1));
    if (!first || !last || *first > *last) {
      refuse("`cpus`: {} is not a CPU number or a rising range of them. Write a list such as 0-3,8",
             in_quotes(item));
    }
    for (unsigned cpu = *first; cpu <= *last; ++cpu) cpus.insert(cpu);
  }
  return {cpus.begin(), cpus.end()};
}

CpuChoice read_cpu_choice(const Options& settings) {
  using enum ThreadPlacement;
  CpuChoice choice{settings.choice<ThreadPlacement>(
      "placement", {{"compact", Compact}, {"spread", Spread}, {"none", None}})};
  if (settings.has("cpus")) choice.cpus = parse_cpu_list(joined(settings.all("cpus"), ","));
  return choice;
}

SettingGroup timing_settings() {
  return SettingGroup{
      "Pipeline and timing",
      {{"feed", "queue|direct",
        "queue (default): source threads feed the workers; direct: each reads its own partition"},
       {"sources", "N", "source threads (default 1)"},
       {"repetitions", "N",
        "timed runs for each row of the result (default: until the precision is reached)"},
       {"precision", "SHARE", "repeat until the 95% interval of each speed is this narrow (default 10%)"},
       {"time-limit", "D", "or until each row has had this long (default 3s, or 30s with a precision)"},
       {"run-time", "D", "how long each lasts, by looping a short trace (default 40ms)"},
       {"rate", "R", "events per second while latency is measured, such as 2M (default half of the peak)"}}}
      .with(placement_settings().settings);
}

BenchSpec read_bench_spec(const Options& settings) {
  BenchSpec spec{read_layout(settings), read_method(settings), settings.count("seed", 1)};
  spec.cpus = read_cpu_choice(settings);
  spec.fewer_partitions = read_partitions(settings);
  spec.fewer_partitions.pop_back();
  return spec;
}

}  // namespace spillway
