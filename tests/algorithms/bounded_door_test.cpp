#include <array>
#include <cmath>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/baselines/aggregate/swinging_door.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/harness/policies/built_in.hpp>

namespace spillway {
namespace {

AggregateLog through_door(std::span<const Reading> readings, const SamplerSetup& setup) {
  const auto door = std::ranges::find(samplers(), SwingingDoor::kInfo.name,
                                      [](const auto& entry) { return entry.info.name; });
  AggregateLog log{.wants_kept = true};
  const auto aggregate = door->make(setup);
  aggregate->push(readings, log);
  aggregate->finish(log);
  return log;
}

TEST(BoundedDoor, StaysWithinItsToleranceOfEveryDroppedReadingAndWithinItsGap) {
  constexpr double kTolerance = 1.5;
  constexpr Time kGap = 60;
  Random random(2);
  std::vector<std::array<double, 3>> cells(5000, {1, 0, 0});
  std::vector<Reading> readings(1, {.cells = cells[0].data()});
  for (std::size_t at = 1; at < cells.size(); ++at) {
    cells[at] = {1, cells[at - 1][1] + 2 * random.unit() - 1, cells[at - 1][2] + random.unit() - 0.5};
    const auto step = static_cast<Time>(random.below(50) == 0 ? 100 : random.below(9));
    readings.push_back(
        {.time = readings.back().time + step, .value = cells[at][1], .cells = cells[at].data()});
  }
  const auto kept = through_door(readings, {.parameters = {{{"max-gap", kGap}}, {{"tolerance", kTolerance}}},
                                            .statistics = {{Function::Avg, 0}, {Function::Avg, 1}}})
                        .kept;
  EXPECT_LT(kept.size(), readings.size() / 3);
  EXPECT_EQ(kept.front().reading, 0U);
  EXPECT_EQ(kept.back().reading, readings.size() - 1);
  for (std::size_t corner = 1; corner < kept.size(); ++corner) {
    const Reading& from = readings[kept[corner - 1].reading];
    const Reading& to = readings[kept[corner].reading];
    for (std::uint64_t at = kept[corner - 1].reading + 1; at < kept[corner].reading; ++at) {
      EXPECT_LE(to.time - from.time, kGap);
      const double along = static_cast<double>(readings[at].time - from.time) /
                           static_cast<double>(std::max<Time>(to.time - from.time, 1));
      for (const std::uint32_t column : {0U, 1U})
        EXPECT_NEAR(std::lerp(from.value_in(column), to.value_in(column), along),
                    readings[at].value_in(column), kTolerance + 1e-9);
    }
  }
}

TEST(BoundedDoor, WeightsAMeanByTime) {
  // Up to 10 in one unit, level until 9, and down to 0 at 29.
  const std::vector<Reading> readings{{0, 0}, {1, 10}, {2, 10}, {9, 10}, {29, 0}};
  const AggregateLog log =
      through_door(readings, {.windows = Windows(10), .parameters = {{}, {{"tolerance", 0.1}}}});
  EXPECT_EQ(log.kept.size(), 4U);
  ASSERT_EQ(log.answers.size(), 3U);
  EXPECT_DOUBLE_EQ(log.answers[0].value, (5 + 80 + 9.75) / 10);
  EXPECT_DOUBLE_EQ(log.answers[1].value, 7);
  EXPECT_DOUBLE_EQ(log.answers[2].value, 2.25);
}

TEST(BoundedDoor, AnswersEachGroupAsIfItWereAlone) {
  constexpr std::uint32_t kGroups = 5;
  Random random(8);
  std::vector<Reading> all;
  for (Time time = 0; time < 20'000; time += static_cast<Time>(random.below(9))) {
    const auto group = static_cast<std::uint32_t>(random.below(1 + random.below(kGroups)));
    all.push_back({time, std::sin(static_cast<double>(time) / 200) + random.unit() / 4, group, group});
  }
  const SamplerSetup setup{.windows = Windows(10), .parameters = {{}, {{"tolerance", 0.2}}}};
  const std::vector<Answer> together = through_door(all, setup).answers;
  for (std::uint32_t group = 0; group < kGroups; ++group) {
    std::vector<Reading> own = all;
    std::erase_if(own, [&](const Reading& reading) { return reading.group != group; });
    std::vector<Answer> among = together;
    std::erase_if(among, [&](const Answer& answer) { return answer.group != group; });
    const std::vector<Answer> alone = through_door(own, setup).answers;
    ASSERT_EQ(among.size(), alone.size());
    for (std::size_t at = 0; at < alone.size(); ++at)
      ASSERT_NEAR(among[at].value, alone[at].value, 1e-12) << at;
  }
}

TEST(BoundedDoor, DrawsNoLineAcrossALongSilence) {
  const std::vector<Reading> readings{{0, 1}, {5, 1}, {1'000'000'000'000, 7}, {1'000'000'000'005, 7}};
  const AggregateLog log =
      through_door(readings, {.windows = Windows(10), .parameters = {{}, {{"tolerance", 0.1}}}});
  ASSERT_EQ(log.answers.size(), 2U);
  EXPECT_EQ(log.answers[0].value, 1);
  EXPECT_EQ(log.answers[1].value, 7);
}

}  // namespace
}  // namespace spillway
