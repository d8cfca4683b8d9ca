// What holds for every registered policy, and each baseline against a second implementation.
#include <algorithm>
#include <array>
#include <stdexcept>

#include <gtest/gtest.h>

#include <spillway/harness/micro/textbook_prob.hpp>
#include <spillway/harness/policies/join_policies.hpp>
#include <spillway/tests/support/any_scenario.hpp>
#include <spillway/tests/support/run_policy.hpp>
#include <spillway/tests/support/scanning_join.hpp>
#include <spillway/tests/support/solved.hpp>

namespace spillway::test {
namespace {

void for_every_policy(void (*property)(const JoinPolicyEntry&, const Scenario&)) {
  EXPECT_TRUE(rc::check([&] {
    for (const Scenario& scenario : in_every_model(any_scenario())) {
      for (const JoinPolicyEntry& policy : join_policies()) {
        log_case(policy.info.name, scenario);
        property(policy, scenario);
      }
    }
  }));
}

TEST(EveryPolicy, NeverHoldsMoreThanItsMemory) {
  for_every_policy([](const JoinPolicyEntry& policy, const Scenario& scenario) {
    const Outcome outcome = run_policy(policy, scenario);
    RC_ASSERT(outcome.always_fitted);
    RC_ASSERT(outcome.counts.peak_memory <= scenario.config.memory);
  });
}

TEST(EveryPolicy, MakesOnlyExactPairsAndEachOnce) {
  for_every_policy([](const JoinPolicyEntry& policy, const Scenario& scenario) {
    RC_ASSERT(std::ranges::includes(nested_loop_join(scenario), run_policy(policy, scenario).pairs));
  });
}

TEST(EveryPolicy, CountsAsManyResultsAsItLists) {
  for_every_policy([](const JoinPolicyEntry& policy, const Scenario& scenario) {
    RC_ASSERT(count_with(policy, scenario).results == run_policy(policy, scenario).pairs.size());
  });
}

TEST(EveryPolicy, NeverPassesAnUpperEnd) {
  EXPECT_TRUE(rc::check([] {
    Scenario base = maybe_warmed(any_scenario());
    if (any_between(0, 1) == 0) base = weighted(base, Weights::Whole);
    for (const Scenario& scenario : in_every_model(base)) {
      const double by_flow = solved(scenario, {.method = offline::Method::Flow}).upper;
      const double by_price = solved(scenario, {.method = offline::Method::Price}).upper;
      for (const JoinPolicyEntry& policy : join_policies()) {
        log_case(policy.info.name, scenario);
        const double made = worth(scenario, run_policy(policy, scenario).pairs);
        RC_ASSERT(made <= by_flow);
        RC_ASSERT(made <= by_price);
      }
    }
  }));
}

TEST(EveryPolicy, IsExactWithTheExactJoinsPeakMemory) {
  for_every_policy([](const JoinPolicyEntry& policy, const Scenario& scenario) {
    Scenario roomy = scenario;
    const std::size_t peak = count_with(exact_join(), scenario).peak_memory;
    roomy.config.memory = scenario.config.split == Split::Even ? 2 * peak : peak;
    const Outcome outcome = run_policy(policy, roomy);
    RC_ASSERT(outcome.pairs == nested_loop_join(scenario));
    RC_ASSERT(outcome.counts.shed == 0U);
  });
}

TEST(EveryPolicy, DoesTheSameAtBothEndsOfTime) {
  for_every_policy([](const JoinPolicyEntry& policy, const Scenario& scenario) {
    if (scenario.events.empty()) return;
    Scenario early = scenario;
    Scenario late = scenario;
    for (TraceEvent& event : early.events)
      event.time = kEarliest + (event.time - scenario.events.front().time);
    for (TraceEvent& event : late.events) event.time = kLatest - (scenario.events.back().time - event.time);
    const Pairs expected = run_policy(policy, scenario).pairs;
    RC_ASSERT(run_policy(policy, early).pairs == expected);
    RC_ASSERT(run_policy(policy, late).pairs == expected);
  });
}

TEST(EveryPolicy, ShedsDownToALoweredLimit) {
  for_every_policy([](const JoinPolicyEntry& policy, const Scenario& scenario) {
    const std::vector<JoinEvent> events = hashed(scenario.events);
    const KeyCounts future = key_counts(events);
    JoinConfig unlimited = scenario.config;
    unlimited.memory = kUnlimited;
    const auto join = policy.make({unlimited, {}, &future});
    JoinLog log;
    join->push(events, &log);
    join->end_tick(&log);
    const std::size_t before = events.size() - log.exits.size();
    join->resize(scenario.config.memory, &log);
    const std::size_t held = events.size() - log.exits.size();
    RC_ASSERT(held <= scenario.config.memory);
    RC_ASSERT(scenario.config.split == Split::Even || held == std::min(before, scenario.config.memory));
  });
}

TEST(Registry, FindsEachPolicyByItsOwnName) {
  for (const JoinPolicyEntry& policy : join_policies())
    EXPECT_EQ(find_join_policy(policy.info.name), &policy);
  EXPECT_EQ(find_join_policy("lru"), nullptr);
}

TEST(ExactJoin, MakesEveryPairWhateverTheMemory) {
  EXPECT_TRUE(rc::check([] {
    for (const Scenario& scenario : in_every_model(any_scenario())) {
      log_case("exact", scenario);
      RC_ASSERT(run_policy(exact_join(), scenario).pairs == nested_loop_join(scenario));
    }
  }));
}

// Returns how many events could be compared.
std::size_t check_against_scan(std::string_view policy, const Scenario& scenario) {
  log_case(policy, scenario);
  const ScanningJoin scan(policy, scenario);
  Pairs pairs = run_policy(*find_join_policy(policy), scenario).pairs;
  std::erase_if(pairs,
                [&](const auto& pair) { return std::max(pair.first, pair.second) >= scan.events_run(); });
  RC_ASSERT(pairs == scan.pairs());
  return scan.events_run();
}

TEST(Baselines, AgreeWithAScanOfTheirRanks) {
  for (const char* policy : {"fifo", "drop-newest", "prob", "prob-oracle", "life", "life-oracle"}) {
    EXPECT_TRUE(rc::check(policy, [&] {
      for (const Scenario& scenario :
           in_every_model(any_scenario({.events = 120, .keys = 30, .reach = 60, .memory = 24}))) {
        RC_ASSERT(check_against_scan(policy, scenario) == scenario.events.size());
      }
    }));
  }
}

TEST(Importance, AgreesWithAScan) {
  EXPECT_TRUE(rc::check([] {
    for (const Scenario& scenario : in_every_model(weighted(any_scenario(), Weights::Whole)))
      RC_ASSERT(check_against_scan("importance", scenario) == scenario.events.size());
  }));
}

TEST(Ttl, AgreesWithAScan) {
  EXPECT_TRUE(rc::check([] {
    Scenario base = any_scenario();
    for (const char* side : {"left", "right"}) {
      if (any_between(0, 3) > 0) base.parameters.durations[side] = static_cast<Age>(any_between(0, 12));
    }
    for (const Scenario& scenario : in_every_model(base)) check_against_scan("ttl", scenario);
  }));
}

TEST(Ttl, MatchesUpToAndIncludingItsAge) {
  Scenario base{{{0, 0, Side::Left}, {5, 0, Side::Right}, {6, 0, Side::Right}}, {.interval = {0, 10}}};
  base.parameters.durations["left"] = 5;
  for (const Scenario& scenario : in_every_model(base)) {
    const Outcome outcome = run_policy(*find_join_policy("ttl"), scenario);
    EXPECT_EQ(outcome.pairs, (Pairs{{0, 1}}));
    EXPECT_EQ(outcome.counts.shed, 1U);
  }
}

TEST(ProbDecayed, AgreesWithAScanUntilRoundingDecides) {
  std::size_t events = 0;
  std::size_t compared = 0;
  EXPECT_TRUE(rc::check([&] {
    Scenario base = any_scenario();
    if (any_between(0, 2) > 0) base.parameters.durations["half-life"] = static_cast<Age>(any_between(1, 20));
    for (const Scenario& scenario : in_every_model(base)) {
      compared += check_against_scan("prob-decayed", scenario);
      events += scenario.events.size();
    }
  }));
  EXPECT_GT(compared, events / 2);
}

// 450 half-lives take the policy through a rescaling of its counts, while tuples are held.
TEST(ProbDecayed, AgreesWithAScanOverHundredsOfHalfLives) {
  std::size_t rescaled = 0;
  EXPECT_TRUE(rc::check([&] {
    Scenario scenario = any_scenario({.events = 150, .keys = 5, .reach = 60, .memory = 6});
    scenario.parameters.durations["half-life"] = 1;
    Time time = 0;
    for (TraceEvent& event : scenario.events) event.time = time += 3;
    if (check_against_scan("prob-decayed", scenario) > 100) ++rescaled;
  }));
  EXPECT_GT(rescaled, 10U);
}

TEST(Baselines, RefuseASetupThatTheyCannotUse) {
  EXPECT_THROW(find_join_policy("prob-oracle")->make({}), std::invalid_argument);
  EXPECT_THROW(find_join_policy("life-oracle")->make({}), std::invalid_argument);
  JoinSetup setup;
  setup.parameters.durations["half-life"] = 0;
  EXPECT_THROW(find_join_policy("prob-decayed")->make(setup), std::invalid_argument);
}

// How often each of nine tuples, five of them left ones, is the first to go.
std::array<int, 9> first_victims(Split split, int trials) {
  std::vector<TraceEvent> trace;
  for (std::uint32_t at = 0; at < 9; ++at) trace.push_back({at, at % 3, kSides.at(at % 2)});
  std::array<int, 9> drops{};
  for (int trial = 0; trial < trials; ++trial) {
    const JoinConfig config{
        .interval = {-100, 100}, .memory = 8, .split = split, .seed = static_cast<std::uint64_t>(trial)};
    JoinLog log;
    find_join_policy("random")->make({config})->push(hashed(trace), &log);
    ++drops.at(log.exits.at(0).event);
  }
  return drops;
}

// The margins are five standard deviations.
TEST(RandomDrop, DropsEveryTupleAndTheArrivalEquallyOften) {
  for (const int drops : first_victims(Split::Shared, 9000)) EXPECT_NEAR(drops, 1000, 150);
}

TEST(RandomDrop, DropsEvenlyFromTheFullSideAlone) {
  const std::array<int, 9> drops = first_victims(Split::Even, 5000);
  for (std::size_t at = 0; at < drops.size(); at += 2) EXPECT_NEAR(drops.at(at), 1000, 142);
  for (std::size_t at = 1; at < drops.size(); at += 2) EXPECT_EQ(drops.at(at), 0);
}

TEST(TextbookProb, MakesTheSameResultsAsProb) {
  EXPECT_TRUE(rc::check([] {
    Scenario scenario = any_scenario({.events = 400, .keys = 30, .memory = 24});
    const Time reach = any_between(0, 60);
    if (any_between(0, 3) == 0) scenario.config.interval = {-reach, reach};
    log_case("textbook", scenario);
    std::vector<std::size_t> expected(scenario.events.size());
    for (const auto& [left, right] : run_policy(*find_join_policy("prob"), scenario).pairs) {
      ++expected[std::max(left, right)];
    }
    TextbookProb textbook(scenario.config.interval, scenario.config.memory);
    std::vector<std::size_t> made;
    made.reserve(expected.size());
    for (const TraceEvent& event : scenario.events)
      made.push_back(textbook.push(event.time, event.side, event.key));
    RC_ASSERT(made == expected);
  }));
}

}  // namespace
}  // namespace spillway::test
