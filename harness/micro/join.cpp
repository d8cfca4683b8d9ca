// The operator under each policy, and the textbook join, counting results on the same events.
#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <spillway/harness/micro/generated_trace.hpp>
#include <spillway/harness/micro/textbook_prob.hpp>
#include <spillway/harness/policies/built_in.hpp>

namespace spillway {
namespace {

struct Setting {
  std::string_view name;
  std::string_view workload;
  Time window;
  std::size_t memory;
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

  void load() {
    if (!events.empty()) return;
    const std::vector<TraceEvent> trace = generated_trace(setting.workload);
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
  const Time reach = input.setting.window - 1;
  TextbookProb join({-reach, reach}, input.setting.memory);
  std::uint64_t results = 0;
  for (const JoinEvent& event : input.events) results += join.push(event.time, event.side, event.key);
  return results;
}

std::uint64_t run_operator(const Input& input, const JoinPolicyEntry& policy, JoinConfig config) {
  const Time reach = input.setting.window - 1;
  config.interval = {-reach, reach};
  const std::unique_ptr<BatchJoin> join =
      policy.make({.config = config, .future = policy.info.sees_future ? &input.future : nullptr});
  const std::span<const JoinEvent> events = input.events;
  for (std::size_t at = 0; at < events.size(); at += kPushedEvents) {
    join->push(events.subspan(at, std::min(kPushedEvents, events.size() - at)), nullptr);
  }
  return join->counts().results;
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

bool add_join_benchmarks() {
  for (const Setting& setting : kSettings) {
    const auto shared = std::make_shared<Input>(Input{setting});
    const JoinConfig plain{.interval = {}, .memory = setting.memory};
    add(shared, "textbook", &run_textbook);
    add(shared, exact_join().info.name,
        [plain](const Input& input) { return run_operator(input, exact_join(), plain); });
    for (const JoinPolicyEntry& policy : join_policies()) {
      add(shared, policy.info.name,
          [&policy, plain](const Input& input) { return run_operator(input, policy, plain); });
      if (&setting == kSettings.data()) add_kinds(shared, policy);
    }
  }
  return true;
}

[[maybe_unused]] const bool kHasJoinBenchmarks = add_join_benchmarks();

}  // namespace
}  // namespace spillway
