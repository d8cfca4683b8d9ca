#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/bounded_join.hpp>
#include <spillway/policies.hpp>

namespace spillway {
namespace {

constexpr auto kIgnore = [](const auto& /*left*/, const auto& /*right*/) {};

TEST(BoundedJoin, PairsPayloadsOfTwoTypesThatNeedOnlyMove) {
  BoundedJoin<std::string, std::unique_ptr<int>, std::string> join({.interval = {-5, 5}, .memory = 10});
  std::vector<std::pair<int, std::string>> pairs;
  const auto collect = [&](const auto& left, const auto& right) { pairs.emplace_back(*left, right); };
  EXPECT_EQ(join.push_right(0, "a", "early", collect), 0U);
  EXPECT_EQ(join.push_left(1, "a", std::make_unique<int>(7), collect), 1U);
  EXPECT_EQ(join.push_right(2, "b", "other key", collect), 0U);
  EXPECT_EQ(join.push_right(6, "a", "last", collect), 1U);
  EXPECT_EQ(join.push_right(7, "a", "too far", collect), 0U);
  EXPECT_EQ(pairs, (decltype(pairs){{7, "early"}, {7, "last"}}));
}

TEST(BoundedJoin, KeepsToALimitThatChanges) {
  BoundedJoin<int, int> join({.interval = {-1000, 1000}, .memory = 50});
  Time time = 0;
  for (const std::size_t limit : {50U, 5U, 0U, 80U}) {
    join.set_memory(limit);
    EXPECT_LE(join.size(), limit);
    for (int key = 0; key < 100; ++key, ++time) {
      join.push_left(time, key % 7, 0, kIgnore);
      join.push_right(time, key % 5, 0, kIgnore);
      ASSERT_LE(join.size(), limit);
    }
    EXPECT_EQ(join.memory(), limit);
  }
  EXPECT_GT(join.size(), 50U);
}

struct Unpaid {
  std::vector<std::pair<int, int>> paid;
  std::vector<std::pair<int, Departure>> unpaid;

  void operator()(int order, int payment) { paid.emplace_back(order, payment); }
  void left_unmatched(int order, Departure why) { unpaid.emplace_back(order, why); }
};

TEST(BoundedJoin, TakesSizesAFirstMatchAndAnOuterSide) {
  BoundedJoin<int, int, int, Fifo> join(
      {.interval = {0, 10}, .bytes = 100, .match = Match::First, .outer = Outer::Left});
  Unpaid seen;
  join.push_left(0, 1, 1, seen, {.size = 60});
  join.push_left(1, 2, 2, seen, {.size = 30});
  join.push_left(2, 3, 3, seen, {.size = 101});  // evicts nothing
  EXPECT_EQ(join.bytes(), 90U);
  join.push_left(3, 4, 4, seen, {.size = 20});  // evicts the first
  join.push_right(4, 2, 20, seen, {.size = 5});
  join.push_right(5, 2, 21, seen, {.size = 5});
  EXPECT_EQ(join.bytes(), 25U);
  join.finish(seen);
  EXPECT_EQ(seen.paid, (std::vector{std::pair{2, 20}}));
  EXPECT_EQ(seen.unpaid,
            (std::vector{std::pair{3, Departure::Shed}, {1, Departure::Shed}, {4, Departure::Expired}}));
  EXPECT_EQ(join.size(), 0U);
}

TEST(BoundedJoin, KeepsToABudgetUntilThePolicyAloneOutgrowsIt) {
  constexpr std::size_t kBudget = 100'000;
  BoundedJoin<int, int, int, Prob> join({.interval = {0, 1'000'000}, .budget = kBudget});
  std::size_t most = 0;
  const auto fill = [&] {
    for (int key = 0; key < 100'000; ++key) {
      join.push_left(key, key, 0, kIgnore, {.size = 50});
      most = std::max(most, join.footprint());
    }
  };
  EXPECT_THROW(fill(), OverBudget);
  EXPECT_LE(most, kBudget);
  EXPECT_GT(most, kBudget * 99 / 100);
}

struct Departures {
  std::vector<std::pair<int, Departure>> left;
  std::vector<std::pair<int, Departure>> right;

