// Sizes, first match and outer joins, against the second implementation and exhaustive search.
#include <algorithm>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <spillway/harness/policies/built_in.hpp>
#include <spillway/tests/support/any_scenario.hpp>
#include <spillway/tests/support/exhaustive_search.hpp>
#include <spillway/tests/support/run_policy.hpp>
#include <spillway/tests/support/scanning_join.hpp>
#include <spillway/tests/support/solved.hpp>

namespace spillway::test {
namespace {

double exact_pairs_among(const Pairs& pairs, const Scenario& scenario) {
  Pairs right;
  std::ranges::set_intersection(pairs, nested_loop_join(scenario), std::back_inserter(right));
  return worth(scenario, right);
}

RC_GTEST_PROP(JoinRules, PoliciesMatchTheSecondImplementation, ()) {
  for (const Scenario& scenario : in_every_model(with_any_rules(weighted(any_scenario(), Weights::Whole)))) {
    for (const char* name : {"fifo", "drop-newest", "prob", "prob-oracle", "life", "importance"}) {
      log_case(name, scenario);
      const ScanningJoin expected(name, scenario);
      const Outcome outcome = run_policy(*find_join_policy(name), scenario);
      RC_ASSERT(outcome.pairs == expected.pairs());
      RC_ASSERT(outcome.unmatched == expected.unpaired(false));
      RC_ASSERT(outcome.unknown == expected.unpaired(true));
    }
  }
}

RC_GTEST_PROP(JoinRules, EveryPolicyFitsAndAccountsForEachRow, ()) {
  for (const Scenario& scenario : in_every_model(with_any_rules(any_scenario()))) {
    for (const JoinPolicyEntry& policy : join_policies()) {
      log_case(policy.info.name, scenario);
      const Outcome outcome = run_policy(policy, scenario);
      RC_ASSERT(outcome.always_fitted);
      RC_ASSERT(count_with(policy, scenario).results == outcome.pairs.size());
      for (std::size_t row = 0; row < scenario.events.size(); ++row) {
        const bool is_paired = std::ranges::any_of(
            outcome.pairs, [&](const auto& pair) { return pair.first == row || pair.second == row; });
        const bool is_due = keeps(scenario.config.outer, scenario.events[row].side) && !is_paired;
        RC_ASSERT(std::ranges::count(outcome.unmatched, row) + std::ranges::count(outcome.unknown, row) ==
                  (is_due ? 1 : 0));
      }
    }
  }
}

RC_GTEST_PROP(JoinRules, BoundsHoldTheExhaustiveOptimum, ()) {
  Scenario given = maybe_warmed(with_any_rules(any_scenario(kTiny)));
  if (any_between(0, 1) == 0) given = weighted(given, Weights::Whole);
  for (const Scenario& scenario : in_every_model(given)) {
    log_case("bounds", scenario);
    const double best = exhaustive_optimum(scenario);
    const offline::Optimum priced = solved(scenario, {.method = offline::Method::Price});
    RC_ASSERT(priced.lower <= best);
    RC_ASSERT(priced.upper >= best);
    const offline::Optimum found = solved(scenario, {});
    RC_ASSERT(found.lower <= best);
    RC_ASSERT(found.upper >= best);
    if (scenario.sizes.empty()) RC_ASSERT(found.lower == found.upper);
    RC_ASSERT(exact_pairs_among(run_policy(*find_join_policy("adaptive"), scenario).pairs, scenario) <= best);
  }
}

}  // namespace
}  // namespace spillway::test
