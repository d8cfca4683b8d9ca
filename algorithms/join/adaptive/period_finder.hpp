// Looks for a timetable: one delay after which keys come again far more often than after the delays around
// it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <spillway/core/join/model.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway::adaptive {

class PeriodFinder {
 public:
  static constexpr std::size_t kBytes = std::size_t{24} << 10U;

  // Frees its memory until it is next used.
  void release() { sightings_ = std::vector<Sighting>(); }

  // A period, now and then.
  std::optional<Age> add(std::uint64_t hash, Side side, Time time) {
    if (rest_ > 0) {
      --rest_;
      return std::nullopt;
    }
    return watch(hash, side, time);
  }

  void serialize(StateArchive& archive) { archive(sightings_, watched_, rest_, rounds_); }

 private:
  static constexpr std::size_t kBins = 512;
  static constexpr std::size_t kMaxRepeats = 64;
  // Each round watches a quarter as many keys as the one before, and so sees four times as far.
  static constexpr unsigned kReaches = 4;

#pragma pack(push, 4)
  struct Sighting {
    Time time;
    std::uint32_t series;  // its key, and in the lowest bit its side
  };
#pragma pack(pop)
  static constexpr std::size_t kSightings = kBytes / sizeof(Sighting);

  [[gnu::noinline]] std::optional<Age> watch(std::uint64_t hash, Side side, Time time) {
    sightings_.reserve(kSightings);
    const unsigned thinning = 2 * (rounds_ % kReaches);
    if (((hash >> 8U) + rounds_) % (1U << thinning) == 0) {
      sightings_.push_back(
          {time, static_cast<std::uint32_t>(hash >> 16U << 1U) | static_cast<std::uint32_t>(side)});
    }
    if (sightings_.size() < kSightings && ++watched_ < kSightings << (thinning + 2)) return std::nullopt;
    const std::optional<Age> period = sightings_.empty() ? std::nullopt : find_period();
    sightings_.clear();
    watched_ = 0;
    if (++rounds_ % kReaches == 0) rest_ = kSightings * 64 * std::min(rounds_, 64U);
    return period;
  }

  template <class Visit>
  void for_each_delay(Side side, Age longest, Visit visit) const {
    for (std::size_t from = 0; from < sightings_.size(); ++from) {
      if (static_cast<Side>(sightings_[from].series & 1U) != side) continue;
      const std::size_t end = std::min(from + kMaxRepeats, sightings_.size());
      for (std::size_t to = from + 1; to < end && sightings_[to].series == sightings_[from].series; ++to) {
        const Age delay = elapsed(sightings_[from].time, sightings_[to].time);
        if (delay >= longest) break;
        visit(delay);
      }
    }
  }

  std::optional<Age> find_period() {
    const Age width = elapsed(sightings_.front().time, sightings_.back().time) / (2 * kBins) + 1;
    std::ranges::sort(sightings_, [](Sighting a, Sighting b) {
      return a.series != b.series ? a.series < b.series : a.time < b.time;
    });
    const std::optional<Age> left = period_of(Side::Left, width);
    return left ? left : period_of(Side::Right, width);
  }

  // One side's timetable must not drown in the other's noise.
  [[nodiscard]] std::optional<Age> period_of(Side side, Age width) const {
    std::array<float, kBins> counts{};
    for_each_delay(side, width * kBins, [&](Age delay) { ++counts[delay / width]; });

    constexpr std::size_t kAround = 8;
    std::optional<std::size_t> peak;
    float best = 0;
    for (std::size_t bin = kAround; bin + kAround < kBins; ++bin) {
      float around = 0;
      for (std::size_t away = 2; away <= kAround; ++away)
        around = std::max({around, counts[bin - away], counts[bin + away]});
      const float excess = counts[bin] - around;
      if (excess > best && excess > 6 * std::sqrt(around + 4)) {
        best = excess;
        peak = bin;
      }
    }
    if (!peak) return std::nullopt;
    return median_delay(side, *peak * width, width, counts[*peak]);
  }

  // Of the `count` delays from `low` on.
  [[nodiscard]] Age median_delay(Side side, Age low, Age width, float count) const {
    for (float before = 0; width > 1;) {
      const Age part = (width - 1) / kBins + 1;
      std::array<float, kBins> counts{};
      for_each_delay(side, low + width, [&](Age delay) {
        if (delay >= low) ++counts[(delay - low) / part];
      });
      std::size_t bin = 0;
      for (; bin + 1 < kBins && 2 * (before + counts[bin]) < count; ++bin) before += counts[bin];
      low += bin * part;
      width = part;
    }
    return low;
  }

  std::vector<Sighting> sightings_;
  std::size_t watched_ = 0;
  std::size_t rest_ = 0;
  unsigned rounds_ = 0;
};

}  // namespace spillway::adaptive
