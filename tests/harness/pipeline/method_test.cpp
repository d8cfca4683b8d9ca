#include <array>
#include <cmath>
#include <string>

#include <gmock/gmock.h>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/pipeline/method.hpp>

namespace spillway {
namespace {

// Cases that only pretend to take time.
class Method : public testing::Test {
 protected:
  BenchmarkCase bench_case(char name, std::int64_t ns_per_event, std::uint64_t most_laps = 1'000'000'000) {
    return {10, most_laps, [=, this](std::span<const Phase> phases) {
              EXPECT_LE(phases.front().events + phases.back().events, most_laps * 10);
              order += name;
              const std::int64_t ns = static_cast<std::int64_t>(phases.back().events) * ns_per_event;
              return PhaseMeasures{.events = phases.back().events, .elapsed_ns = ns, .busy_ns = ns / 2};
            }};
  }

  Timing time_one(const BenchmarkCase& one, const BenchMethod& method) {
    return time_all({&one, 1}, method).front();
  }

  std::vector<Timing> time_all(std::span<const BenchmarkCase> cases, const BenchMethod& method) {
    std::vector<Timing> timings;
    time_cases(
        cases, method, [&](double /*seconds*/) { return stalls; }, context,
        [&](std::size_t /*bench_case*/, const Timing& timing) {
          order += '!';
          timings.push_back(timing);
        });
    return timings;
  }