  void left_departed(int payload, Departure why) { left.emplace_back(payload, why); }
  void right_departed(int payload, Departure why) { right.emplace_back(payload, why); }
};

TEST(BoundedJoin, SaysWhichSideLeftAndWhy) {
  BoundedJoin<int, int, int, Fifo> join({.interval = {-5, 5}});
  join.push_left(0, 1, 10, kIgnore);
  join.push_right(1, 2, 20, kIgnore);
  Departures departures;
  join.set_memory(1, departures);
  join.advance_to(100, departures);
  EXPECT_EQ(departures.left, (std::vector{std::pair{10, Departure::Shed}}));
  EXPECT_EQ(departures.right, (std::vector{std::pair{20, Departure::Expired}}));
}

TEST(BoundedJoin, ALateEventMeetsNothingAndIsCounted) {
  BoundedJoin<int, int> join({.interval = {-5, 5}, .memory = 10});
  join.push_left(10, 1, 0, kIgnore);
  EXPECT_EQ(join.push_right(9, 1, 0, kIgnore), 0U);
  EXPECT_EQ(join.counts().late, 1U);
  EXPECT_EQ(join.size(), 1U);
  EXPECT_EQ(join.push_right(10, 1, 0, kIgnore), 1U);
}

// Keys are equal by their text, and many share a hash. Each holds a count of the keys that exist.
struct CountedKey {
  std::string text;
  std::shared_ptr<int> alive;

  bool operator==(const CountedKey& rival) const { return text == rival.text; }
  std::size_t operator()(const CountedKey& key) const { return std::hash<std::string>{}(key.text) % 300; }
};

struct Diary {
  std::string text;

  void operator()(int left, int right) { text += std::to_string(left) + '+' + std::to_string(right) + ' '; }
  void left_departed(int left, Departure why) {
    text += std::to_string(left) + (why == Departure::Shed ? "s " : "e ");
  }
  void right_departed(int right, Departure why) { left_departed(right, why); }
};

// One that owns nothing, and so may lie in a swept table.
struct PlainKey {
  std::uint64_t number;

  bool operator==(const PlainKey&) const = default;
  std::size_t operator()(const PlainKey& key) const { return key.number % 300; }
};

template <class Policy, class Key>
std::string diary_of(const JoinConfig& config) {
  BoundedJoin<Key, int, int, Policy, std::conditional_t<std::is_class_v<Key>, Key, std::hash<Key>>> join(
      config);
  const auto alive = std::make_shared<int>();
  Diary diary;
  Random random(config.seed);
  for (int event = 0; event < 4000; ++event) {
    if (event % 1500 == 1499) join.set_memory(random.below(80), diary);
    const std::uint64_t number = random.below(1 + random.below(1 + random.below(2000)));
    Key key{};
    if constexpr (std::is_same_v<Key, CountedKey>) {
      key = {std::to_string(number), alive};
    } else {
      key = {number % 7 + (number / 7 << 32U)};
    }
    random.below(2) == 0 ? join.push_left(event / 3, std::move(key), event, diary)
                         : join.push_right(event / 3, std::move(key), event, diary);
    diary.text += std::to_string(alive.use_count()) + ' ';
  }
  join.finish(diary);
  EXPECT_EQ(alive.use_count(), 1);
  return diary.text;
}

template <class Policy, class Key>
void expect_stores_to_agree() {
  for (const Interval interval : {Interval{-40, 40}, Interval{0, 90}, Interval{15, 70}}) {
    // Counting bytes, with no limit on them, changes nothing but the store.
    EXPECT_EQ((diary_of<Policy, Key>({.interval = interval, .memory = 60})),
              (diary_of<Policy, Key>({.interval = interval, .memory = 60, .row_bytes = 1})));
  }
}

TEST(BoundedJoin, IsTheSameOnEveryStoreAndKeepsNoKeyPastItsTuples) {
  expect_stores_to_agree<Fifo, std::uint64_t>();
  expect_stores_to_agree<Fifo, PlainKey>();
  expect_stores_to_agree<RandomDrop, PlainKey>();
  expect_stores_to_agree<Prob, CountedKey>();
}

struct NewestOnFifo : Fifo {
  static Slot victim(Pool pool, const HeldTuples& held) { return held.newest(pool); }
};
static_assert(store_kind_of<Fifo>() == StoreKind::Ring &&
              store_kind_of<NewestOnFifo>() == StoreKind::General);

TEST(BoundedJoin, RefusesBadSettingsAndAttributes) {
  using TtlJoin = BoundedJoin<int, int, int, Ttl>;
  EXPECT_THROW(TtlJoin({.interval = {1, 0}}), std::invalid_argument);
  EXPECT_THROW(TtlJoin({.interval = {0, 9}}, {.durations = {{"lft", 1}}}), std::invalid_argument);
  EXPECT_THROW(TtlJoin({.interval = {0, 9}}, {.numbers = {{"left", 1}}}), std::invalid_argument);
  TtlJoin join({.interval = {0, 9}}, {.durations = {{"left", 1}}});
  for (const double bad : {-1.0, std::numeric_limits<double>::quiet_NaN(), 1e101}) {
    EXPECT_THROW(join.push_left(0, 1, 0, kIgnore, {.weight = bad}), std::invalid_argument);
    EXPECT_THROW(join.push_right(0, 1, 0, kIgnore, {.completeness = bad}), std::invalid_argument);
  }
  EXPECT_EQ(join.counts().events, 0U);
}

}  // namespace
}  // namespace spillway
