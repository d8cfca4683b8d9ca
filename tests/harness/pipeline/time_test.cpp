#include <gtest/gtest.h>

#include <spillway/harness/pipeline/schedule.hpp>
#include <spillway/harness/pipeline/time_loop.hpp>

namespace spillway {
namespace {

TEST(TimeLoop, KeepsTheFirstLapAndSetsTheOthersApart) {
  const TimeLoop loop(10, 14, 3, 5);
  EXPECT_EQ(loop.laps(), 5);
  EXPECT_EQ(loop.in_lap(14, 0), 14);
  EXPECT_EQ(loop.in_lap(10, 1), 17);
}

TEST(TimeLoop, StartsEarlierWhereTimeWouldRunOut) {
  const TimeLoop loop(kLatest, kLatest, 2, 4);
  EXPECT_EQ(loop.laps(), 4);
  EXPECT_EQ(loop.in_lap(kLatest, 0), kLatest - 6);
  EXPECT_EQ(loop.in_lap(kLatest, 3), kLatest);
}

TEST(TimeLoop, GivesOnlyTheLapsThatFit) {
  const TimeLoop everything(kEarliest, kLatest, kForever, 9);
  EXPECT_EQ(everything.laps(), 1);
  EXPECT_EQ(everything.in_lap(kEarliest, 0), kEarliest);

  const TimeLoop half(0, kLatest, 1, 9);
  EXPECT_EQ(half.laps(), 2);
  EXPECT_EQ(half.in_lap(0, 0), kEarliest);
  EXPECT_EQ(half.in_lap(kLatest, 1), kLatest);

  EXPECT_EQ(TimeLoop(kEarliest, kEarliest, 1, UINT64_MAX).laps(), UINT64_MAX);
}

TEST(Schedule, SpacesEventsEvenlyFromTheStart) {
  const Schedule schedule({.events = 10, .rate = 1e6}, 100, 5'000);
  EXPECT_EQ(schedule.due_ns(103), 8'000);
  EXPECT_EQ(schedule.due_by(0, 100, 110), 100);
  EXPECT_EQ(schedule.due_by(5'000, 100, 110), 101);
  EXPECT_EQ(schedule.due_by(7'999, 100, 110), 103);
  EXPECT_EQ(schedule.due_by(1'000'000, 100, 110), 110);
}

}  // namespace
}  // namespace spillway