  // Repetitions last about 10 ms, and as much longer as `factor` says.
  template <class Factor>
  static BenchmarkCase noisy_case(double ns_per_event, Factor factor) {
    return {10'000, 1, [=](std::span<const Phase> phases) mutable {
              PhaseMeasures measures{.events = phases.back().events,
                                     .elapsed_ns = std::llround(10'000 * ns_per_event * factor())};
              for (std::uint64_t latency = 1; latency <= 1000; ++latency)
                measures.latency_ns.record(100 * latency);
              return measures;
            }};
  }

  Stalls stalls{};
  std::string order;
  Context context;
};

TEST_F(Method, InterleavesRepetitionsAndLoopsEachCaseForTheSameTime) {
  const auto timings =
      time_all(std::array{bench_case('a', 100), bench_case('b', 1000)}, {.repetitions = 3, .seconds = 1});
  EXPECT_THAT(order, testing::MatchesRegex("a+b+abab"
                                           "ababa!b!"));
  EXPECT_NEAR(static_cast<double>(timings[0].throughput.laps), 1e6, 1);
  EXPECT_NEAR(static_cast<double>(timings[1].throughput.laps), 1e5, 1);
  EXPECT_DOUBLE_EQ(timings[0].throughput.median, 1e7);
  EXPECT_DOUBLE_EQ(timings[0].throughput.ns_per_event, 50);
  EXPECT_DOUBLE_EQ(timings[0].latency.rate, 5e6);
}

TEST_F(Method, ReportsTheMedianAndTheRange) {
  const std::array<std::int64_t, 9> seconds{1, 10, 1, 5, 2,
                                            1, 1,  1, 1};  // a trial, four for speed, four for latency
  std::size_t run = 0;
  const BenchmarkCase uneven{100, 1, [&](std::span<const Phase> /*phases*/) {
                               return PhaseMeasures{.events = 100,
                                                    .elapsed_ns = seconds.at(run++) * 1'000'000'000};
                             }};
  const Throughput peak = time_one(uneven, {.repetitions = 4}).throughput;
  EXPECT_THAT(peak.repetitions, testing::ElementsAre(10, 100, 20, 50));
  EXPECT_DOUBLE_EQ(peak.median, 35);
  EXPECT_DOUBLE_EQ(peak.spread, 90.0 / 35);
}

TEST_F(Method, BoundsTheLatencyRunAtAnyRate) {
  EXPECT_EQ(time_one(bench_case('a', 1000), {.seconds = 1, .rate = 1e-6}).latency.events, 5);
  EXPECT_LE(time_one(bench_case('a', 1000), {.seconds = 1, .rate = 1e12}).latency.events, 5'000'005);
}

TEST_F(Method, StaysWithinAStreamThatCannotLoop) {
  const Timing timing = time_one(bench_case('a', 100, 1), {});
  EXPECT_EQ(timing.throughput.laps, 1);
  EXPECT_EQ(timing.latency.events, 50);
}

// A slow drift that both feel, and a noise of each one's own.
TEST_F(Method, TheRelativeSpeedsIntervalCoversTheTruth) {
  Random random(1);
  double drift = 1;
  const auto factor = [&] {
    return (drift = std::pow(drift, 0.99) * std::exp(0.04 * (random.unit() - 0.5))) *
           std::exp(0.2 * (random.unit() - 0.5));
  };
  for (const std::size_t repetitions : {3U, 8U, 40U}) {
    int covered = 0;
    for (int trial = 0; trial < 200; ++trial) {
      const auto timings = time_all(std::array{noisy_case(1000, factor), noisy_case(2000, factor)},
                                    {.repetitions = repetitions, .seconds = 1e-3});
      ASSERT_EQ(timings[0].throughput.relative.value, 1);
      const auto [low, high] = timings[1].throughput.relative.ends.value_or(Estimate::Ends{});
      covered += low <= 0.5 && 0.5 <= high ? 1 : 0;
      ASSERT_LT(high - low, repetitions == 40 ? 0.15 : 0.7);
    }
    EXPECT_GE(covered, 185) << repetitions;
  }
  EXPECT_FALSE(time_one(noisy_case(1000, factor), {.repetitions = 1}).throughput.speed.ends);
}

TEST_F(Method, RepeatsUntilThePrecisionIsReachedOrTheTimeIsSpent) {
  Random random(1);
  const auto factor = [&] { return std::exp(0.2 * (random.unit() - 0.5)); };
  const std::array cases{noisy_case(1000, factor), noisy_case(1000, factor)};
  const Throughput reached = time_all(cases, {.precision = 0.05, .most_seconds_per_case = 50})[1].throughput;
  EXPECT_EQ(reached.is_precise, true);
  EXPECT_TRUE(reached.relative.is_within(0.05));
  EXPECT_THAT(reached.repetitions.size(), testing::AllOf(testing::Gt(40U), testing::Lt(2000U)));

  const Throughput spent = time_all(cases, {.precision = 0.01, .most_seconds_per_case = 0.5})[1].throughput;
  EXPECT_EQ(spent.is_precise, false);
  EXPECT_NEAR(static_cast<double>(spent.repetitions.size()), 50, 2);

  const Throughput few = time_all(cases, {.precision = 0.9, .most_seconds_per_case = 0.01})[1].throughput;
  EXPECT_TRUE(few.relative.is_within(0.9));
  EXPECT_EQ(few.is_precise, false) << "five rounds may agree by luck";
}

// One stall of 1 ms in 50 ms. At half load it delays 2 ms of events, by from 1 ms down to nothing.
TEST_F(Method, SaysWhichPercentilesTheMachinesStallsExplain) {
  const BenchmarkCase steady = noisy_case(1000, [] { return 1; });
  for (const PercentileError& error : time_one(steady, {}).errors) EXPECT_FALSE(error.is_machines);

  stalls = {50'000'000, {1'000'000}};
  const auto [p50, p99, p999, max] = time_one(steady, {}).errors;
  EXPECT_EQ(p50.noise_ns, 0);
  EXPECT_FALSE(p50.is_machines);
  EXPECT_NEAR(p99.noise_ns, 750'000, 1);
  EXPECT_TRUE(p99.is_machines);
  EXPECT_NEAR(max.noise_ns, 1'000'000, 1);
  EXPECT_GE(max.estimate.ends.value_or(Estimate::Ends{}).high, 1'000'000);
}

TEST(Stalls, DoNotAddUpOverThreadsThatNoEventPasses) {
  const Stalls two{.watched_ns = 100'000'000, .lengths_ns = {1'000'000, 1'000'000}, .threads = 2};
  const Stalls sixteen{
      .watched_ns = 100'000'000, .lengths_ns = std::vector<std::int64_t>(16, 1'000'000), .threads = 16};
  EXPECT_DOUBLE_EQ(sixteen.stalled_share(), 0.01);
  EXPECT_NEAR(two.latency_ns(0.99, 0.5), 750'000, 1);
  EXPECT_NEAR(sixteen.latency_ns(0.99, 0.5), 750'000, 1);
}

TEST_F(Method, ManyShortAbsencesDoNotExplainOneLongPause) {
  const auto pausing = [](std::int64_t descheduled_ns) {
    return BenchmarkCase{10'000, 1, [=](std::span<const Phase> phases) {
                           PhaseMeasures measures{.events = phases.back().events, .elapsed_ns = 10'000'000};
                           measures.latency_ns.record(4'000'000);
                           measures.threads.resize(2);
                           for (ThreadProfile& thread : measures.threads)
                             thread.descheduled_ns = descheduled_ns;
                           return measures;
                         }};
  };
  EXPECT_FALSE(time_one(pausing(400'000), {}).errors.back().is_machines);
  EXPECT_TRUE(time_one(pausing(3'000'000), {}).errors.back().is_machines);
}

}  // namespace
}  // namespace spillway
