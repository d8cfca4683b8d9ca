#include <algorithm>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/harness/pipeline/histogram.hpp>

namespace spillway {
namespace {

TEST(Histogram, MergedQuantilesAreWithinOnePercentAboveTheSortedSamples) {
  constexpr std::size_t kSamples = 1 << 14;
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> samples(kSamples);
  Histogram all;
  Histogram odd;
  for (std::uint64_t& sample : samples) {
    const std::uint64_t shift = random() % 64;
    sample = random() >> shift;
    (sample % 2 == 1 ? odd : all).record(sample);
  }
  all.merge(odd);
  std::ranges::sort(samples);

  EXPECT_EQ(all.count(), kSamples);
  EXPECT_EQ(all.max(), samples.back());
  for (std::size_t rank = 16; rank <= kSamples; rank += 16) {
    const std::uint64_t truth = samples[rank - 1];
    const std::uint64_t estimate = all.quantile(static_cast<double>(rank) / kSamples);
    ASSERT_GE(estimate, truth);
    ASSERT_LE(estimate - truth, truth / 100);
  }
}

TEST(Histogram, RecordsFallingValuesAsIfOneByOne) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::uint64_t> values(random() % 200);
    const std::uint64_t least = random() % (std::uint64_t{1} << random() % 30);
    const std::uint64_t range = std::uint64_t{1} << random() % 24;
    Histogram singly;
    for (std::uint64_t& value : values) singly.record(value = least + random() % range);
    std::ranges::sort(values, std::greater{});
    Histogram together;
    together.record_falling(values.size(), [&](std::size_t at) { return values.at(at); });

    ASSERT_EQ(together.count(), values.size());
    ASSERT_EQ(together.max(), singly.max());
    for (std::size_t rank = 0; rank < values.size(); ++rank) {
      const double share = (static_cast<double>(rank) + 0.5) / static_cast<double>(values.size());
      ASSERT_EQ(together.quantile(share), singly.quantile(share));
    }
  }
}

TEST(Histogram, TakesNothingAndBothEndsOfTheRange) {
  Histogram histogram;
  EXPECT_EQ(histogram.quantile(0.5), 0);
  histogram.record(0);
  histogram.record(UINT64_MAX);
  EXPECT_EQ(histogram.quantile(0.5), 0);
  EXPECT_EQ(histogram.quantile(0.999), UINT64_MAX);
}

}  // namespace
}  // namespace spillway
