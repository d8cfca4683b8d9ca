#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spillway/core/support/flat_array.hpp>
#include <spillway/core/support/state_archive.hpp>
#include <spillway/harness/live/rows/text_pool.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/key_table.hpp>

namespace spillway {

// Numbers the keys that are in use, and gives a released key's number to a later one. Keys are compared by
// their whole text. A new key gets a default `Use`, in which the owner notes what still needs it.
template <class Use>
class LiveKeys {
 public:
  std::uint32_t intern(std::string_view text, std::uint64_t hash) {
    if (is_salted_) hash = salted_hash(text, salt_);
    std::size_t passed = 0;
    for (std::uint32_t key = bucket_of(hash); key != kNone; key = entries_[key].next, ++passed) {
      if (entries_[key].hash == hash && same_text(this->text(key), text)) return key;
    }
    const std::uint32_t key = add(text, hash);
    if (passed > kLongestByChance && !is_salted_) [[unlikely]]
      salt();
    return key;
  }

  void release(std::uint32_t key) {
    std::uint32_t* link = &bucket_of(entries_[key].hash);
    while (*link != key) link = &entries_[*link].next;
    *link = std::exchange(entries_[key].next, free_);
    free_ = key;
    --size_;
    texts_.erase(key);
  }

  // Releases each key for which `is_done(key, use)`.
  template <class IsDone>
  void release_if(IsDone is_done) {
    for (const std::uint32_t key : keys_in_use()) {
      if (is_done(key, entries_[key].use)) release(key);
    }
  }

  Use& use(std::uint32_t key) { return entries_[key].use; }
  // It lasts until the next call.
  [[nodiscard]] std::string_view text(std::uint32_t key) { return texts_.get(key, scratch_); }
  [[nodiscard]] std::size_t text_size(std::uint32_t key) const { return texts_.size(key); }
  // The most keys that were ever in use together.
  [[nodiscard]] std::size_t numbers() const { return entries_.size(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  void serialize(StateArchive& archive) {
    archive(buckets_, entries_, texts_, free_, size_, salt_, is_salted_);
  }

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;
  static constexpr std::size_t kLongestByChance = 32;
  static constexpr std::size_t kManyBuckets = std::size_t{1} << 17U;

  struct Entry {
    std::uint64_t hash = 0;
    std::uint32_t next = kNone;  // in its bucket, or among the free
    Use use{};
  };

  std::uint32_t& bucket_of(std::uint64_t hash) { return buckets_[hash & (buckets_.size() - 1)]; }

  std::uint32_t add(std::string_view text, std::uint64_t hash) {
    // Sparse buckets are quicker, but many must fit what a footprint allows for a key.
    if (4 * ++size_ > (buckets_.size() < kManyBuckets ? 2 : 3) * buckets_.size()) grow();
    if (free_ == kNone) {
      free_ = static_cast<std::uint32_t>(entries_.size());
      entries_.lengthen(entries_.size() + 1);
    }
    const std::uint32_t key = free_;
    Entry& entry = entries_[key];
    free_ = std::exchange(entry.next, std::exchange(bucket_of(hash), key));
    entry.hash = hash;
    entry.use = {};
    texts_.put(key, text);
    return key;
  }

  // In an order that does not depend on the salt.
  [[nodiscard]] std::vector<std::uint32_t> keys_in_use() const {
    std::vector<std::uint32_t> keys;
    for (const std::uint32_t first : buckets_) {
      for (std::uint32_t key = first; key != kNone; key = entries_[key].next) keys.push_back(key);
    }
    if (is_salted_) std::ranges::sort(keys);
    return keys;
  }

  // The keys were chosen to crowd a bucket, so from now on they go by a hash that cannot be known.
  [[gnu::noinline]] void salt() {
    const std::vector<std::uint32_t> keys = keys_in_use();
    std::ranges::fill(buckets_, kNone);
    for (const std::uint32_t key : keys) {
      entries_[key].hash = salted_hash(text(key), salt_);
      entries_[key].next = std::exchange(bucket_of(entries_[key].hash), key);
    }
    is_salted_ = true;
  }

  void grow() {
    const std::vector<std::uint32_t> old =
        std::exchange(buckets_, std::vector<std::uint32_t>(2 * buckets_.size(), kNone));
    for (std::uint32_t next : old) {
      while (next != kNone) {
        Entry& entry = entries_[next];
        next = std::exchange(entry.next, std::exchange(bucket_of(entry.hash), next));
      }
    }
  }

  std::vector<std::uint32_t> buckets_ = std::vector<std::uint32_t>(4096, kNone);
  FlatArray<Entry> entries_ = FlatArray<Entry>(0, Entry{});
  TextPool texts_;
  std::string scratch_;
  std::uint32_t free_ = kNone;
  std::size_t size_ = 0;
  Salt salt_;
  bool is_salted_ = false;
};

}  // namespace spillway
