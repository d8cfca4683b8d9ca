#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/random_block.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

struct NoNote {};

// Draws held tuples uniformly, for policies that tell it of each one that comes and goes. A note lies beside
// its slot, so that a draw need not visit the tuple.
template <class Note>
class NotedSampler {
 public:
  struct Entry {
    Slot slot;
    [[no_unique_address]] Note note;
  };

  explicit NotedSampler(const JoinConfig& config)
      : is_split_(config.split == Split::Even), random_(config.seed) {}

  void add(Slot slot, Side side, Note note = {}) {
    std::vector<Entry>& entries = entries_of(pool_of(side));
    grown_to(positions_, slot) = static_cast<std::uint32_t>(entries.size());
    append(entries, {slot, note});
  }

  void remove(Slot slot, Side side) {
    std::vector<Entry>& entries = entries_of(pool_of(side));
    const Entry last = entries.back();
    const std::uint32_t position = positions_[slot];
    entries[position] = last;
    positions_[last.slot] = position;
    entries.pop_back();
  }

  // The pool must not be empty.
  Slot draw(Pool pool) {
    const std::vector<Entry>& entries = entries_of(pool);
    return entries[random_.below(entries.size())].slot;
  }

  // Makes so many draws, and calls `take` with those that `may_matter`. They are sifted some at a time
  // and with no branch, so `may_matter` does not hear at once of what was taken.
  template <class MayMatter, class Take>
  void draw(Pool pool, std::uint64_t count, MayMatter may_matter, Take take) {
    constexpr std::uint64_t kMaxSifted = 32;
    const Entry* const entries = entries_of(pool).data();
    const std::size_t size = entries_of(pool).size();
    while (count > 0) {
      const std::span<const std::uint64_t> draws = random_.take(std::min(count, kMaxSifted));
      count -= draws.size();
      std::array<const Entry*, kMaxSifted> sifted;  // NOLINT(*-member-init): only those written are read
      std::size_t kept = 0;
#pragma GCC unroll 4
      for (const std::uint64_t draw : draws) {
        sifted[kept] = entries + scale_to(draw, size);
        kept += may_matter(*sifted[kept]) ? 1U : 0U;
      }
      for (const Entry* entry : std::span(sifted).first(kept)) take(*entry);
    }
  }

  // The draw that would follow adding one more tuple to a shared pool, with kNoSlot for that one.
  Slot draw_with_one_more(const HeldSides& held) {
    constexpr std::size_t kPrefetchDistance = 4;
    const std::vector<Entry>& entries = entries_of(Pool::Both);
    const std::size_t size = entries.size();
    const std::uint64_t at = random_.below(size + 1);
    if (at == size) [[unlikely]]
      return kNoSlot;
    const HeldTuple& later =
        held[entries[std::min(random_.later_below(size + 1, kPrefetchDistance), size - 1)].slot];
    __builtin_prefetch(&later.time);
    __builtin_prefetch(&later.side);
    return entries[at].slot;
  }

  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(entries_[Side::Left], entries_[Side::Right], positions_);
  }

  void serialize(StateArchive& archive) { archive(entries_, positions_, random_); }

 private:
  std::vector<Entry>& entries_of(Pool pool) {
    if (is_split_ && pool == Pool::Right) [[unlikely]]
      return entries_[Side::Right];
    return entries_[Side::Left];
  }

  bool is_split_;
  PerSide<std::vector<Entry>> entries_;  // a shared pool uses only the first
  std::vector<std::uint32_t> positions_;
  RandomBlock random_;
};

using SlotSampler = NotedSampler<NoNote>;

}  // namespace spillway
