#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include <spillway/core/join/join_event.hpp>
#include <spillway/core/join/stores/payloads.hpp>
#include <spillway/core/support/salt.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// How many tuples each side holds of each key, in an open table that never erases one key. Whether a key
// is new, or loses its last tuple, then costs no branch. When the table fills, it is swept: made again from
// the held tuples. That takes time in proportion to them, and comes as seldom.
template <class Key>
class SweptKeys {
 public:
  struct Cell {
    std::uint32_t tag = kFree;
    std::uint32_t unripe = 0;
    PerSide<std::uint32_t> sizes;

    // Only the one side that waits can have unripe tuples.
    [[nodiscard]] std::uint32_t ripe(Side side) const { return sizes[side] - std::min(sizes[side], unripe); }
  };
  struct GroupEnds {
    Slot oldest = kNoSlot;
    Slot newest = kNoSlot;
  };

  SweptKeys() { clear(kFewestCells); }

  Cell& operator[](KeySlot key) { return cells_[key]; }
  const Cell& operator[](KeySlot key) const { return cells_[key]; }

  // Only a caller that visits pairs needs a group's ends.
  [[nodiscard]] bool has_ends() const { return has_ends_; }
  void keep_ends() {
    has_ends_ = true;
    ends_.resize(cells_.size());
  }
  GroupEnds& ends(KeySlot key, Side side) { return ends_[key][side]; }

  void prefetch(const Key& key, std::uint64_t hash) const {
    const KeySlot home = home_of(tag_of(key, hash));
    __builtin_prefetch(&cells_[home]);
    if (has_ends_) __builtin_prefetch(&ends_[home]);
  }

  // The key's cell, or an empty one that it may claim. Requires room for one.
  KeySlot find(const Key& key, std::uint64_t hash) {
    const std::uint32_t tag = tag_of(key, hash);
    const KeySlot home = home_of(tag);
    const std::uint32_t found = cells_[home].tag;
    const bool is_home =
        kIsNumbered ? std::min(found, found ^ tag) == 0 : found == kFree || is_at(home, key, tag);
    return is_home ? home : probe(key, tag, home);
  }

  // Before a tuple is counted in a cell that `find` gave.
  void claim(KeySlot cell, Key&& key, std::uint64_t hash) {
    room_ -= cells_[cell].tag == kFree ? 1 : 0;
    cells_[cell].tag = tag_of(key, hash);
    if constexpr (!kIsNumbered) keys_[cell].put(std::move(key));
  }

  // Finds and claims the cells of some events, for which there must be room, and returns for how many: fewer
  // if a sweep has become due.
  std::size_t claim_all(std::span<const JoinEvent> events, std::span<KeySlot> found) {
    Cell* const cells = cells_.data();
    const std::uint64_t multiplier = multiplier_;
    const unsigned shift = shift_;
    const auto home = [&](std::uint64_t tag) { return ((tag * multiplier) >> shift) + 1; };
    if (cells_.size() > kFirstLevelCells) {
      for (const JoinEvent& event : events) __builtin_prefetch(&cells[home(event.key + 1)]);
    }
    std::ptrdiff_t claimed = 0;
    KeySlot* out = found.data();
    for (const JoinEvent& event : events) {
      const std::uint32_t tag = event.key + 1;
      std::size_t cell = home(tag);
      std::uint32_t there = cells[cell].tag;
      if (std::min(there, there ^ tag) != 0) [[unlikely]] {
        if (!has_room_for(1)) break;
        cell = probe(KeyNumber{}, tag, static_cast<KeySlot>(cell));
        there = cells[cell].tag;
      }
      claimed += there == kFree ? 1 : 0;
      cells[cell].tag = tag;
      *out++ = static_cast<KeySlot>(cell);
    }
    room_ -= claimed;
    return static_cast<std::size_t>(out - found.data());
  }

  [[nodiscard]] bool has_room_for(std::size_t new_keys) const {
    return room_ >= static_cast<std::ptrdiff_t>(new_keys);
  }

  // `change_keys(change)` must set each held tuple's KeySlot to what `change` gives for it.
  template <class ChangeKeys>
  void sweep(std::size_t tuples, std::size_t new_keys, ChangeKeys change_keys) {
    change_keys([&](KeySlot key) { return take_out(key); });
    // A table that stays in cache is best sparse, and a larger one must not dwarf its tuples.
    const std::size_t wanted = std::max(
        {kFewestCells, std::min(16 * tuples, kCachedCells), 4 * live_.size() + 16 * new_keys, tuples / 2});
    clear(std::bit_ceil(std::min(wanted, kMaxCells)));
    for (LiveKey& live : live_) put_back(live);
    room_ -= static_cast<std::ptrdiff_t>(live_.size());
    change_keys([&](KeySlot index) { return live_[index - 1].moved_to; });
    live_.clear();
  }

