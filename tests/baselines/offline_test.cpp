#include <optional>
#include <stdexcept>

#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <spillway/baselines/offline/optimum.hpp>
#include <spillway/baselines/offline/step_network.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/tests/support/any_scenario.hpp>
#include <spillway/tests/support/exhaustive_search.hpp>

namespace spillway::test {
namespace {

using namespace offline;

constexpr ScenarioSize kTiny{.events = 13, .keys = 3, .reach = 10, .memory = 4};

Problem problem_of(const Scenario& scenario, Time counted_from = kEarliest) {
  return make_problem(scenario.events, scenario.config.interval, scenario.config.step, counted_from);
}

Limits limits_of(const Scenario& scenario) {
  return Limits::of(scenario.config.memory, scenario.config.split);
}

Optimum solved(const Problem& problem, const Limits& limits, const SolveOptions& options = {}) {
  std::optional<Optimum> optimum = solve(problem, limits, options);
  if (!optimum) throw std::runtime_error("the solver gave up");
  return *std::move(optimum);
}

// Each network that is exact for the problem, under each algorithm, must both bound and reach `expected`.
void check_chain_networks(const Scenario& scenario, std::uint64_t expected, Time counted_from = kEarliest) {
  const Problem problem = problem_of(scenario, counted_from);
  for (const Chains chains : {chains_for(problem), Chains::PerTuple}) {
    for (const FlowAlgorithm algorithm : {FlowAlgorithm::NetworkSimplex, FlowAlgorithm::CostScaling}) {
      const Optimum optimum = solved(problem, limits_of(scenario), {chains, algorithm});
      RC_ASSERT(optimum.upper == expected);
      RC_ASSERT(optimum.lower == expected);
    }
  }
}

TEST(Optimum, EveryNetworkAgreesWithExhaustiveSearch) {
  EXPECT_TRUE(rc::check([] {
    for (const Scenario& scenario : in_every_model(any_scenario(kTiny))) {
      log_case("search", scenario);
      const std::uint64_t expected = exhaustive_optimum(scenario);
      RC_ASSERT(optimum_by_step_network(scenario.events, scenario.config) == expected);
      check_chain_networks(scenario, expected);
    }
  }));
}

TEST(Optimum, AgreesWithExhaustiveSearchAfterAWarmUp) {
  EXPECT_TRUE(rc::check([] {
    const Scenario base = any_scenario(kTiny);
    const Time counted_from = (base.events.empty() ? 0 : base.events.front().time) + any_between(1, 8);
    for (const Scenario& scenario : in_every_model(base)) {
      log_case("counted from " + std::to_string(counted_from), scenario);
      check_chain_networks(scenario, exhaustive_optimum(scenario, counted_from), counted_from);
    }
  }));
}

TEST(Optimum, TheNetworksAgreeOnLongerTraces) {
  EXPECT_TRUE(rc::check([] {
    for (const Scenario& scenario : in_every_model(any_scenario())) {
      log_case("networks", scenario);
      check_chain_networks(scenario, optimum_by_step_network(scenario.events, scenario.config));
    }
  }));
}

TEST(Optimum, IsTheExactJoinWithUnlimitedMemory) {
  EXPECT_TRUE(rc::check([] {
    Scenario base = any_scenario();
    base.config.memory = kUnlimited;
    for (const Scenario& scenario : in_every_model(base)) {
      log_case("unlimited", scenario);
      check_chain_networks(scenario, nested_loop_join(scenario).size());
    }
  }));
}

// Without idle nodes, LEMON's CostScaling writes past its buckets here, which the sanitizers then report.
TEST(Optimum, CostScalingStaysWithinItsBuckets) {
  constexpr Side kL = Side::Left;
  constexpr Side kR = Side::Right;
  const Scenario scenario{{{0, 0, kR},
                           {1, 0, kL},
                           {1, 0, kR},
                           {1, 0, kR},
                           {1, 0, kL},
                           {2, 0, kL},
                           {3, 0, kL},
                           {3, 0, kL},
                           {3, 0, kL},
                           {4, 0, kR},
                           {5, 0, kR}},
                          {.interval = {-8, 9}, .memory = 1, .step = StepRule::Tick}};
  for (const Chains chains : {Chains::PerKey, Chains::PerTuple}) {
    EXPECT_EQ(solved(problem_of(scenario), limits_of(scenario), {chains, FlowAlgorithm::CostScaling}).upper,
              exhaustive_optimum(scenario));
  }
}

TEST(Optimum, SharesChainsOnlyWhereTheIntervalHoldsZero) {
  EXPECT_EQ(chains_for(make_problem({}, {-3, 0}, StepRule::Tuple)), Chains::PerKey);
  EXPECT_EQ(chains_for(make_problem({}, {0, 3}, StepRule::Tuple)), Chains::PerKey);
  EXPECT_EQ(chains_for(make_problem({}, {1, 3}, StepRule::Tuple)), Chains::PerTuple);
  EXPECT_EQ(chains_for(make_problem({}, {-3, -1}, StepRule::Tuple)), Chains::PerTuple);
}

// Fifty crowded stretches, too far apart for any tuple to span two.
Scenario many_pieces() {
  Scenario scenario{{}, {.interval = {-20, 20}, .memory = 3}};
  Random random(1);
  for (Time at = 0; at < 3000; ++at) {
    scenario.events.push_back(
        {at + at / 60 * 100, static_cast<std::uint32_t>(random.below(5)), kSides.at(random.below(2))});
  }
  return scenario;
}

TEST(Optimum, IsTheSameOnAnyNumberOfThreads) {
  const Scenario scenario = many_pieces();
  Schedule unused(scenario.events.size());
  EXPECT_GE(Pieces(problem_of(scenario), Pool::Both, scenario.config.memory, unused).all().size(), 50U);

  const auto solve_on = [&](int threads) {
    const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism,
                                      static_cast<std::size_t>(threads));
    return tbb::task_arena(threads).execute(
        [&] { return solved(problem_of(scenario), limits_of(scenario)); });
  };
  const Optimum alone = solve_on(1);
  EXPECT_EQ(alone.upper, optimum_by_step_network(scenario.events, scenario.config));
  for (const int threads : {2, 3, 8}) {
    const Optimum together = solve_on(threads);
    EXPECT_EQ(together.lower, alone.upper);
    EXPECT_EQ(together.upper, alone.upper);
    EXPECT_EQ(together.schedule, alone.schedule);
  }
}

TEST(Optimum, GivesNothingForAPiecePastTheLimit) {
  const Scenario scenario = many_pieces();
  EXPECT_FALSE(solve(problem_of(scenario), limits_of(scenario), {.most_arcs = 10}).has_value());
}

TEST(Replay, RefusesAScheduleThatExceedsItsMemory) {
  const Scenario scenario = many_pieces();
  const Schedule keep_all(scenario.events.size(), static_cast<std::uint32_t>(scenario.events.size() - 1));
  EXPECT_THROW(replay(problem_of(scenario), keep_all, limits_of(scenario)), std::logic_error);
}

}  // namespace
}  // namespace spillway::test
