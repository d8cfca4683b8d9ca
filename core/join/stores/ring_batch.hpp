#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <spillway/core/join/counts.hpp>
#include <spillway/core/join/join_event.hpp>
#include <spillway/core/join/stores/ring_store.hpp>

namespace spillway {

struct SideLife {
  Age max_age = 0;
  bool waits = false;
  Departure past_max_age = Departure::Expired;
};

// Counts a batch's results on a RingStore whose groups are not linked. It does what Join does for each event,
// in a third of the instructions: keys are looked up in a pass of their own, and the rest stays in registers.
class RingBatch {
 public:
  using Store = RingStore<KeyNumber, EventNumber>;

  // Stops before a late event, and returns how many it took. It calls `departed(event, events so far, why)`.
  template <class Departed>
  static std::size_t count(std::span<const JoinEvent> events, Store& store, const PerSide<SideLife>& lives,
                           std::size_t memory, JoinCounts& counts, Departed departed) {
    events = events.first(std::min(events.size(), kLocatedEvents));
    if (!store.keys_.has_room_for(events.size())) store.sweep(events.size());
    for (auto& ring : store.rings_.values) ring.make_room_for(events.size());
    std::array<KeySlot, kLocatedEvents> keys;  // NOLINT(*-member-init): the next line fills it
    events = events.first(store.keys_.claim_all(events, keys));
    return store.delay_ > 0 ? run<true>(events, keys.data(), store, lives, memory, counts, departed)
                            : run<false>(events, keys.data(), store, lives, memory, counts, departed);
  }

 private:
  using Tuple = RingTuple<EventNumber>;

  template <bool Delays, class Departed>
  // NOLINTNEXTLINE(readability-function-cognitive-complexity): in one function, the state stays in registers
  [[gnu::noinline]] static std::size_t run(std::span<const JoinEvent> events, const KeySlot* key,
                                           Store& store, const PerSide<SideLife> lives,
                                           const std::size_t memory, JoinCounts& counts, Departed departed) {
    auto& [left_ring, right_ring] = store.rings_.values;
    auto* const cells = &store.keys_[kNoSlot];
    Tuple* left = &left_ring[left_ring.first];
    Tuple* right = &right_ring[right_ring.first];
    PerSide<Tuple*> ends{{&left_ring[left_ring.end], &right_ring[right_ring.end]}};
    Tuple* unripe = Delays ? &store.rings_[store.delayed_][store.first_unripe_] : nullptr;
    Time now = store.now_;
    std::size_t size = store.size_;
    std::uint64_t sequence = counts.events;
    std::uint64_t results = 0;
    std::uint64_t held_over_steps = 0;

    const auto remove = [&](Tuple* tuple, std::size_t side, Departure why) {
      departed(tuple->sequence, sequence, why);
      --cells[tuple->key].sizes.values[side];
      if (Delays && tuple == unripe) --cells[unripe++->key].unripe;
      counts.shed += why == Departure::Shed ? 1 : 0;
    };
    const auto expire = [&](Tuple*& oldest, Side side) {
      for (; elapsed(oldest->time, now) > lives[side].max_age && oldest != ends[side]; --size)
        remove(oldest++, static_cast<std::size_t>(side), lives[side].past_max_age);
    };

    for (const JoinEvent& event : events) {
      // The next look-up pass is too short to wait for its events itself.
      prefetch_ahead<kLocatedEvents>(event);
      const Time time = event.time;
      if (time != now) {
        if (time < now) [[unlikely]]
          break;
        now = time;
        for (; Delays && unripe != ends[store.delayed_] && elapsed(unripe->time, now) >= store.delay_;
             ++unripe)
          --cells[unripe->key].unripe;
        expire(left, Side::Left);
        expire(right, Side::Right);
      }
      const auto side = static_cast<std::size_t>(event.side);
      const KeySlot own = *key++;
      auto& cell = cells[own];
      results += Delays ? cell.ripe(other(event.side)) : cell.sizes.values[side ^ 1U];
      // Both sides wait unless one is delayed.
      if (Delays && event.side != store.delayed_) {
        ++sequence;
        departed(sequence - 1, sequence, Departure::Expired);
      } else {
        Tuple* const tuple = ends.values[side]++;
        tuple->time = time;
        tuple->sequence = sequence++;
        tuple->key = own;
        tuple[1].sequence = Tuple::kNone;
        ++cell.sizes.values[side];
        if (Delays) ++cell.unripe;
        if (size < memory) {
          counts.peak_memory = std::max(counts.peak_memory, ++size);
        } else {
          const std::size_t is_right = right->sequence < left->sequence ? 1 : 0;
          remove(is_right != 0 ? right : left, is_right, Departure::Shed);
          right += is_right;
          left += 1 - is_right;
        }
      }
      held_over_steps += size;
    }

    left_ring.first = left_ring.position_of(left);
    left_ring.end = left_ring.position_of(ends[Side::Left]);
    right_ring.first = right_ring.position_of(right);
    right_ring.end = right_ring.position_of(ends[Side::Right]);
    if (Delays) store.first_unripe_ = store.rings_[store.delayed_].position_of(unripe);
    store.now_ = now;
    store.size_ = size;
    const std::uint64_t taken = sequence - counts.events;
    counts.events = sequence;
    counts.steps += taken;
    counts.results += results;
    counts.held_over_steps += held_over_steps;
    return taken;
  }
};

}  // namespace spillway
