// The operator under each policy, and the textbook join, counting results on the same events.
#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <spillway/baselines/join/fifo.hpp>
#include <spillway/baselines/join/prob.hpp>
#include <spillway/bounded_join.hpp>
#include <spillway/harness/micro/generated_trace.hpp>
#include <spillway/harness/micro/reference_joins.hpp>
#include <spillway/harness/micro/textbook_prob.hpp>
#include <spillway/harness/policies/built_in.hpp>

namespace spillway {
namespace {

struct Setting {
  std::string_view name;
  std::string_view workload;
  Time window = 0;
  std::size_t memory = 0;
  const ReferenceJoin* real = nullptr;  // in place of those three, with a tenth of its peak as the memory
};

constexpr std::array kSettings{Setting{"10k_keys", "zipf:events=4M:domain=10k:skew=1", 10'000, 2'000},
                               Setting{"1M_keys", "zipf:events=4M:domain=1M:skew=1", 100'000, 20'000}};
constexpr std::size_t kPushedEvents = 1024;
constexpr std::size_t kMeanBytes = 100;

// Shared by a setting's benchmarks, and filled by the first of them to run.
struct Input {
  Setting setting;
  std::vector<JoinEvent> events{};
  std::vector<Attributes> sizes{};  // that the events take in turn
  KeyCounts future{};
  Interval interval{1 - setting.window, setting.window - 1};
  std::size_t memory = setting.memory;

  void load() {
    if (!events.empty()) return;
    std::vector<TraceEvent> trace;
    if (const std::optional<JoinSpec> spec = setting.real != nullptr ? setting.real->spec() : std::nullopt) {
      Context context;
      const JoinJob job = prepare_join(*spec, context);
      trace.assign(job.trace.events.begin(), job.trace.events.end());
      interval = job.interval;
      memory = (job.exact.peak_memory + 9) / 10;
    } else {
      trace = generated_trace(setting.workload);
    }
    events.reserve(trace.size());
    for (std::size_t at = 0; at < kPushedEvents + 1; ++at)
      sizes.push_back({.size = kMeanBytes / 2 + mix(at) % kMeanBytes});
    for (const TraceEvent& event : trace) {
      events.push_back(
          {event.time, mix(event.key), &sizes[events.size() % sizes.size()], event.key, event.side});
      future.add(events.back().hash, event.side);
    }
  }
};

std::uint64_t run_textbook(const Input& input) {
  TextbookProb join(input.interval, input.memory);
  std::uint64_t results = 0;
  for (const JoinEvent& event : input.events) results += join.push(event.time, event.side, event.key);
  return results;
}

std::uint64_t run_operator(const Input& input, const JoinPolicyEntry& policy, JoinConfig config) {
  config.interval = input.interval;
  const std::unique_ptr<BatchJoin> join =
      policy.make({.config = config, .future = policy.info.sees_future ? &input.future : nullptr});
  const std::span<const JoinEvent> events = input.events;
  for (std::size_t at = 0; at < events.size(); at += kPushedEvents) {
    join->push(events.subspan(at, std::min(kPushedEvents, events.size() - at)), nullptr);
  }
  return join->counts().results;
}

// As a program embeds it: it hashes each key, stores a payload and visits every pair.
template <class Policy>
std::uint64_t run_embedded(const Input& input) {
  BoundedJoin<std::uint32_t, Time, Time, Policy> join({.interval = input.interval, .memory = input.memory});
  Time delays = 0;
  const auto add_delay = [&](Time left, Time right) { delays += right - left; };
  for (const JoinEvent& event : input.events) {
    event.side == Side::Left ? join.push_left(event.time, event.key, event.time, add_delay)
                             : join.push_right(event.time, event.key, event.time, add_delay);
  }
  benchmark::DoNotOptimize(delays);
  return join.counts().results;
}

template <class Run>
void add(const std::shared_ptr<Input>& input, std::string_view contender, Run run) {
  const std::string name = "join/" + std::string(input->setting.name) + "/" + std::string(contender);
  benchmark::RegisterBenchmark(name.c_str(), [input, run](benchmark::State& state) {
    input->load();
    std::uint64_t results = 0;
    while (state.KeepRunning()) {
      results = run(*input);
      benchmark::ClobberMemory();
    }
    state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(input->events.size()));
    state.counters["results"] = static_cast<double>(results);
  })->Unit(benchmark::kMillisecond);
}

// Each holds about as many tuples as the plain join.
void add_kinds(const std::shared_ptr<Input>& input, const JoinPolicyEntry& policy) {
  const std::size_t tuples = input->setting.memory;
  // Policies differ in their statistics, so this is checked at each step while the sizes do the limiting.
  constexpr std::size_t kRoomyBudget = 1'000'000'000;
  const JoinConfig sized{.interval = {}, .bytes = tuples * kMeanBytes};
  for (const auto& [kind, config] :
       {std::pair{"sizes", sized},
        {"budget", {.interval = {}, .bytes = sized.bytes, .budget = kRoomyBudget}},
        {"first", {.interval = {}, .memory = tuples, .match = Match::First}},
        {"outer", {.interval = {}, .memory = tuples, .outer = Outer::Full}}}) {
    add(input, std::string(policy.info.name) + "/" + kind,
        [&policy, given = config](const Input& events) { return run_operator(events, policy, given); });
  }
}

std::shared_ptr<Input> add_plain(const Setting& setting) {
  auto shared = std::make_shared<Input>(Input{setting});
  const auto add_policy = [&](const JoinPolicyEntry& policy) {
    add(shared, policy.info.name, [&policy](const Input& input) {
      return run_operator(input, policy, {.interval = {}, .memory = input.memory});
    });
  };
  add(shared, "textbook", &run_textbook);
  add_policy(exact_join());
  std::ranges::for_each(join_policies(), add_policy);
  return shared;
}

bool add_join_benchmarks() {
  const std::shared_ptr<Input> usual = add_plain(kSettings[0]);
  for (const JoinPolicyEntry& policy : join_policies()) add_kinds(usual, policy);
  add(usual, "fifo/embedded", &run_embedded<Fifo>);
  add(usual, "prob/embedded", &run_embedded<Prob>);
  add_plain(kSettings[1]);
  for (const ReferenceJoin& join : kReferenceJoins) {
    if (join.spec()) add_plain({.name = join.name, .workload = "", .real = &join});
  }
  return true;
}

[[maybe_unused]] const bool kHasJoinBenchmarks = add_join_benchmarks();

}  // namespace
}  // namespace spillway
