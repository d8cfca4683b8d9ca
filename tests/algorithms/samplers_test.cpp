#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <string>
#include <tuple>
#include <vector>

#include <gmock/gmock.h>

#include <spillway/algorithms/aggregate/max_dq_compensate.hpp>
#include <spillway/algorithms/aggregate/max_dq_paper.hpp>
#include <spillway/baselines/aggregate/babcock.hpp>
#include <spillway/baselines/aggregate/drop_plan.hpp>
#include <spillway/harness/policies/built_in.hpp>

namespace spillway {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;
using Curve = std::function<double(double tuple, Random&)>;

constexpr std::uint32_t kLong = 100'000;
constexpr std::array kFunctions{Function::Avg, Function::Sum, Function::Count, Function::Min, Function::Max};

double normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.unit()));
  return radius * std::cos(2 * std::numbers::pi * random.unit());
}

double flat(double /*tuple*/, Random& /*random*/) { return 7; }
double noise(double /*tuple*/, Random& random) { return 50 + 10 * normal(random); }
double skewed(double /*tuple*/, Random& random) { return std::exp(1.5 * normal(random)); }
double tied(double /*tuple*/, Random& random) { return random.unit() < 0.8 ? 1 : 2; }
double rising(double tuple, Random& /*random*/) { return tuple; }
double falling(double tuple, Random& /*random*/) { return kLong - tuple; }
double stepping(double tuple, Random& random) {
  return 10 * std::fmod(std::floor(tuple / 9000), 3) + random.unit();
}
double smooth(double tuple, Random& random) { return 50 + 10 * std::sin(tuple / 37) + 0.1 * normal(random); }

// One tuple to each unit of time. The groups take turns.
class ReadingSeries {
 public:
  ReadingSeries(std::uint32_t size, std::uint32_t groups, const Curve& value, const Curve& accuracy = flat)
      : qualities(size) {
    Random random(size + groups);
    for (std::uint32_t at = 0; at < size; ++at) {
      qualities[at].accuracy = accuracy(at, random);
      readings.push_back({at, value(at, random), at % groups, at % groups, &qualities[at]});
    }
  }
  ReadingSeries(const ReadingSeries&) = delete;
  ReadingSeries& operator=(const ReadingSeries&) = delete;

  std::vector<Quality> qualities;
  std::vector<Reading> readings;
};

const SamplerEntry& named(std::string_view name) {
  const auto found = std::ranges::find(samplers(), name, [](const auto& entry) { return entry.info.name; });
  if (found == samplers().end()) throw std::invalid_argument("no such sampler");
  return *found;
}

AggregateLog run(const SamplerEntry& sampler, const ReadingSeries& stream, const SamplerSetup& setup,
                 std::size_t batch = kLong) {
  AggregateLog log{.wants_kept = true};
  const auto aggregate = sampler.make(setup);
  const std::span<const Reading> all(stream.readings);
  for (std::size_t at = 0; at < all.size(); at += batch)
    aggregate->push(all.subspan(at, std::min(batch, all.size() - at)), log);
  aggregate->finish(log);
  EXPECT_EQ(aggregate->counts().offered, all.size());
  EXPECT_EQ(aggregate->counts().kept, log.kept.size());
  return log;
}

double share_of(const AggregateLog& log, const ReadingSeries& stream) {
  return static_cast<double>(log.kept.size()) / static_cast<double>(stream.readings.size());
}

using Exact = std::map<std::pair<Time, std::uint32_t>, double>;

// Requires times from zero.
Exact exact_of(const ReadingSeries& stream, const SamplerSetup& setup) {
  const Time every = setup.windows.every();
  std::map<std::pair<Time, std::uint32_t>, std::vector<double>> windows;
  for (const Reading& reading : stream.readings) {
    for (Time start = reading.time / every * every; start + setup.windows.over() > reading.time;
         start -= every)
      windows[{start, reading.group}].push_back(reading.value);
  }
  Exact exact;
  for (const auto& [key, values] : windows) {
    double sum = 0;
    for (const double value : values) sum += value;
    const auto count = static_cast<double>(values.size());
    exact[key] = std::array{sum / count, sum, count, std::ranges::min(values), std::ranges::max(values)}.at(
        static_cast<std::size_t>(setup.function));
  }
  return exact;
}

