#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/core/join/model.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/harness/live/rows/text_pool.hpp>

namespace spillway {

// Rows by their events' numbers, in as few bytes as can be, since there may be very many.
class OlderRows {
 public:
  struct Row {
    std::uint32_t number;  // in the pool
    std::uint32_t key;
    Side side;
  };

  void add(std::uint64_t event, std::string_view text, std::uint32_t key, Side side) {
    if (free_ == kNone) grow();
    const std::uint32_t number = std::exchange(free_, entries_[free_].next);
    entries_[number] = {2 * event + static_cast<std::uint64_t>(side), key,
                        std::exchange(bucket_of(event), number)};
    texts_.put(number, text);
  }

  [[nodiscard]] Row find(std::uint64_t event) {
    const std::uint32_t number = link_to(event);
    return {number, entries_[number].key, static_cast<Side>(entries_[number].event_and_side % 2)};
  }

  [[nodiscard]] const TextPool& texts() const { return texts_; }

  // Returns its key.
  std::uint32_t remove(std::uint64_t event) {
    std::uint32_t& link = link_to(event);
    const std::uint32_t number = link;
    link = std::exchange(entries_[number].next, std::exchange(free_, number));
    texts_.erase(number);
    return entries_[number].key;
  }

  void serialize(StateArchive& archive) { archive(entries_, buckets_, free_, texts_); }

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  struct Entry {
    std::uint64_t event_and_side = 0;
    std::uint32_t key = 0;
    std::uint32_t next = kNone;  // in its bucket, or among the free
  };

  // Neighbours share a cache line, and no stride crowds one bucket.
  std::uint32_t& bucket_of(std::uint64_t event) {
    return buckets_[(event ^ mix(event / 16)) & (buckets_.size() - 1)];
  }

  std::uint32_t& link_to(std::uint64_t event) {
    std::uint32_t* link = &bucket_of(event);
    while (entries_[*link].event_and_side / 2 != event) link = &entries_[*link].next;
    return *link;
  }

  [[gnu::noinline]] void grow() {
    free_ = static_cast<std::uint32_t>(entries_.size());
    // Not at a power of two, where the operator's own double, so that the bytes for each row stay level.
    if (const std::size_t buckets = buckets_.size(); 4 * entries_.size() == 3 * buckets) {
      buckets_ = std::vector<std::uint32_t>();  // first, so that the two are never there together
      buckets_.resize(2 * buckets, kNone);
      for (std::uint32_t number = 0; number < free_; ++number)
        entries_[number].next = std::exchange(bucket_of(entries_[number].event_and_side / 2), number);
    }
    entries_.lengthen(entries_.size() + 1, Entry{});
  }

  FlatArray<Entry> entries_ = FlatArray<Entry>(0, Entry{});
  std::vector<std::uint32_t> buckets_ = std::vector<std::uint32_t>(256, kNone);
  std::uint32_t free_ = kNone;
  TextPool texts_;
};

}  // namespace spillway
