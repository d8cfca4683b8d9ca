// The operator as an embedding program sees it.
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/core/join/batch_join.hpp>
#include <spillway/core/join/join.hpp>

namespace spillway {
namespace {

constexpr Side kLeft = Side::Left;
constexpr Side kRight = Side::Right;

struct Oldest : JoinHooks {
  static Slot victim(Pool pool, const HeldTuples& held) { return held.oldest(pool); }
};

template <class Policy = Oldest>
using IntJoin = Join<int, int, Policy>;
using IntPairs = std::vector<std::pair<int, int>>;
using Departures = std::vector<std::pair<int, Departure>>;

struct Recorder {
  IntPairs pairs;
  Departures departures;

  void operator()(int left, int right) { pairs.emplace_back(left, right); }
  void departed(int payload, Departure why) { departures.emplace_back(payload, why); }
};

TEST(Join, HandsOverPairsOfStringKeysLeftFirst) {
  Join<std::string, int, Oldest> join({.interval = {-5, 5}});
  Recorder seen;
  EXPECT_EQ(join.push({kRight, 0, "007", 1}, seen), 0U);
  EXPECT_EQ(join.push({kLeft, 1, "7", 2}, seen), 0U);
  EXPECT_EQ(join.push({kLeft, 2, "007", 3}, seen), 1U);
  EXPECT_EQ(join.push({kRight, 3, "007", 4}, seen), 1U);
  EXPECT_EQ(seen.pairs, (IntPairs{{3, 1}, {3, 4}}));
}

TEST(Join, TakesMoveOnlyPayloads) {
  Join<int, std::unique_ptr<int>, Oldest> join({.interval = {0, 100}});
  for (int at = 0; at < 50; ++at) join.push({kLeft, at, 1, std::make_unique<int>(at)});
  int sum = 0;
  join.push({kRight, 50, 1, std::make_unique<int>(2)},
            [&](const auto& left, const auto& right) { sum += *left * *right; });
  EXPECT_EQ(sum, 49 * 50);
}

TEST(Join, LetsGoOfKeyAndPayloadWhenATupleLeaves) {
  Join<std::shared_ptr<int>, std::shared_ptr<int>, Oldest> join({.interval = {0, 5}});
  const auto key = std::make_shared<int>();
  const auto payload = std::make_shared<int>();
  join.push({kLeft, 0, key, payload});
  join.advance_to(5);
  EXPECT_EQ(key.use_count(), 2);
  EXPECT_EQ(payload.use_count(), 2);
  join.advance_to(6);
  EXPECT_EQ(key.use_count(), 1);
  EXPECT_EQ(payload.use_count(), 1);
}

TEST(Join, TellsKeysApartWhoseHashesCollide) {
  struct SameHash {
    std::size_t operator()(int /*key*/) const { return 7; }
  };
  Join<int, int, Oldest, SameHash> join({.interval = {1, 100}, .memory = 60});
  for (int key = 0; key < 100; ++key) join.push({kLeft, 0, key, key});
  Recorder seen;
  for (int key = 0; key < 100; ++key) join.push({kRight, 1, key, key}, seen);
  IntPairs expected;
  for (int key = 40; key < 100; ++key) expected.emplace_back(key, key);
  EXPECT_EQ(seen.pairs, expected);
}

TEST(Join, FindsEveryKeyAsItsTableGrows) {
  IntJoin<> join({.interval = {0, 10}});
  for (const Side side : kSides) {
    for (int key = 0; key < 20'000; ++key) ASSERT_EQ(join.push({side, 0, key}), side == kLeft ? 0U : 1U);
  }
}

TEST(Join, SaysWhetherATupleExpiredOrWasShed) {
  IntJoin<> join({.interval = {1, 5}, .memory = 1});
  Recorder seen;
  join.push({kLeft, 0, 0, 1}, seen);
  join.push({kLeft, 1, 0, 2}, seen);
  join.push({kRight, 2, 0, 3}, seen);  // no later left event can match it
  join.advance_to(7, seen);
  EXPECT_EQ(seen.departures,
            (Departures{{1, Departure::Shed}, {3, Departure::Expired}, {2, Departure::Expired}}));
  EXPECT_EQ(join.counts().shed, 1U);
  EXPECT_EQ(join.size(), 0U);
}

TEST(Join, ShedsAtOnceWhenShrunkAndFillsUpWhenGrown) {
  IntJoin<> join({.interval = {-99, 99}, .memory = 4});
  for (int at = 0; at < 4; ++at) join.push({kLeft, at, 0, at});
  Recorder seen;
  join.resize(2, seen);
  EXPECT_EQ(seen.departures, (Departures{{0, Departure::Shed}, {1, Departure::Shed}}));
  join.resize(5);
  for (int at = 4; at < 10; ++at) join.push({kLeft, at, 0, at});
  EXPECT_EQ(join.size(), 5U);
}

TEST(Join, AppliesTheLimitOnlyWhenATickEnds) {
  IntJoin<> join({.interval = {-9, 9}, .memory = 2, .step = StepRule::Tick});
  for (int at = 0; at < 3; ++at) join.push({kLeft, 0, 0});
  join.resize(1);
  EXPECT_EQ(join.push({kRight, 0, 0}), 3U);
  join.end_tick();
  join.end_tick();
  EXPECT_EQ(join.size(), 1U);
  EXPECT_EQ(join.counts().steps, 1U);
  EXPECT_EQ(join.counts().peak_memory, 1U);
}

TEST(Join, GivesTheOddSlotOfAnEvenSplitToTheLeft) {
  IntJoin<> join({.interval = {-9, 9}, .memory = 3, .split = Split::Even});
  for (int at = 0; at < 5; ++at) join.push({kLeft, 0, 0});
  for (int at = 0; at < 5; ++at) EXPECT_EQ(join.push({kRight, 0, 0}), 2U);
  EXPECT_EQ(join.push({kLeft, 0, 0}), 1U);
}

TEST(Join, AveragesMemoryOverSteps) {
  IntJoin<> join({.interval = {0, 9}});
  EXPECT_EQ(join.counts().mean_memory(), 0);
  for (const Time time : {0, 1, 2, 100}) join.push({kLeft, time, 0});
  EXPECT_EQ(join.counts().mean_memory(), (1 + 2 + 3 + 1) / 4.0);
  EXPECT_EQ(join.counts().peak_memory, 3U);
}

TEST(Join, CountsALateEventAndOtherwiseIgnoresIt) {
  IntJoin<> join({.interval = {-9, 9}});
  Recorder seen;
  join.push({kLeft, 5, 0, 1}, seen);
  EXPECT_EQ(join.push({kRight, 4, 0, 2}, seen), 0U);
  EXPECT_EQ(join.push({kLeft, 5, 0, 3}, seen), 0U);
  EXPECT_EQ(join.counts().late, 1U);
  EXPECT_EQ(seen.departures, (Departures{{2, Departure::Expired}}));
}

TEST(Join, IsRightAtBothEndsOfSixtyFourBits) {
  const auto results = [](Interval interval, Side first, Time early, Time late) {
    IntJoin<> join({.interval = interval});
    join.push({first, early, 0});
    return join.push({other(first), late, 0});
  };
  constexpr Interval kWidest{kEarliest, kLatest};
  EXPECT_EQ(results(kWidest, kLeft, kEarliest, -1), 1U);
  EXPECT_EQ(results(kWidest, kLeft, kEarliest, 0), 0U);
  EXPECT_EQ(results(kWidest, kRight, kEarliest, 0), 1U);
  EXPECT_EQ(results(kWidest, kRight, kEarliest, 1), 0U);
  EXPECT_EQ(results({-1, 1}, kRight, kEarliest, kLatest), 0U);
  EXPECT_EQ(results({0, 9}, kLeft, kLatest - 1, kLatest), 1U);
  EXPECT_EQ(results({0, 0}, kLeft, kEarliest, kEarliest), 1U);
  EXPECT_EQ(results({kLatest, kLatest}, kLeft, 0, kLatest), 1U);
  EXPECT_EQ(results({kLatest, kLatest}, kLeft, 1, kLatest), 0U);
  EXPECT_EQ(results({kEarliest, kEarliest}, kRight, -1, kLatest), 1U);
}

TEST(Join, RefusesAnIntervalThatIsUpsideDown) {
  EXPECT_THROW(IntJoin<>({.interval = {1, 0}}), std::invalid_argument);
}

struct Names : JoinHooks {
  Slot slot;

  [[nodiscard]] Slot victim(Pool /*pool*/, const HeldTuples& /*held*/) const { return slot; }
};

TEST(Join, RefusesAVictimThatIsNotHeld) {
  for (const Slot slot : {kNoSlot, Slot{2}, Slot{UINT32_MAX}}) {
    IntJoin<Names> join({.interval = {0, 9}, .memory = 0}, Names{{}, slot});
    EXPECT_THROW(join.push({kLeft, 0, 0}), PolicyError) << slot;
  }
}

TEST(Join, RefusesAVictimFromTheOtherPool) {
  IntJoin<Names> join({.interval = {-9, 9}, .memory = 2, .split = Split::Even}, Names{{}, 1});
  join.push({kRight, 0, 0});
  join.push({kLeft, 0, 0});
  EXPECT_THROW(join.push({kLeft, 0, 0}), PolicyError);
}

// Drops a tuple as soon as it has matched.
struct MatchOnce : Oldest {
  std::vector<Slot> spent;
  double weights = 0;

  void observe(const Arrival& arrival, const HeldTuples& /*held*/) { weights += arrival.attributes.weight; }
  void matched(Slot slot, const HeldTuples& /*held*/) { spent.push_back(slot); }
  void leaving(Slot slot, Departure /*why*/, const HeldTuples& /*held*/) { std::erase(spent, slot); }
  [[nodiscard]] Slot early_victim(const HeldTuples& /*held*/) const {
    return spent.empty() ? kNoSlot : spent.back();
  }
};

TEST(Join, ShowsAPolicyMatchesAndAttributesAndLetsItDropEarly) {
  IntJoin<MatchOnce> join({.interval = {1, 9}});
  join.push({kLeft, 0, 0}, CountOnly{}, {.weight = 2.5});
  join.push({kLeft, 1, 0});
  EXPECT_EQ(join.push({kRight, 1, 0}), 1U);
  EXPECT_EQ(join.push({kRight, 2, 0}), 1U);
  EXPECT_EQ(join.push({kRight, 3, 0}), 0U);
  EXPECT_EQ(join.counts().shed, 2U);
  EXPECT_EQ(join.policy().weights, 6.5);
}

std::vector<JoinEvent> five_events() {
  const auto event = [](Time time, Side side, std::uint32_t key) {
    return JoinEvent{time, mix(key), nullptr, key, side};
  };
  return {event(0, kRight, 1), event(1, kLeft, 1), event(2, kRight, 1), event(7, kLeft, 2),
          event(8, kRight, 2)};
}

TEST(JoinLog, NamesPairsAndExitsByEventAcrossBatches) {
  const auto join = make_batch_join<Oldest>({{.interval = {-5, 5}, .memory = 2}});
  const std::vector<JoinEvent> events = five_events();
  JoinLog log{.wants_pairs = true};
  join->push(std::span(events).first(2), &log);
  join->push(std::span(events).last(3), &log);
  join->resize(1, &log);

  IntPairs pairs;
  for (const JoinLog::Pair& pair : log.pairs) pairs.emplace_back(pair.left, pair.right);
  EXPECT_EQ(pairs, (IntPairs{{1, 0}, {1, 2}, {3, 4}}));

  using Exits = std::vector<std::tuple<std::uint64_t, std::uint64_t, Departure>>;
  Exits exits;
  for (const JoinLog::Exit& exit : log.exits) exits.emplace_back(exit.event, exit.seen, exit.why);
  EXPECT_EQ(exits, (Exits{{0, 3, Departure::Shed},
                          {1, 3, Departure::Expired},
                          {2, 4, Departure::Expired},
                          {3, 5, Departure::Shed}}));
}

TEST(JoinLog, ListsPairsOnlyWhenAsked) {
  const auto join = make_batch_join<Oldest>({{.interval = {-5, 5}, .memory = 2}});
  JoinLog log;
  join->push(five_events(), &log);
  EXPECT_EQ(join->counts().results, 3U);
  EXPECT_TRUE(log.pairs.empty());
  EXPECT_EQ(log.exits.size(), 3U);
}

}  // namespace
}  // namespace spillway
