// How often the busiest keys have come on each stream, in a table of fixed size. Old events fade.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway::multi_adaptive {

class FadingCounts {
 public:
  explicit FadingCounts(std::size_t bytes) : sets_(std::max<std::size_t>(bytes / sizeof(Set), 1)) {}

  [[nodiscard]] float count(std::uint64_t hash, std::size_t stream) const {
    const std::uint64_t place = mix(hash + stream);
    float count = 0;
    for (const Entry& entry : sets_[scale_to(place, sets_.size())])
      count += entry.tag == tag_of(place) ? entry.count : 0;
    return count * unit_;
  }

  // A new key takes the place of the least of a few.
  void add(std::uint64_t hash, std::size_t stream) {
    const std::uint64_t place = mix(hash + stream);
    Set& set = sets_[scale_to(place, sets_.size())];
    auto* entry = std::ranges::find(set, tag_of(place), &Entry::tag);
    if (entry == set.end()) *(entry = std::ranges::min_element(set, {}, &Entry::count)) = {tag_of(place), 0};
    entry->count += 1 / unit_;
  }

  // By a factor from a half to one. Rather than shrink every count, it makes new events count for more.
  void fade(float factor) {
    constexpr float kLeastUnit = 0x1p-32F;
    unit_ *= factor;
    if (unit_ > kLeastUnit) return;
    for (Set& set : sets_) {
      for (Entry& entry : set) entry.count = entry.count < 1 ? 0 : entry.count * unit_;
    }
    unit_ = 1;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(sets_); }
  void serialize(StateArchive& archive) { archive(sets_, unit_); }

 private:
  struct Entry {
    std::uint32_t tag = 0;
    float count = 0;
  };
  using Set = std::array<Entry, 4>;

  static std::uint32_t tag_of(std::uint64_t place) { return static_cast<std::uint32_t>(place); }

  std::vector<Set> sets_;
  float unit_ = 1;
};

}  // namespace spillway::multi_adaptive
