#include <algorithm>
#include <fstream>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <spillway/baselines/offline/static_join.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/harness/micro/plain_recurrence.hpp>
#include <spillway/tests/support/any_scenario.hpp>

namespace spillway::test {
namespace {

using namespace offline;
using Components = std::vector<Component>;
using Sizes = std::vector<std::uint64_t>;

Components any_components(int relations, int most_keys, int most_tuples) {
  Components components(static_cast<std::size_t>(any_between(0, most_keys)),
                        Component(static_cast<std::size_t>(relations)));
  for (Component& component : components) {
    for (std::uint32_t& tuples : component) tuples = static_cast<std::uint32_t>(any_between(0, most_tuples));
  }
  RC_LOG() << rc::toString(components) << '\n';
  return components;
}

std::size_t tuples_in(const Components& components) {
  std::size_t tuples = 0;
  for (const Component& component : components)
    tuples = std::accumulate(component.begin(), component.end(), tuples);
  return tuples;
}

std::uint64_t results_of(const Components& components) {
  std::uint64_t results = 0;
  for (const Component& component : components)
    results += std::accumulate(component.begin(), component.end(), std::uint64_t{1}, std::multiplies{});
  return results;
}

// Counts through every choice like an odometer. Returns false after the last.
bool next_choice(const Components& all, Components& kept) {
  for (std::size_t key = 0; key < all.size(); ++key) {
    for (std::size_t relation = 0; relation < all[key].size(); ++relation) {
      if (kept[key][relation]++ < all[key][relation]) return true;
      kept[key][relation] = 0;
    }
  }
  return false;
}

// For each number of tuples up to all of them.
Sizes exhaustive_curve(const Components& components) {
  Sizes best(tuples_in(components) + 1);
  Components kept = components;
  for (Component& component : kept) std::ranges::fill(component, 0);
  do {
    std::uint64_t& largest = best[tuples_in(kept)];
    largest = std::max(largest, results_of(kept));
  } while (next_choice(components, kept));
  return best;
}

// Searches each key alone, and tries every way to divide the tuples among keys.
Sizes unpruned_curve(const Components& components) {
  Sizes best{0};
  for (const Component& component : components) {
    const Sizes alone = exhaustive_curve({component});
    Sizes next(best.size() + alone.size() - 1);
    for (std::size_t others = 0; others < best.size(); ++others) {
      for (std::size_t own = 0; own < alone.size(); ++own)
        next[others + own] = std::max(next[others + own], best[others] + alone[own]);
    }
    best = next;
  }
  return best;
}

std::size_t any_keep(const Components& components) {
  return static_cast<std::size_t>(any_between(0, static_cast<int>(tuples_in(components)) + 3));
}

// The whole curve, and one that stops early, which lets keys be skipped.
void check_curve(const Components& components, Sizes expected) {
  RC_ASSERT(static_curve(components, expected.size() - 1) == expected);
  const std::size_t most = any_keep(components);
  expected.resize(most + 1, results_of(components));
  RC_ASSERT(static_curve(components, most) == expected);
}

TEST(StaticCases, EveryAnswerIsMet) {
  const auto cases =
      nlohmann::json::parse(std::ifstream(SPILLWAY_SOURCE_DIR "/tests/data/static-cases.json"));
  ASSERT_FALSE(cases.empty());
  for (const nlohmann::json& given : cases) {
    SCOPED_TRACE(given.dump());
    const auto components = given.at("components").get<Components>();
    const auto keep = given.at("keep").get<std::size_t>();
    const auto results = given.at("results").get<std::uint64_t>();
    EXPECT_EQ(static_curve(components, keep).back(), results);
    EXPECT_EQ(results_of(best_subset(components, keep)), results);
  }
}

TEST(StaticCurve, AgreesWithExhaustiveSearch) {
  for (int relations = 1; relations <= 4; ++relations) {
    EXPECT_TRUE(rc::check([&] {
      const Components components = any_components(relations, 8 / relations, 3);
      check_curve(components, exhaustive_curve(components));
    }));
  }
}

TEST(StaticCurve, SkipsNoChoiceThatMatters) {
  for (int relations = 1; relations <= 4; ++relations) {
    EXPECT_TRUE(rc::check([&] {
      const Components components = any_components(relations, 14, 7);
      check_curve(components, unpruned_curve(components));
    }));
  }
}

TEST(StaticCurve, AgreesWithThePlainRecurrence) {
  EXPECT_TRUE(rc::check([] {
    const Components components = any_components(2, 40, any_between(1, 40));
    check_curve(components, plain_recurrence(components, tuples_in(components)));
  }));
}

TEST(StaticCurve, AgreesWithThePlainRecurrenceWhenAKeyIsSplitAmongTasks) {
  Random random(1);
  Components components(10);
  for (Component& component : components)
    component = {static_cast<std::uint32_t>(random.below(900)),
                 static_cast<std::uint32_t>(random.below(300))};
  EXPECT_EQ(static_curve(components, 4000), plain_recurrence(components, 4000));
}

TEST(BestSubset, KeepsAsManyAsAskedAndReachesTheCurve) {
  EXPECT_TRUE(rc::check([] {
    const Components components = any_components(any_between(1, 4), 30, 9);
    const std::size_t keep = any_keep(components);
    const Components kept = best_subset(components, keep);
    RC_ASSERT(kept.size() == components.size());
    for (std::size_t key = 0; key < kept.size(); ++key)
      RC_ASSERT(std::ranges::equal(kept[key], components[key], std::less_equal{}));
    RC_ASSERT(tuples_in(kept) == std::min(keep, tuples_in(components)));
    RC_ASSERT(results_of(kept) == static_curve(components, keep).back());
  }));
}

TEST(SimpleRules, NeverPassTheCurveAndEndAtTheWholeJoin) {
  EXPECT_TRUE(rc::check([] {
    const Components components = any_components(any_between(1, 4), 30, 9);
    const std::size_t most = any_keep(components);
    const Sizes best = static_curve(components, most);
    for (const Sizes& curve : {greedy_curve(components, most), random_curve(components, most, 1)})
      RC_ASSERT(std::ranges::equal(curve, best, std::less_equal{}));
    RC_ASSERT(greedy_curve(components, tuples_in(components)).back() == results_of(components));
    RC_ASSERT(random_curve(components, tuples_in(components), 1).back() == results_of(components));
  }));
}

TEST(JoinSize, RefusesToOverflow) {
  EXPECT_EQ(join_size(Components{{1U << 31U, 1U << 30U}, {2, 3}}), (std::uint64_t{1} << 61U) + 6);
  EXPECT_THROW(join_size(Components{{1U << 31U, 1U << 31U, 4}}), std::overflow_error);
}

}  // namespace
}  // namespace spillway::test
