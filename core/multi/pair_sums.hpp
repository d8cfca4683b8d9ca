// In a chain of three streams, an arrival at one end completes each held pair of the other two whose middle
// member is in its interval. That interval only slides on, so a hot key keeps the sum of those pairs, and an
// event costs a few searches however many tuples the key has.
#pragma once

#include <spillway/core/multi/held_streams.hpp>

namespace spillway {

class PairSums {
 public:
  static bool serves(const StreamLinks& links, std::size_t stream) {
    return links.is_chain() && links.streams() == 3 && stream != kMiddle;
  }

  std::uint64_t count(const StreamLinks& links, const HeldStreams& held, KeySlot key, std::size_t end) {
    constexpr std::size_t kFewMembers = 8;
    const PartnerTimes now = links.partner_times(end, held.now(), kMiddle);
    const auto pairs_in = [&](const PartnerTimes& times) {
      return count_pairs(links, held, key, end, times);
    };
    if (held.group(key, kMiddle).size() <= kFewMembers) {
      if (key < sums_.size()) sums_[key][end / 2].is_kept = false;
      return pairs_in(now);
    }
    Sum& sum = grown_to(sums_, key)[end / 2];
    if (sum.is_kept) {
      const PartnerTimes before = links.partner_times(end, sum.as_of, kMiddle);
      sum.pairs -= pairs_in({before.first, std::min(now.first - 1, before.last)});
      sum.pairs += pairs_in({std::max(before.last + 1, now.first), now.last});
    }
    sum = {sum.is_kept ? sum.pairs : pairs_in(now), held.now(), true};
    return sum.pairs;
  }

  // For a tuple that has just come, or is about to go.
  void change(const StreamLinks& links, const HeldStreams& held, Slot slot, bool has_come) {
    if (held[slot].key < sums_.size()) change_sums(links, held, held[slot], has_come);
  }

 private:
  static constexpr std::size_t kMiddle = 1;

  struct Sum {
    std::uint64_t pairs = 0;
    Time as_of = 0;
    bool is_kept = false;
  };

  static std::size_t partners_of(const StreamLinks& links, const HeldStreams& held, KeySlot key, Time middle,
                                 std::size_t end) {
    return members_in(held.group(key, 2 - end), links.partner_times(kMiddle, middle, 2 - end)).size();
  }

  [[gnu::noinline]] static std::uint64_t count_pairs(const StreamLinks& links, const HeldStreams& held,
                                                     KeySlot key, std::size_t end,
                                                     const PartnerTimes& times) {
    std::uint64_t pairs = 0;
    for (const GroupMember& middle : members_in(held.group(key, kMiddle), times))
      pairs += partners_of(links, held, key, middle.time, end);
    return pairs;
  }

  [[gnu::noinline]] void change_sums(const StreamLinks& links, const HeldStreams& held,
                                     const StreamTuple& tuple, bool has_come) {
    for (const std::size_t end : {0U, 2U}) {
      Sum& sum = sums_[tuple.key][end / 2];
      if (!sum.is_kept || tuple.stream == end) continue;
      const PartnerTimes counted = links.partner_times(end, sum.as_of, kMiddle);
      std::uint64_t pairs = 0;
      if (tuple.stream != kMiddle) {
        const StreamGroup middles = members_in(held.group(tuple.key, kMiddle), counted);
        pairs = members_in(middles, links.partner_times(tuple.stream, tuple.time, kMiddle)).size();
      } else if (counted.holds(tuple.time)) {
        pairs = partners_of(links, held, tuple.key, tuple.time, end);
      }
      sum.pairs = has_come ? sum.pairs + pairs : sum.pairs - pairs;
    }
  }

  std::vector<std::array<Sum, 2>> sums_;  // by key, then by the arrival's end
};

}  // namespace spillway