void expect_exact(const AggregateLog& log, const Exact& exact) {
  for (const Answer& answer : log.answers) {
    const double expected = exact.at({answer.window, answer.group});
    ASSERT_NEAR(answer.value, expected, 1e-9 * (1 + std::abs(expected))) << answer.window;
    ASSERT_EQ(answer.margin.value_or(0), 0);
  }
}

bool is_sound(const Answer& answer) {
  const double margin = answer.margin.value_or(0);
  return answer.count > 0 && margin >= 0 &&
         std::isfinite(answer.value + answer.count + margin + answer.quality.correctness());
}

bool meets_the_rate(const SamplerEntry& sampler) {
  return sampler.info.name == "max-dq" || sampler.info.name == "balanced";
}

struct Shape {
  const char* name;
  std::uint32_t groups;
  Curve value;
  Curve accuracy;
  Windows windows;
  Function function = Function::Avg;
};

std::vector<Shape> shapes() {
  const Windows usual(240);
  const auto awaking = [](double tuple, Random& random) { return tuple < 30'000 ? 0 : 1e6 * normal(random); };
  const auto calming = [](double tuple, Random& random) { return (tuple < 500 ? 1e9 : 1) * normal(random); };
  return {{"ConstantQuality", 3, noise, flat, usual},
          {"SkewedQuality", 3, skewed, skewed, usual},
          {"TiedQuality", 3, tied, tied, usual},
          {"RisingQuality", 3, smooth, rising, usual},
          {"FallingQuality", 3, rising, falling, usual},
          {"SteppingQuality", 3, stepping, stepping, usual},
          {"ZeroVariance", 3, flat, flat, usual},
          {"LateVariance", 3, awaking, tied, usual},
          {"EarlyVariance", 3, calming, tied, usual},
          {"OneTupleGroups", kLong, noise, skewed, usual},
          {"OneTupleWindows", 5, noise, skewed, Windows(5)},
          {"ThreeTupleWindows", 5, skewed, skewed, Windows(15)},
          {"ManyGroups", 5000, skewed, tied, Windows(25'000)},
          {"OneHugeWindow", 1, skewed, skewed, Windows()},
          {"Sliding", 3, noise, skewed, Windows(100, 450)},
          {"Sums", 3, skewed, skewed, usual, Function::Sum},
          {"Maxima", 3, skewed, skewed, usual, Function::Max}};
}

class EverySamplerOn : public ::testing::TestWithParam<Shape> {};

TEST_P(EverySamplerOn, KeepsItsShareAndGivesFiniteAnswers) {
  const Shape& shape = GetParam();
  const ReadingSeries stream(kLong, shape.groups, shape.value, shape.accuracy);
  for (const SamplerEntry& sampler : samplers()) {
    for (const double rate : {0.01, 0.1, 0.5, 0.95}) {
      SCOPED_TRACE(::testing::Message() << sampler.info.name << " at " << rate);
      const AggregateLog log =
          run(sampler, stream, {.rate = rate, .function = shape.function, .windows = shape.windows});
      EXPECT_LE(share_of(log, stream), sampler.info.name == "max-dq-paper" ? 1 : rate + 0.01);
      EXPECT_GE(share_of(log, stream), meets_the_rate(sampler) ? rate - 0.01 : 0);
      EXPECT_TRUE(std::ranges::all_of(log.answers, is_sound));
      EXPECT_TRUE(std::ranges::is_sorted(log.answers, {}, &Answer::window));
      EXPECT_TRUE(std::ranges::all_of(log.kept, [](const auto& kept) { return kept.weight >= 1; }));
    }
  }
}

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name.
void PrintTo(const Shape& shape, std::ostream* out) { *out << shape.name; }

INSTANTIATE_TEST_SUITE_P(, EverySamplerOn, ::testing::ValuesIn(shapes()),
                         ::testing::PrintToStringParamName());

TEST(EverySampler, IsExactAtRateOne) {
  const ReadingSeries stream(2000, 3, skewed, skewed);
  for (const Function function : kFunctions) {
    for (const Windows& windows : {Windows(50), Windows(20, 70)}) {
      const SamplerSetup setup{.function = function, .windows = windows};
      const Exact exact = exact_of(stream, setup);
      for (const SamplerEntry& sampler : samplers()) {
        SCOPED_TRACE(sampler.info.name);
        const AggregateLog log = run(sampler, stream, setup);
        EXPECT_EQ(share_of(log, stream), 1);
        EXPECT_EQ(log.answers.size(), exact.size());
        expect_exact(log, exact);
      }
    }
  }
}

TEST(EverySampler, AnswersNothingOfNothing) {
  for (const SamplerEntry& sampler : samplers())
    EXPECT_TRUE(run(sampler, ReadingSeries(0, 1, flat), {.rate = 0.5}).answers.empty()) << sampler.info.name;
}

TEST(EverySampler, RepeatsItselfWhateverTheBatchSize) {
  const ReadingSeries stream(5000, 4, skewed, tied);
  const SamplerSetup setup{.rate = 0.3, .seed = 9, .windows = Windows(40, 100)};
  const auto fields = [](const Answer& a) {
    return std::tuple(a.window, a.group, a.kept, a.value, a.margin);
  };
  for (const SamplerEntry& sampler : samplers()) {
    const AggregateLog whole = run(sampler, stream, setup);
    for (const std::size_t batch : {1U, 7U, 1024U}) {
      EXPECT_TRUE(
          std::ranges::equal(run(sampler, stream, setup, batch).answers, whole.answers, {}, fields, fields))
          << sampler.info.name;
    }
  }
}

TEST(EverySampler, FollowsARateThatChanges) {
  const ReadingSeries stream(kLong, 3, noise, skewed);
  for (const SamplerEntry& sampler : samplers()) {
    const auto aggregate = sampler.make({.rate = 0.9, .windows = Windows(240)});
    std::vector<Reading> lap = stream.readings;
    for (const double rate : {0.9, 0.05, 0.5, 1.0, 0.3}) {
      SCOPED_TRACE(::testing::Message() << sampler.info.name << " at " << rate);
      AggregateLog log{.wants_kept = true};
      aggregate->set_rate(rate);
      aggregate->push(lap, log);
      for (Reading& reading : lap) reading.time += kLong;
      EXPECT_LE(share_of(log, stream), sampler.info.name == "max-dq-paper" ? 1 : rate + 0.01);
      EXPECT_GE(share_of(log, stream), meets_the_rate(sampler) || rate == 1 ? rate - 0.01 : 0);
      EXPECT_TRUE(std::ranges::all_of(log.answers, is_sound));
    }
  }
}

// No reading may be counted twice or lost when the rate moves to 1 and away from it.
TEST(EverySampler, IsExactAgainOnceTheRateIsOne) {
  const ReadingSeries stream(3000, 3, noise, skewed);
  const SamplerSetup setup{.rate = 0.2, .windows = Windows(100)};
  for (const SamplerEntry& sampler : samplers()) {
    SCOPED_TRACE(sampler.info.name);
    const auto aggregate = sampler.make(setup);
    AggregateLog log;
    aggregate->push(std::span(stream.readings).first(1000), log);
    aggregate->set_rate(1);
    aggregate->push(std::span(stream.readings).subspan(1000), log);
    aggregate->finish(log);
    std::erase_if(log.answers, [](const Answer& answer) { return answer.window < 1000; });
    EXPECT_EQ(log.answers.size(), 60U);
    expect_exact(log, exact_of(stream, setup));
  }
}

struct Score {
  double error = 0;
  double bias = 0;
  double coverage = 0;  // of the answers that rest on five tuples or more
  double width = 0;
};

Score score_of(std::string_view name, const ReadingSeries& stream, SamplerSetup setup, std::uint64_t seeds) {
  const Exact exact = exact_of(stream, setup);
  Moments squares;
  Moments errors;
  Moments covered;
  Moments widths;
  for (setup.seed = 1; setup.seed <= seeds; ++setup.seed) {
    for (const Answer& answer : run(named(name), stream, setup).answers) {
      const double error = answer.value - exact.at({answer.window, answer.group});
      squares.add(error * error);
      errors.add(error);
      if (answer.kept < 5) continue;
      covered.add(std::abs(error) <= answer.margin.value_or(0) + 1e-9 ? 1 : 0);
      widths.add(2 * answer.margin.value_or(0));
    }
  }
  return {std::sqrt(squares.mean()), errors.mean(), covered.mean(), widths.mean()};
}

class Unbiased : public ::testing::TestWithParam<std::string> {};

TEST_P(Unbiased, KeepsEachTupleAsOftenAsItsWeightSays) {
  constexpr int kSeeds = 1000;
  const ReadingSeries stream(
      600, 3, [](double tuple, Random& random) { return 5 + (1 + 3 * std::fmod(tuple, 3)) * normal(random); },
      skewed);
  std::vector<double> times(stream.readings.size());
  std::vector<double> weights(stream.readings.size());
  for (std::uint64_t seed = 1; seed <= kSeeds; ++seed) {
    for (const auto [at, weight] :
         run(named(GetParam()), stream, {.rate = 0.3, .seed = seed, .windows = Windows(150)}).kept) {
      ASSERT_TRUE(++times[at] == 1 || weights[at] == weight) << "the draws changed a probability";
      weights[at] = weight;
    }
  }
  for (std::size_t at = 0; at < times.size(); ++at) {
    ASSERT_GT(times[at], 0) << at;
    const double chance = 1 / weights[at];
    EXPECT_NEAR(times[at] / kSeeds, chance, 4.5 * std::sqrt(chance * (1 - chance) / kSeeds)) << at;
  }
}

TEST_P(Unbiased, HasNoBiasAndIntervalsThatCover) {
  for (const Curve& curve : {Curve(noise), Curve(smooth)}) {
    const ReadingSeries stream(6060, 2, curve, noise);
    for (const Function function : {Function::Avg, Function::Sum, Function::Count}) {
      for (const Windows& windows : {Windows(202), Windows(101, 303)}) {
        SCOPED_TRACE(::testing::Message()
                     << "function " << static_cast<int>(function) << " over " << windows.over());
        const Score score =
            score_of(GetParam(), stream, {.rate = 0.3, .function = function, .windows = windows}, 30);
        // With some 1,800 independent answers, this is four standard errors.
        EXPECT_LE(std::abs(score.bias), 0.1 * score.error);
        EXPECT_GE(score.coverage, 0.93);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Unbiased,
                         ::testing::Values("uniform", "systematic", "stratified", "babcock", "max-dq-paper",
                                           "balanced"));

TEST(Balanced, IsNeverMuchWorseThanUniformOnNoise) {
  for (const Curve& curve : {Curve(noise), Curve(skewed)}) {
    const ReadingSeries stream(24'000, 2, curve);
    for (const Time size : {3, 8, 24, 200}) {
      for (const double rate : {0.1, 0.25, 0.5}) {
        const SamplerSetup setup{.rate = rate, .windows = Windows(2 * size)};
        // Where few tuples stay, the error of a heavy tail takes many draws to settle.
        const auto seeds = static_cast<std::uint64_t>(4 + 20 / (rate * static_cast<double>(size)));
        // With about one tuple to a window the two draw alike, and only chance parts them.
        EXPECT_LE(score_of("balanced", stream, setup, seeds).error,
                  (rate * static_cast<double>(size) < 1.5 ? 1.12 : 1.05) *
                      score_of("uniform", stream, setup, seeds).error)
            << size << " tuples at " << rate << ", from " << stream.readings[0].value;
      }
    }
  }
}

TEST(Balanced, HasNarrowIntervalsThatCover) {
  const auto wandering = [level = 0.0](double, Random& random) mutable { return level += normal(random); };
  for (const Curve& curve : {Curve(noise), Curve(skewed), Curve(smooth), Curve(wandering)}) {
    const ReadingSeries stream(24'000, 1, curve);
    for (const Time size : {24, 200, 233, 1001}) {
      for (const double rate : {0.25, 0.5, 0.7, 0.9, 0.95}) {
        SCOPED_TRACE(::testing::Message()
                     << size << " tuples at " << rate << ", from " << stream.readings[0].value);
        const SamplerSetup setup{.rate = rate, .windows = Windows(size)};
        const Score balanced = score_of("balanced", stream, setup, size > 1000 ? 24 : 6);
        EXPECT_GE(balanced.coverage, 0.93);
        EXPECT_LT(balanced.width, score_of("uniform", stream, setup, 6).width);
      }
    }
  }
}

TEST(Balanced, ErrsFarLessThanUniformOnSmoothAndOnSkewedValues) {
  for (const auto& [curve, size] : {std::pair(Curve(smooth), 48), std::pair(Curve(skewed), 400)}) {
    const ReadingSeries stream(24'000, 1, curve);
    const SamplerSetup setup{.rate = 0.25, .windows = Windows(size)};
    EXPECT_LE(score_of("balanced", stream, setup, 5).error,
              0.4 * score_of("uniform", stream, setup, 5).error);
  }
}

TEST(Balanced, IsNeverBehindEvenSpacing) {
  const auto wandering = [level = 0.0](double, Random& random) mutable { return level += normal(random); };
  const auto cycling = [](double tuple, Random& random) { return std::fmod(tuple, 20) + normal(random); };
  for (const Curve& curve : {Curve(noise), Curve(skewed), Curve(smooth), Curve(wandering), Curve(cycling)}) {
    const ReadingSeries stream(24'000, 1, curve);
    for (const Time size : {24, 144}) {
      for (const double rate : {0.1, 0.25}) {
        const SamplerSetup setup{.rate = rate, .windows = Windows(size)};
        EXPECT_LE(score_of("balanced", stream, setup, 8).error,
                  1.08 * score_of("systematic", stream, setup, 8).error)
            << size << " tuples at " << rate << ", from " << stream.readings[0].value;
      }
    }
  }
}

// Its tuples have two columns, of which one is often empty, and weights from an earlier stage.
TEST(Balanced, KeepsEachRowOfSeveralColumnsAsOftenAsItsWeightSays) {
  constexpr int kSeeds = 1000;
  ReadingSeries stream(500, 2, skewed);
  std::vector<std::array<double, 3>> cells(stream.readings.size());
  Random random(3);
  for (std::size_t at = 0; at < cells.size(); ++at) {
    cells[at] = {1 + 3 * random.unit(), stream.readings[at].value, at % 3 == 0 ? NAN : normal(random)};
    stream.readings[at].cells = cells[at].data();
  }
  std::vector<double> times(cells.size());
  std::vector<double> chances(cells.size());
  for (std::uint64_t seed = 1; seed <= kSeeds; ++seed) {
    const SamplerSetup setup{.rate = 0.3,
                             .seed = seed,
                             .windows = Windows(100),
                             .statistics = {{Function::Sum}, {.column = 1, .percentile = 0.9}}};
    for (const auto [at, weight] : run(named("balanced"), stream, setup).kept) {
      ++times[at];
      chances[at] = std::min(cells[at][0] / weight, 1.0);
    }
  }
  for (std::size_t at = 0; at < cells.size(); ++at) {
    ASSERT_GT(times[at], 0) << at;
    EXPECT_NEAR(times[at] / kSeeds, chances[at],
                4.5 * std::sqrt(chances[at] * (1 - chances[at]) / kSeeds) + 1e-9)
        << at;
  }
}

TEST(Systematic, KeepsEveryFourthTupleOfAGroup) {
  const AggregateLog log = run(named("systematic"), ReadingSeries(400, 2, noise), {.rate = 0.25});
  ASSERT_EQ(log.kept.size(), 100U);
  for (std::size_t at = 2; at < log.kept.size(); ++at)
    EXPECT_EQ(log.kept[at].reading, log.kept[at - 2].reading + 8);
}

// The share that each of two groups of one size keeps.
std::vector<double> rates_of_two(std::string_view name, const ReadingSeries& stream, Function function) {
  std::vector<double> rates(2);
  for (const auto& kept :
       run(named(name), stream, {.rate = 0.2, .function = function, .windows = Windows(1000)}).kept)
    rates[kept.reading % 2] += 2.0 / kLong;
  return rates;
}

TEST(Stratified, GivesRatesInProportionToSpread) {
  const ReadingSeries stream(kLong, 2, [](double tuple, Random& random) {
    return std::fmod(tuple, 2) == 0 ? std::sqrt(8) + normal(random) : 3 * normal(random);
  });
  EXPECT_THAT(rates_of_two("stratified", stream, Function::Avg), Pointwise(DoubleNear(0.01), {0.1, 0.3}));
  // Both have a root mean square of 3.
  EXPECT_THAT(rates_of_two("stratified", stream, Function::Sum), Pointwise(DoubleNear(0.01), {0.2, 0.2}));
}

TEST(Babcock, ScoresAsHoeffdingSays) {
  // sqrt((9 + 16) ln 40 / (2 × 100 × 16)), and sqrt(ln 40 / 200).
  EXPECT_NEAR(BabcockScore::of({4, 9, 100}, Function::Sum), 0.169763, 1e-6);
  EXPECT_NEAR(BabcockScore::of({4, 9, 100}, Function::Count), 0.135810, 1e-6);
  EXPECT_TRUE(std::isfinite(BabcockScore::of({0, 9, 100}, Function::Avg)));
  EXPECT_TRUE(std::isfinite(BabcockScore::of({0, 0, 100}, Function::Avg)));
}

TEST(Babcock, GivesRatesInProportionToTheScores) {
  // The second group's (variance + mean²) / mean² is 4.
  const ReadingSeries stream(kLong, 2, [](double tuple, Random& random) {
    return std::fmod(tuple, 2) == 0 ? 5 : 1 + std::sqrt(3) * normal(random);
  });
  EXPECT_THAT(rates_of_two("babcock", stream, Function::Sum),
              Pointwise(DoubleNear(0.01), {0.4 / 3, 0.8 / 3}));
}

TEST(Babcock, IsUniformWithOneGroup) {
  const ReadingSeries stream(5000, 1, skewed);
  const SamplerSetup setup{.rate = 0.3, .windows = Windows(100)};
  const auto fields = [](const auto& kept) { return std::pair(kept.reading, kept.weight); };
  EXPECT_TRUE(std::ranges::equal(run(named("babcock"), stream, setup).kept,
                                 run(named("uniform"), stream, setup).kept, {}, fields, fields));
}

TEST(DropPlan, RunsASharedFilterAtTheLargestRateBelowIt) {
  const std::vector<PlanNode> nodes{{{}, 100, {}}, {0, 100, 1}, {0, 200, 3}};
  // The work is 100 × 3f + 100 × f + 200 × 3f, out of 400.
  EXPECT_THAT(plan_drops(nodes, 0.5, DropPlace::AtSplits), Pointwise(DoubleNear(1e-6), {0.6, 0.2, 0.6}));
  EXPECT_THAT(plan_drops(nodes, 0.9, DropPlace::AtSplits), Pointwise(DoubleNear(1e-6), {1.0, 0.6, 1.0}));
  EXPECT_THAT(plan_drops(nodes, 1, DropPlace::AtSplits), Pointwise(DoubleNear(0), {1.0, 1.0, 1.0}));
  // The filter takes its 100, and leaves 100 for 700f.
  EXPECT_THAT(plan_drops(nodes, 0.5, DropPlace::AtQueries),
              Pointwise(DoubleNear(1e-6), {1.0, 1.0 / 7, 3.0 / 7}));
}

TEST(MaxDqPaper, MissesTheRateOnThreeNormalDimensions) {
  ReadingSeries stream(kLong, 1, noise);
  Random random(5);
  for (Quality& quality : stream.qualities)
    quality = {10 + normal(random), 50 + 5 * normal(random), 0.5 + normal(random) / 20};
  EXPECT_NEAR(share_of(run(named("max-dq-paper"), stream, {.rate = 0.1}), stream), 0.38, 0.01);
  EXPECT_NEAR(share_of(run(named("max-dq-paper"), stream, {.rate = 0.9}), stream), 0.62, 0.01);
  for (const double theta : {-3.0, 0.2, 1.0})
    EXPECT_NEAR(MaxDqPaper::probability(theta, 0.2), 0.5 + 0.5 * std::tanh(0.2 - theta), 1e-12);
}

TEST(MaxDq, GainsNearlyAllThatHindsightWould) {
  const ReadingSeries stream(kLong, 3, noise, noise);
  Moments kept;
  for (const auto& tuple : run(named("max-dq"), stream, {.rate = 0.5}).kept)
    kept.add(stream.qualities[tuple.reading].accuracy);
  // The better half of a normal distribution lies sqrt(2 / pi) deviations below its mean.
  EXPECT_GE((50 - kept.mean()) / 10, 0.95 * std::sqrt(2 / std::numbers::pi));
}

struct Measured {
  double value;
  Quality quality;
};

// A(S) + E(S, N) of Algorithm 1.
double claimed_error(const std::vector<Measured>& sample, double seen) {
  const auto size = static_cast<double>(sample.size());
  double mean = 0;
  double accuracy = 0;
  double confidence = 0;
  for (const auto& [value, quality] : sample) {
    mean += value / size;
    accuracy += quality.accuracy / size;
    confidence += quality.confidence * quality.confidence / size;
  }
  double variance = 0;
  for (const Measured& tuple : sample) variance += std::pow(tuple.value - mean, 2) / (size - 1);
  return accuracy + std::sqrt(confidence) +
         1.959963984540054 * std::sqrt(variance / size * (1 - size / seen));
}

TEST(MaxDqCompensate, SuggestsWhatAlgorithmOneSays) {
  Random random(3);
  for (int round = 0; round < 100; ++round) {
    CompensatingSample sample;
    std::vector<Measured> kept;
    for (int seen = 1; seen <= 40; ++seen) {
      const Measured next{noise(0, random), {5 * random.unit(), 5 * random.unit()}};
      std::vector<Measured> with = kept;
      with.push_back(next);
      ASSERT_EQ(sample.suggests_keeping(next.value, next.quality),
                kept.size() < 2 || claimed_error(with, seen) < claimed_error(kept, seen));
      if (random.unit() < 0.5) {
        sample.drop();
      } else {
        sample.keep(next.value, next.quality);
        kept = with;
      }
    }
  }
  EXPECT_NEAR(MaxDqCompensate::control_band(), 0.181198, 1e-6);
}

TEST(Historians, RebuildStepsAndLinesFromTheirCorners) {
  const ReadingSeries steps(3000, 1,
                            [](double tuple, Random&) { return 10 * std::fmod(std::floor(tuple / 70), 3); });
  const ReadingSeries lines(3000, 1,
                            [](double tuple, Random&) { return std::abs(std::fmod(tuple, 140) - 70); });
  for (const Function function : kFunctions) {
    const SamplerSetup setup{.rate = 0.2, .function = function, .windows = Windows(25, 60)};
    for (const auto& [name, stream] : {std::pair("deadband", &steps), std::pair("swinging-door", &lines)}) {
      SCOPED_TRACE(name);
      const AggregateLog log = run(named(name), *stream, setup);
      const Exact exact = exact_of(*stream, setup);
      // The first reading, 42 corners and the last reading.
      EXPECT_EQ(log.kept.size(), 44U);
      EXPECT_EQ(log.answers.size(), exact.size());
      expect_exact(log, exact);
      EXPECT_TRUE(
          std::ranges::none_of(log.answers, [](const Answer& answer) { return answer.margin.has_value(); }));
    }
  }
}

TEST(Historians, SpendTheirShareOnNoiseAndCountEveryReading) {
  const ReadingSeries stream(kLong, 3, noise);
  for (const std::string_view name : {"deadband", "swinging-door"}) {
    const AggregateLog log =
        run(named(name), stream, {.rate = 0.2, .function = Function::Count, .windows = Windows(300)});
    EXPECT_NEAR(share_of(log, stream), 0.2, 0.01) << name;
    double count = 0;
    for (const Answer& answer : log.answers) count += answer.value;
    EXPECT_EQ(count, kLong) << name;
  }
}

TEST(WindowDrop, GivesOnlyExactAnswers) {
  ReadingSeries stream(20'000, 3, skewed);
  Random random(4);
  for (Reading& reading : stream.readings)
    reading.group = reading.source = static_cast<std::uint32_t>(random.below(3));
  for (const Windows& windows : {Windows(60), Windows(20, 60), Windows(20, 50)}) {
    for (const double rate : {0.1, 0.5, 0.9}) {
      SCOPED_TRACE(::testing::Message() << windows.every() << " over " << windows.over() << " at " << rate);
      const SamplerSetup setup{.rate = rate, .function = Function::Sum, .windows = windows};
      const AggregateLog log = run(named("window-drop"), stream, setup);
      const Exact exact = exact_of(stream, setup);
      expect_exact(log, exact);
      EXPECT_NEAR(share_of(log, stream), rate, 0.03);
      EXPECT_GE(static_cast<double>(log.answers.size()), 0.4 * rate * static_cast<double>(exact.size()));
    }
  }
}

}  // namespace
}  // namespace spillway
