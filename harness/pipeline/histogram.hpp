#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace spillway {

// Counts any 64-bit values in 128 buckets per power of two, so that a percentile is good to 1%.
class Histogram {
 public:
  void record(std::uint64_t value) {
    ++counts_[bucket_of(value)];
    max_ = std::max(max_, value);
  }
  void merge(const Histogram& from);

  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] std::uint64_t max() const { return max_; }
  // The value that this share of the samples does not exceed; never too low. Zero if there are none.
  [[nodiscard]] std::uint64_t quantile(double share) const;

 private:
  static constexpr unsigned kPrecisionBits = 7;
  static constexpr std::size_t kPerOctave = std::size_t{1} << kPrecisionBits;

  static std::size_t bucket_of(std::uint64_t value) {
    const auto dropped_bits = static_cast<unsigned>(std::bit_width(value | kPerOctave)) - kPrecisionBits - 1;
    return dropped_bits * kPerOctave + (value >> dropped_bits);
  }
  static std::uint64_t highest_in(std::size_t bucket);

  std::vector<std::uint64_t> counts_ = std::vector<std::uint64_t>((65 - kPrecisionBits) * kPerOctave);
  std::uint64_t max_ = 0;
};

}  // namespace spillway
