// The methods that visit no pair, against those that visit each.
#include <algorithm>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/baselines/offline/best_exits.hpp>
#include <spillway/baselines/offline/stay_worth.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/tests/support/any_scenario.hpp>
#include <spillway/tests/support/solved.hpp>

namespace spillway::test {
namespace {

using namespace offline;

std::vector<std::uint32_t> any_weights(Random& random) {
  std::vector<std::uint32_t> weights(1 + random.below(150));
  const std::uint64_t limit = std::uint64_t{2} << random.below(12);
  for (std::uint32_t& weight : weights) weight = static_cast<std::uint32_t>(random.below(limit));
  return weights;
}

TEST(MinimaSums, EqualsAPlainSum) {
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const std::vector<std::uint32_t> weights = any_weights(random);
    const MinimaSums<std::uint32_t, Gain> sums(weights);
    for (int query = 0; query < 50; ++query) {
      const std::size_t end = random.below(weights.size() + 1);
      const std::size_t first = random.below(end + 1);
      const auto cap = static_cast<std::uint32_t>(weights[random.below(weights.size())] + random.below(2));
      Gain expected = 0;
      for (std::size_t at = first; at < end; ++at) expected += std::min(cap, weights[at]);
      ASSERT_EQ(sums(cap, first, end), expected);
    }
  }
}

// Three huge tuples of one side come first, and meet nothing. Then one of weight 3 meets 400 small ones.
TEST(StayWorth, KeepsSmallWeightsThatFollowHugeOnes) {
  std::vector<TraceEvent> events(3, {0, 0, Side::Right});
  std::vector<double> weights{1e100, 1e50, 1e30, 3};
  events.push_back({100, 0, Side::Left});
  for (int at = 0; at < 400; ++at) {
    events.push_back({101, 0, Side::Right});
    weights.push_back(1 + at % 4);
  }
  const std::vector<std::uint32_t> never_shed(events.size(), UINT32_MAX);
  const auto worth = [&](PairWorth rule) { return StayWorth(events, {-5, 5}, 0, weights, rule)(never_shed); };
  EXPECT_EQ(worth(PairWorth::Smaller), 100 * (1 + 2 + 3 + 3));
  EXPECT_EQ(worth(PairWorth::Mean), (400 * 3 + 100 * (1 + 2 + 3 + 4)) / 2);
}

TEST(BestExits, EqualsAScanOfThePartners) {
  constexpr std::int64_t kUnit = 3;
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const PairWorth rule = trial % 2 == 0 ? PairWorth::Smaller : PairWorth::Mean;
    const std::vector<std::uint32_t> weights = any_weights(random);
    const std::uint32_t heaviest = std::ranges::max(weights);
    std::vector<std::uint32_t> by_weight(weights.size());
    std::iota(by_weight.begin(), by_weight.end(), 0U);
    std::ranges::sort(by_weight, {}, [&](std::uint32_t at) { return weights[at]; });
    std::vector<std::int64_t> prices(weights.size());
    for (std::int64_t& price : prices)
      price = static_cast<std::int64_t>(random.below(heaviest * (trial % 2 == 0 ? 2 : 6) + 1));
    std::partial_sum(prices.begin(), prices.end(), prices.begin());

    BestExits exits(weights, by_weight, prices, rule, kUnit);
    for (std::uint32_t own = 0; own <= heaviest + 1;
         own += static_cast<std::uint32_t>(random.below(heaviest / 20 + 2))) {
      const auto end = static_cast<std::uint32_t>(1 + random.below(weights.size()));
      const auto first = static_cast<std::uint32_t>(random.below(end));
      std::vector<std::int64_t> values(end, INT64_MIN);
      std::int64_t gain = 0;
      for (std::uint32_t at = first; at < end; ++at) {
        gain += kUnit * (rule == PairWorth::Mean ? own + weights[at] : std::min(own, weights[at]));
        values[at] = gain - prices[at];
      }
      const auto [value, partner] = exits.best(own, first, end);
      ASSERT_EQ(value, std::ranges::max(values)) << trial;
      ASSERT_EQ(values.at(partner), value) << trial;
    }
  }
}

// One key is so hot that a tuple has some 600 partners, and a few are not.
Scenario hot_scenario(bool scores_integrity) {
  Scenario scenario{{}, {.interval = {-600, 600}, .memory = 60}};
  Random random(1);
  for (Time at = 0; at < 2400; ++at) {
    const auto key = static_cast<std::uint32_t>(random.below(10) == 0 ? 1 + random.below(5) : 0);
    scenario.events.push_back({at / 3, key, kSides.at(random.below(2))});
    scenario.weights.push_back(static_cast<double>(random.below(1000)) / 8);
    scenario.completeness.push_back(static_cast<double>(random.below(9)) / 8);
  }
  scenario.scores_integrity = scores_integrity;
  scenario.counted_from = 20;
  return scenario;
}

// A tuple goes at the end of the step of the event that the schedule names.
double worth_of_schedule(const Scenario& scenario, const Schedule& schedule) {
  Pairs pairs = nested_loop_join(scenario);
  std::erase_if(pairs, [&](const auto& pair) {
    const auto [earlier, later] = std::minmax(pair.first, pair.second);
    return scenario.config.step == StepRule::Tick
               ? scenario.events[later].time > scenario.events[schedule[earlier]].time
               : later > schedule[earlier];
  });
  return worth(scenario, pairs);
}

TEST(ManyPairs, AreBracketedCloselyAndTheScheduleIsWorthItsLowerEnd) {
  for (const bool scores_integrity : {false, true}) {
    Scenario scenario = hot_scenario(scores_integrity);
    scenario.config.step = scores_integrity ? StepRule::Tick : StepRule::Tuple;
    ASSERT_TRUE(problem_of(scenario).has_many_pairs);
    const Optimum bracket = solved(scenario, {.stop = {.gap = 0.03, .rounds = 200}});
    EXPECT_EQ(bracket.lower, worth_of_schedule(scenario, bracket.schedule));
    EXPECT_GE(bracket.lower, 0.97 * bracket.upper);
  }
}

TEST(ManyPairs, OfAHotKeyWithoutWeightsAreBracketedClosely) {
  Scenario scenario = hot_scenario(false);
  scenario.weights.clear();
  const Optimum bracket = solved(scenario, {.method = Method::Price, .stop = {.gap = 0.01}});
  EXPECT_EQ(bracket.lower, worth_of_schedule(scenario, bracket.schedule));
  EXPECT_GE(bracket.lower, 0.99 * bracket.upper);
}

TEST(EqualStays, MakeAsManyResultsAsFlow) {
  EXPECT_TRUE(rc::check([] {
    Scenario base = maybe_warmed(any_scenario());
    base.config.match = Match::First;
    base.config.interval = {0, any_between(1, 30)};
    for (const Scenario& scenario : in_every_model(base)) {
      log_case("equal stays", scenario);
      const Optimum greedy = solved(scenario, {.flow_effort = 0});
      const double optimum = solved(scenario, {.method = Method::Flow}).upper;
      RC_ASSERT(greedy.lower <= optimum);
      RC_ASSERT(optimum <= greedy.upper);
      // Otherwise a right tuple may wait for several left ones of its own time.
      if (scenario.config.step == StepRule::Tick)
        RC_ASSERT(greedy.upper - greedy.lower + static_cast<double>(greedy.rounds) == 0);
    }
  }));
}

}  // namespace
}  // namespace spillway::test
