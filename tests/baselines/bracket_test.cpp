// The price bracket against flow and exhaustive search.
#include <chrono>
#include <string>

#include <gtest/gtest.h>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/micro/generated_trace.hpp>
#include <spillway/harness/workloads/sensors.hpp>
#include <spillway/harness/workloads/stations.hpp>
#include <spillway/tests/support/any_scenario.hpp>
#include <spillway/tests/support/exhaustive_search.hpp>
#include <spillway/tests/support/solved.hpp>

namespace spillway::test {
namespace {

using namespace offline;

const SolveOptions kByFlow{.method = Method::Flow};
const SolveOptions kByPrice{.method = Method::Price};

SolveOptions for_rounds(std::size_t rounds) {
  return {.method = Method::Price, .stop = {.gap = 0, .rounds = rounds}};
}

double gap_of(const Optimum& optimum) { return 1 - optimum.lower / optimum.upper; }

// Returns the bracket.
Optimum expect_enclosed(const Scenario& scenario, const SolveOptions& options) {
  const double optimum = solved(scenario, kByFlow).upper;
  Optimum bracket = solved(scenario, options);
  EXPECT_GT(bracket.rounds, 0U);
  EXPECT_LE(bracket.lower, optimum);
  EXPECT_GE(bracket.upper, optimum);
  return bracket;
}

// Crowded stretches, too far apart for any tuple to span two.
void add_stretches(Scenario& scenario, int stretches, int events_in_each) {
  Random random(scenario.events.size());
  for (int stretch = 0; stretch < stretches; ++stretch) {
    const Time start = scenario.events.empty() ? 0 : scenario.events.back().time + 100;
    for (Time at = 0; at < events_in_each; ++at)
      scenario.events.push_back(
          {start + at / 2, static_cast<std::uint32_t>(random.below(5)), kSides.at(random.below(2))});
  }
}

// Long enough for several of the bound's blocks and of the replay's slices, yet quick for flow.
Scenario long_scenario() {
  Scenario scenario{{}, {.interval = {-8, 8}, .memory = 3}};
  add_stretches(scenario, 1001, 201);
  return scenario;
}

TEST(Bracket, EnclosesTheOptimumAfterAnyNumberOfRounds) {
  EXPECT_TRUE(rc::check([] {
    for (const Scenario& scenario : in_every_model(maybe_warmed(any_scenario()))) {
      log_case("bracket", scenario);
      const double optimum = solved(scenario, kByFlow).upper;
      for (const std::size_t rounds : {0U, 1U, 60U}) {
        const Optimum bracket = solved(scenario, for_rounds(rounds));
        RC_ASSERT(bracket.lower <= optimum);
        RC_ASSERT(optimum <= bracket.upper);
        RC_ASSERT(bracket.rounds <= rounds * limits_of(scenario).pools().size());
      }
    }
  }));
}

// Short, but still with its drifts, bursts or delays.
std::string in_miniature(std::string_view workload) {
  std::string text = std::string(workload) + ":events=1500";
  if (workload == "zipf") text += ":domain=50";
  if (workload == "drift") text += ":period=200";
  if (workload == "bursty") text += ":period=200:length=20";
  if (workload == "lag") text += ":delay=50";
  if (workload == "rare") text += ":domain=20:repeating=30%:delay=50";
  return text;
}

TEST(Bracket, EnclosesTheOptimumOnEveryWorkload) {
  for (const Workload& workload : all_workloads()) {
    if (workload.name == kStationsName || workload.name == kSensorsName) continue;
    SCOPED_TRACE(workload.name);
    Scenario base{generated_trace(in_miniature(workload.name)), {}};
    const Time reach = (base.events.back().time - base.events.front().time) / 5;
    base.config = {.interval = {-reach, reach}, .memory = 4};
    for (const Scenario& scenario : in_every_model(base)) expect_enclosed(scenario, kByPrice);
  }
}

TEST(Bracket, EnclosesTheOptimumAcrossBlocksAndSlices) {
  Scenario scenario = long_scenario();
  const Optimum bracket = expect_enclosed(scenario, kByPrice);
  EXPECT_LE(gap_of(bracket), 0.01);

  // Here a slice ends in the middle of a tick.
  scenario.config = {.interval = {1, 4}, .memory = 3, .step = StepRule::Tick, .split = Split::Even};
  scenario.counted_from = 1000;
  expect_enclosed(scenario, for_rounds(10));
}

// Flow's own count is independent of the replay, which must neither lose nor repeat a result at a seam.
TEST(Replay, CountsTheSameInSlices) {
  Scenario scenario = long_scenario();
  scenario.config.step = StepRule::Tick;
  const Optimum optimum = solved(scenario, kByFlow);
  EXPECT_EQ(optimum.lower, optimum.upper);
}

TEST(Bracket, IsMixedWithFlowWhereOnlySomePiecesAreSmall) {
  Scenario scenario{{}, {.interval = {-20, 20}, .memory = 2}};
  for (int part = 0; part < 2; ++part) {
    add_stretches(scenario, 50, 100);
    add_stretches(scenario, 1, 13'000);
  }
  // With no rounds, a priced piece's upper end is its exact join, so the two differ only by flow's pieces.
  EXPECT_LT(solved(scenario, {.stop = {.rounds = 0}}).upper, solved(scenario, for_rounds(0)).upper);
  expect_enclosed(scenario, {});
}

Scenario zipf_scenario() {
  return {generated_trace("zipf:events=60k:domain=1000:skew=1"), {.interval = {-999, 999}, .memory = 200}};
}

TEST(Bracket, ReachesTheDefaultGapOnAZipfTrace) {
  const Optimum bracket = solved(zipf_scenario(), kByPrice);
  EXPECT_LE(gap_of(bracket), 0.01);
  EXPECT_LT(bracket.rounds, StopRule{}.rounds);
}

TEST(Bracket, PlaysNoRoundsPastItsDeadline) {
  const Optimum bracket =
      solved(zipf_scenario(),
             {.method = Method::Price, .stop = {.deadline = std::chrono::steady_clock::time_point{}}});
  EXPECT_EQ(bracket.rounds, 0U);
  EXPECT_GT(bracket.lower, 0);
}

TEST(Bracket, IsTheSameOnAnyNumberOfThreads) {
  const Scenario scenario = long_scenario();
  const Optimum alone = solved_on(1, scenario, for_rounds(25));
  for (const int threads : {2, 5}) {
    const Optimum together = solved_on(threads, scenario, for_rounds(25));
    EXPECT_EQ(together.lower, alone.lower);
    EXPECT_EQ(together.upper, alone.upper);
    EXPECT_EQ(together.rounds, alone.rounds);
    EXPECT_TRUE(together.schedule == alone.schedule);
  }
}

// Both methods enclose the optimum, and flow's ends are no further apart than `flow_gap`.
void check_weights(Weights kind, double flow_gap) {
  constexpr double kSlack = 1 + 1e-12;  // the search adds its doubles in another order
  EXPECT_TRUE(rc::check([&] {
    for (const Scenario& scenario : in_every_model(weighted(maybe_warmed(any_scenario(kTiny)), kind))) {
      log_case("weights", scenario);
      const double optimum = exhaustive_optimum(scenario);
      const Optimum by_flow = solved(scenario, kByFlow);
      for (const Optimum& ends :
           {by_flow, solved(scenario, for_rounds(1)), solved(scenario, for_rounds(40))}) {
        RC_ASSERT(ends.lower <= optimum * kSlack);
        RC_ASSERT(optimum <= ends.upper * kSlack);
      }
      RC_ASSERT(by_flow.upper - by_flow.lower <= flow_gap * by_flow.upper);
    }
  }));
}

TEST(Weights, WholeOnesAreExact) { check_weights(Weights::Whole, 0); }
TEST(Weights, DecimalOnesAreExact) { check_weights(Weights::Decimal, 0); }
TEST(Weights, ZeroOnesAreExact) { check_weights(Weights::Zero, 0); }
TEST(Weights, IrrationalOnesAreClose) { check_weights(Weights::Irrational, 1e-6); }
TEST(Weights, HugeOnesAreClose) { check_weights(Weights::Huge, 1e-6); }
TEST(Weights, TinyOnesAreClose) { check_weights(Weights::Tiny, 1e-6); }
TEST(Weights, OnesFarApartAreStillEnclosed) { check_weights(Weights::FarApart, 1); }

TEST(Weights, OneTooLightToScaleStillCounts) {
  const Scenario scenario{{{0, 0, Side::Left}, {0, 0, Side::Right}, {1, 1, Side::Left}, {9, 1, Side::Right}},
                          {.interval = {0, 1}, .memory = 1, .step = StepRule::Tick},
                          {},
                          {1e-300, 1e-300, 1e300, 1e300}};
  EXPECT_GE(solved(scenario, kByFlow).upper, 1e-300);
}

TEST(Weights, AnOutlierDoesNotBlurTheRest) {
  const Scenario scenario{{{0, 0, Side::Left}, {1, 0, Side::Right}, {2, 0, Side::Right}},
                          {.interval = {0, 5}, .memory = 1},
                          {},
                          {1e15, 2, 3}};
  EXPECT_EQ(solved(scenario, kByFlow).upper, 5);
}

}  // namespace
}  // namespace spillway::test
