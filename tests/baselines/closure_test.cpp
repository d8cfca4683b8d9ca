// The bracket for gains that need several choices, against exhaustive search and flow.
#include <gtest/gtest.h>

#include <spillway/baselines/offline/closure/archive_optimum.hpp>
#include <spillway/baselines/offline/closure/gain_shares.hpp>
#include <spillway/baselines/offline/closure/slow_cpu_optimum.hpp>
#include <spillway/baselines/offline/closure/streams_optimum.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/tests/support/exhaustive_search.hpp>
#include <spillway/tests/support/run_policy.hpp>
#include <spillway/tests/support/solved.hpp>
#include <spillway/tests/support/streams_scenario.hpp>

namespace spillway::test {
namespace {

using namespace offline;

constexpr ScenarioSize kTinyAndDense{.events = 12, .keys = 2, .reach = 12, .memory = 5};

// All keys listed; the hot ones split; and some not even that.
const std::array<std::optional<std::uint64_t>, 4> kListings{std::nullopt, 9, 1, 0};

StopRule any_stop() {
  return {.gap = 0, .rounds = static_cast<std::size_t>(any_between(0, 1) * any_between(1, 150))};
}

// Over many cases, so that a bracket cannot pass by saying nothing.
struct BracketSums {
  double lower = 0;
  double optimum = 0;
  double upper = 0;