  void serialize(StateArchive& archive) {
    archive(cells_, ends_, keys_, next_multiplier_, multiplier_, room_, mask_, shift_, salt_, has_ends_);
  }

 private:
  static constexpr bool kIsNumbered = std::same_as<Key, KeyNumber>;
  static_assert(std::is_trivially_copyable_v<Key>, "a key outlasts its tuples, so it must own nothing");
  static constexpr std::uint32_t kFree = 0;
  static constexpr std::size_t kFewestCells = 256;
  static constexpr std::size_t kFirstLevelCells = 4096;  // about what the nearest cache holds
  static constexpr std::size_t kCachedCells = std::size_t{1} << 16U;
  static constexpr std::size_t kMaxCells = std::size_t{1} << 31U;
  static constexpr std::size_t kLongestByChance = 256;

  struct LiveKey {
    Cell cell;
    PerSide<GroupEnds> ends{};
    Holder<Key> key{};
    KeySlot moved_to = kNoSlot;
  };

  [[nodiscard]] std::uint32_t tag_of(const Key& key, std::uint64_t hash) const {
    if constexpr (kIsNumbered) {
      return static_cast<std::uint32_t>(key) + 1;
    } else if constexpr (std::is_integral_v<Key> && sizeof(Key) <= sizeof hash) {
      // Ids that count up stay in a range.
      const auto word = static_cast<std::uint64_t>(key);
      return std::max(static_cast<std::uint32_t>(word + salt_(word >> 32U)), kFree + 1);
    } else {
      return static_cast<std::uint32_t>(salt_(hash)) | 1U;
    }
  }

  // Cells count from 1, as a KeySlot does.
  [[nodiscard]] KeySlot home_of(std::uint32_t tag) const {
    return static_cast<KeySlot>((tag * multiplier_) >> shift_) + 1;
  }
  [[nodiscard]] KeySlot next(KeySlot cell) const { return (cell & mask_) + 1; }

  [[gnu::noinline]] KeySlot probe(const Key& key, std::uint32_t tag, KeySlot at) {
    for (std::size_t length = 0; cells_[at].tag != kFree && !is_at(at, key, tag); at = next(at)) {
      if (++length == kLongestByChance) [[unlikely]]
        scatter();
    }
    return at;
  }

  [[nodiscard]] bool is_at(KeySlot cell, const Key& key, std::uint32_t tag) const {
    if constexpr (kIsNumbered) return cells_[cell].tag == tag;
    return cells_[cell].tag == tag && keys_[cell].get() == key;
  }

  // The keys were chosen to crowd the table, so the next sweep places them anew.
  void scatter() {
    next_multiplier_ = mix(multiplier_ + salt_.value()) | 1U;
    room_ = 0;
  }

  // Gives the key's place among the live ones, from 1.
  KeySlot take_out(KeySlot key) {
    Cell& cell = cells_[key];
    if (cell.tag != kFree) {
      LiveKey& live = live_.emplace_back(LiveKey{cell});
      if (has_ends_) live.ends = ends_[key];
      if constexpr (!kIsNumbered) live.key = std::move(keys_[key]);
      cell.tag = kFree;
      cell.unripe = static_cast<KeySlot>(live_.size());
    }
    return cell.unripe;
  }

  void put_back(LiveKey& live) {
    KeySlot at = home_of(live.cell.tag);
    while (cells_[at].tag != kFree) at = next(at);
    cells_[at] = live.cell;
    if (has_ends_) ends_[at] = live.ends;
    if constexpr (!kIsNumbered) keys_[at] = std::move(live.key);
    live.moved_to = at;
  }

  void clear(std::size_t cells) {
    cells_.assign(cells + 1, Cell{});
    if (has_ends_) ends_.assign(cells + 1, {});
    if constexpr (!kIsNumbered) {
      keys_.clear();
      keys_.resize(cells + 1);
    }
    multiplier_ = next_multiplier_;
    mask_ = static_cast<KeySlot>(cells - 1);
    shift_ = static_cast<unsigned>(std::countl_zero(std::uint64_t{mask_}));
    room_ = static_cast<std::ptrdiff_t>(cells / 8 * 3);
    if (room_ <= static_cast<std::ptrdiff_t>(live_.size()))
      throw std::length_error("a join holds fewer than 800 million keys");
  }

  std::vector<Cell> cells_;
  std::vector<PerSide<GroupEnds>> ends_;
  std::vector<Holder<Key>> keys_;
  std::vector<LiveKey> live_;  // during a sweep
  // The golden ratio spreads a range of numbers more evenly than chance would.
  std::uint64_t next_multiplier_ = 0x9e3779b97f4a7c15U;
  std::uint64_t multiplier_ = 0;
  std::ptrdiff_t room_ = 0;  // for new keys
  KeySlot mask_ = 0;
  unsigned shift_ = 0;
  Salt salt_;
  bool has_ends_ = false;
};

}  // namespace spillway
