#include <array>
#include <cmath>
#include <limits>
#include <string>

#include <gtest/gtest.h>

#include <spillway/policies.hpp>
#include <spillway/stream_sampler.hpp>

namespace spillway {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

double wave(Time time) { return std::sin(static_cast<double>(time) / 50); }

TEST(StreamSampler, SamplesRowsOfSeveralColumnsByTheMonth) {
  constexpr Time kDay = 24;
  StreamSampler<int> sampler(
      {.rate = 0.1, .statistics = {{Function::Avg}, {.column = 1, .percentile = 0.95}}},
      monthly_windows(1, kDay));
  double kept = 0;
  double january = 0;
  for (Time hour = 0; hour < 365 * kDay; ++hour) {
    const std::array values{hour % 5 == 0 ? kNan : wave(hour), wave(3 * hour)};
    const Decision decision = sampler.offer_row(hour, 0, values, {.prior_weight = 4});
    kept += decision ? 1 : 0;
    january += hour < 31 * kDay ? decision.weight : 0;
  }
  EXPECT_NEAR(kept, 876, 40);
  EXPECT_NEAR(january, 4 * 31 * kDay, 100);
  EXPECT_THROW(static_cast<void>(sampler.offer(0, 0, 1)), std::invalid_argument);
  EXPECT_THROW(static_cast<void>(sampler.offer_row(0, 0, std::array{1.0, 2.0}, {.prior_weight = 0.5})),
               std::invalid_argument);
  EXPECT_THROW(StreamSampler<int>({.statistics = {{.percentile = 95}}}), std::invalid_argument);
}

TEST(StreamSampler, CarriesQualityToASamplerThatNeedsIt) {
  StreamSampler<int, Trusted> sampler({.rate = 0.2, .window = 1000});
  double of_bad = 0;
  double all = 0;
  for (Time time = 0; time < 20'000; ++time) {
    const bool is_bad = time % 4 == 0;
    const Quality quality{.accuracy = is_bad ? 9 : 0.1};
    const double weight =
        sampler.offer_row(time, 0, std::array{wave(time) + (is_bad ? 9 : 0)}, {.quality = &quality}).weight;
    of_bad += is_bad ? weight : 0;
    all += weight;
  }
  EXPECT_LT(of_bad / all, 0.02);
  EXPECT_NEAR(all, 20'000, 400);
  EXPECT_THROW(static_cast<void>(sampler.offer_row(0, 0, std::array{1.0})), std::invalid_argument);
}

TEST(StreamSampler, FollowsARateThatChangesAndItsWeightsMakeUpForIt) {
  StreamSampler<std::string> sampler({.rate = 0.5, .window = 1000});
  constexpr int kReadings = 50'000;
  Time time = 0;
  for (const double rate : {0.5, 0.05, 1.0}) {
    sampler.set_rate(rate);
    double kept = 0;
    double weights = 0;
    for (int at = 0; at < kReadings; ++at, ++time) {
      const Decision decision = sampler.offer(time, at % 2 == 0 ? "even" : "odd", wave(time));
      kept += decision ? 1 : 0;
      weights += decision.weight;
    }
    EXPECT_NEAR(kept / kReadings, rate, rate / 10);
    EXPECT_NEAR(weights / kReadings, 1, 0.03);
  }
}

TEST(StreamSampler, WhatIsRefusedChangesNothing) {
  EXPECT_THROW(StreamSampler<int>({.rate = 0}), std::invalid_argument);
  EXPECT_THROW(StreamSampler<int>({.window = -1}), std::invalid_argument);
  StreamSampler<int> clean({.rate = 0.2, .window = 100});
  StreamSampler<int> troubled = clean;
  for (Time time = 0; time < 300; ++time) {
    for (const double rate : {0.0, -1.0, 1.5, kNan})
      EXPECT_THROW(troubled.set_rate(rate), std::invalid_argument);
    for (const double value : {kNan, -std::numeric_limits<double>::infinity(), 1e300})
      EXPECT_THROW((void)troubled.offer(time + 1000, 2, value), std::invalid_argument);
    ASSERT_EQ(troubled.offer(time, 1, wave(time)).weight, clean.offer(time, 1, wave(time)).weight);
  }
  EXPECT_EQ(troubled.groups(), 1U);
}

TEST(StreamSampler, ATimeThatGoesBackCountsInTheLatestWindow) {
  StreamSampler<int> forwards({.rate = 0.2, .window = 1000});
  StreamSampler<int> backwards = forwards;
  for (Time at = 0; at < 500; ++at)
    ASSERT_EQ(backwards.offer(5000 - at * 100, 1, wave(at)).weight,
              forwards.offer(5000 + at, 1, wave(at)).weight);
}

TEST(StreamSampler, GoesOnSamplingAfterALongRunOfZeros) {
  StreamSampler<int> sampler({.rate = 0.1, .window = 1000, .function = Function::Sum});
  constexpr Time kStretch = 100'000;
  for (Time stretch = 0; stretch < 7; ++stretch) {
    double weights = 0;
    for (Time time = stretch * kStretch; time < (stretch + 1) * kStretch; ++time)
      weights += sampler.offer(time, 1, stretch % 6 == 0 ? wave(time * time) : 0).weight;
    EXPECT_NEAR(weights / kStretch, 1, 0.05) << stretch;
  }
}

// Keeps everything, with a weight that shows the number which the group was given.
struct ShowsNumber {
  static constexpr SamplerInfo kInfo{.name = "shows-number", .summary = ""};

  explicit ShowsNumber(const SamplerSetup& /*setup*/) {}
  static Verdict offer(const Reading& reading, Pane /*pane*/) { return {reading.group + 1.0}; }
  static void set_rate(double /*rate*/) {}
};

TEST(StreamSampler, AForgottenGroupMakesRoomForTheNext) {
  StreamSampler<char, ShowsNumber> sampler({});
  EXPECT_EQ(sampler.offer(0, 'a', 0).weight, 1);
  EXPECT_EQ(sampler.offer(0, 'b', 0).weight, 2);
  sampler.forget('a');
  sampler.forget('z');
  EXPECT_EQ(sampler.offer(0, 'b', 0).weight, 2);
  EXPECT_EQ(sampler.offer(0, 'c', 0).weight, 1);
  EXPECT_EQ(sampler.offer(0, 'a', 0).weight, 3);
}

}  // namespace
}  // namespace spillway