  void add(double low, double best, double high) { *this = {lower + low, optimum + best, upper + high}; }
  void expect_within(double share) const {
    EXPECT_GT(optimum, 100);
    EXPECT_GT(lower, (1 - share) * optimum);
    EXPECT_LT(upper, (1 + share) * optimum);
  }
};

StreamsScenario any_tiny_streams() {
  StreamsScenario scenario = any_streams(4, kTinyAndDense);
  if (!scenario.events.empty() && any_between(0, 3) == 0)
    scenario.counted_from = scenario.events.front().time + 5;
  return scenario;
}

TEST(Closure, EnclosesTheOptimumOfSeveralStreams) {
  BracketSums sums;
  EXPECT_TRUE(rc::check([&] {
    for (int turn = 0; turn < 3; ++turn) {
      StreamsScenario scenario = any_tiny_streams();
      if (turn == 0) scenario.sizes.resize(scenario.events.size());
      for (std::size_t& size : scenario.sizes) size = static_cast<std::size_t>(any_between(0, 3));
      const auto optimum = static_cast<double>(exhaustive_optimum(scenario));
      const StreamsJoin join{scenario.events, scenario.links(), scenario.counted_from};
      for (const auto most_listed : kListings) {
        const StreamsProblem problem(join, {.sizes = scenario.sizes}, {}, most_listed);
        const Optimum found = problem.solve(scenario.memory, any_stop());
        RC_ASSERT(found.lower <= optimum);
        RC_ASSERT(found.upper >= optimum);
        RC_ASSERT(static_cast<double>(problem.replay(found.schedule, scenario.memory)) == found.lower);
      }
      const Optimum found = StreamsProblem(join, {.sizes = scenario.sizes}).solve(scenario.memory);
      sums.add(found.lower, optimum, found.upper);
      if (turn == 0 || scenario.counted_from != kEarliest) continue;
      for (const JoinPolicyEntry& policy : multi_policies()) {
        const auto run =
            policy.make({.config = {.interval = {}, .memory = scenario.memory}, .links = &join.links});
        run->push(hashed(scenario.events), nullptr);
        RC_ASSERT(static_cast<double>(run->counts().results) <= found.upper);
      }
    }
  }));
  sums.expect_within(0.05);
}

TEST(Closure, TwoStreamsMeetTheOptimumByFlow) {
  BracketSums sums;
  EXPECT_TRUE(rc::check([&] {
    const Scenario scenario = maybe_warmed(any_scenario());
    log_case("closure", scenario);
    const double optimum = solved(scenario, {.method = Method::Flow}).upper;
    const StreamsProblem problem(
        {scenario.events, StreamLinks::between({scenario.config.interval}), scenario.counted_from});
    const Optimum found = problem.solve(scenario.config.memory);
    RC_ASSERT(found.lower <= optimum);
    RC_ASSERT(found.upper >= optimum);
    sums.add(found.lower, optimum, found.upper);
  }));
  sums.expect_within(0.02);
}

std::size_t complete_in(const Scenario& scenario, const Pairs& made) {
  std::vector<bool> has_missed(scenario.events.size());
  for (const auto& pair : nested_loop_join(scenario)) {
    if (!std::ranges::binary_search(made, pair) &&
        scenario.events[std::max(pair.first, pair.second)].time >= scenario.counted_from)
      has_missed[pair.first] = has_missed[pair.second] = true;
  }
  return static_cast<std::size_t>(std::count(has_missed.begin(), has_missed.end(), false));
}

TEST(Closure, EnclosesTheBestArchiveMetric) {
  BracketSums sums;
  EXPECT_TRUE(rc::check([&] {
    Scenario tiny = maybe_warmed(any_scenario({.events = 10, .keys = 3, .reach = 10, .memory = 4}));
    tiny.config.match = any_between(0, 3) == 0 ? Match::First : Match::All;
    for (const Scenario& scenario : in_every_model(tiny)) {
      log_case("archive", scenario);
      const auto optimum = static_cast<double>(exhaustive_archive(scenario).complete);
      const Problem problem = problem_of(scenario);
      for (const auto most_listed : kListings) {
        const Optimum found = solve_archive(problem, limits_of(scenario), any_stop(), most_listed);
        RC_ASSERT(found.lower <= optimum);
        RC_ASSERT(found.upper >= optimum);
        RC_ASSERT(static_cast<double>(replay_archive(problem, found.schedule, limits_of(scenario))) ==
                  found.lower);
      }
      const Optimum found = solve_archive(problem, limits_of(scenario));
      sums.add(found.lower, optimum, found.upper);
      for (const char* policy : {"fifo", "prob", "archive"})
        RC_ASSERT(static_cast<double>(complete_in(
                      scenario, run_policy(*find_join_policy(policy), scenario).pairs)) <= found.upper);
    }
  }));
  sums.expect_within(0.03);
}

// Tries every set of events as those to process.
std::uint64_t exhaustive_dropper(const StreamsScenario& scenario, const Worker& worker) {
  std::vector<std::uint32_t> results;
  for (const Members& members : scenario.results()) results.push_back(set_of(members));
  std::ptrdiff_t best = 0;
  for (std::uint32_t set = 0; set < 1U << scenario.events.size(); ++set) {
    bool is_in_time = true;
    std::int64_t done = 0;
    for (std::size_t event = 0; event < scenario.events.size(); ++event) {
      if ((set >> event & 1U) == 0) continue;
      done = std::max(done, worker.due[event]) + worker.cost;
      is_in_time = is_in_time && done - worker.due[event] <= worker.longest_latency;
    }
    if (is_in_time)
      best = std::max(
          best, std::ranges::count_if(results, [&](std::uint32_t needed) { return (needed & ~set) == 0; }));
  }
  return static_cast<std::uint64_t>(best);
}

TEST(Closure, EnclosesTheBestDropperOfASlowCpu) {
  BracketSums sums;
  EXPECT_TRUE(rc::check([&] {
    const StreamsScenario scenario = any_tiny_streams();
    std::vector<std::int64_t> due;
    while (due.size() < scenario.events.size())
      due.push_back((due.empty() ? 0 : due.back()) + any_between(0, any_between(0, 14)));
    const Worker worker{due, any_between(3, 10), any_between(0, 50)};
    const std::uint64_t optimum = exhaustive_dropper(scenario, worker);
    const StreamsJoin join{scenario.events, scenario.links(), scenario.counted_from};
    for (const auto most_listed : kListings) {
      const ClosureBracket found = SlowCpuProblem(join, {}, most_listed).solve(worker, any_stop());
      RC_ASSERT(found.lower <= optimum);
      RC_ASSERT(found.upper >= optimum);
    }
    const ClosureBracket found = SlowCpuProblem(join).solve(worker);
    sums.add(static_cast<double>(found.lower), static_cast<double>(optimum),
             static_cast<double>(found.upper));
  }));
  // The relaxation may process a part of a whole cluster, which so few events cannot imitate.
  sums.expect_within(0.25);
}

TEST(Closure, MinimumCutsFindTheBestSurplus) {
  EXPECT_TRUE(rc::check([] {
    const StreamsScenario scenario = any_streams(3, {.events = 9, .keys = 1, .reach = 12});
    const Choices choices = result_choices({scenario.events, scenario.links()}, Needs::Holding, {}).choices;
    if (choices.all.size() > 12) return;
    std::vector<Worth> costs(choices.all.size());
    for (Worth& cost : costs) cost = any_between(0, 20) * kWholeGain / 10;
    Worth best = 0;
    for (std::uint32_t set = 0; set < 1U << costs.size(); ++set) {
      const auto has = [&](std::size_t choice) { return (set >> choice & 1U) != 0; };
      Worth surplus = 0;
      bool is_closed = true;
      for (std::size_t choice = 0; choice < costs.size(); ++choice) {
        surplus += has(choice) ? choices.all[choice].worth - costs[choice] : 0;
        is_closed = is_closed && (!has(choice) || choices.starts_chain(choice) || has(choice - 1));
      }
      for (std::size_t gain = 0; gain < choices.gains(); ++gain)
        surplus += std::ranges::all_of(choices.needs_of(gain), has) ? kWholeGain : 0;
      if (is_closed) best = std::max(best, surplus);
    }
    RC_ASSERT(static_cast<Worth>(GainShares(choices).surplus(costs, /*cuts=*/true)) == best);
    RC_ASSERT(static_cast<Worth>(GainShares(choices).surplus(costs, /*cuts=*/false)) >= best);
  }));
}

TEST(ArchivePolicy, CompletesMoreTuplesThanItsBaseWhereKeysHaveSeveralPartners) {
  Scenario scenario{{}, {.interval = {-60, 60}, .memory = 15}};
  Random random(3);
  for (Time time = 0; time < 3000; ++time)
    scenario.events.push_back(
        {time, static_cast<std::uint32_t>(random.below(12)), kSides.at(random.below(2))});
  const auto complete_by = [&](const char* policy) {
    return static_cast<double>(complete_in(scenario, run_policy(*find_join_policy(policy), scenario).pairs));
  };
  EXPECT_GT(complete_by("archive"), 1.2 * complete_by("adaptive"));
}

}  // namespace
}  // namespace spillway::test
