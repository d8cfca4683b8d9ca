// Counts the results of a join of several streams whose oldest tuple always goes, several times as fast as
// MultiJoin. Tuples then leave each stream in order, so a ring holds them, and a key needs only a count and
// its newest tuple on each stream.
#pragma once

#include <spillway/core/multi/multi_join.hpp>

namespace spillway {

class FifoCounter {
 public:
  // Tuples must have no sizes.
  explicit FifoCounter(const MultiJoinConfig& config) : links_(config.links), memory_(config.memory) {}

  // Takes events up to the first that MultiJoin does better with, and returns how many.
  std::size_t count(std::span<const JoinEvent> events) {
    switch (links_.streams()) {
      case 3:
        return count_with(std::integral_constant<std::size_t, 3>(), events);
      default:
        return count_with(links_.streams(), events);
    }
  }

  [[nodiscard]] const JoinCounts& counts() const { return counts_; }

  // The join must be new, and its policy must not look at hashes.
  [[gnu::cold]] void hand_over(MultiJoin& join) {
    join.resume(counts_, now_);
    for (; size_ > 0; --size_) {
      const std::size_t stream = stream_of_oldest(links_.streams());
      const Tuple tuple = pop(stream, links_.streams());
      join.adopt({tuple.time, 0, nullptr, tuple.key, side_for(stream)}, tuple.sequence);
    }
  }

 private:
  // More on one stream are not worth gathering for each arrival.
  static constexpr std::uint32_t kMaxGathered = 32;
  static constexpr std::uint64_t kAbsent = UINT64_MAX;

  struct Tuple {
    Time time = 0;
    std::uint64_t sequence = kAbsent;
    std::uint32_t key = 0;
    std::uint32_t older = 0;  // the position of the one before it in its group
  };

  // Positions wrap round. The one at `end` is always absent.
  struct Ring {
    std::vector<Tuple> tuples = std::vector<Tuple>(16);
    std::uint32_t mask = 15;
    std::uint32_t first = 0;
    std::uint32_t end = 0;

    Tuple& operator[](std::uint32_t position) { return tuples[position & mask]; }
  };

  struct Tally {
    std::uint32_t size = 0;
    std::uint32_t newest = 0;
  };

  // The number of streams is a constant for the usual three.
  [[gnu::noinline]] std::size_t count_with(auto streams, std::span<const JoinEvent> events) {
    JoinCounts counts = counts_;
    for (const JoinEvent& event : events) {
      if (event.time < now_ || (event.key >= keys_ && !make_room_for(event.key, counts.events))) [[unlikely]]
        break;
      now_ = event.time;
      if (now_ > next_expiry_) expire();
      const std::size_t own = stream_in(event.side);
      Tally* const tallies = &tallies_[std::size_t{event.key} * streams];
      // A product of doubles cannot wrap, and is exact while it is small.
      double choices = 1;
      for (std::size_t stream = 0; stream < streams; ++stream)
        choices *= std::max(tallies[stream].size & (0U - static_cast<unsigned>(stream != own)),
                            static_cast<unsigned>(stream == own));
      auto results = static_cast<std::uint64_t>(static_cast<std::int64_t>(std::min(choices, 0x1p53)));
      if (choices >= 0x1p53 || (links_.is_chain() && results > 0 && !count_chains(tallies, own, results)))
          [[unlikely]]
        break;
      counts.results = capped_count(Uint128{counts.results} + results);
      if (links_.waits(own)) {
        push(own, {now_, counts.events, event.key, tallies[own].newest}, tallies[own]);
        if (size_ < memory_) {
          ++size_;
        } else {
          pop(stream_of_oldest(streams), streams);
          ++counts.shed;
        }
      }
      ++counts.events;
      counts.count_step(size_);
    }
    return counts.events - std::exchange(counts_, counts).events;
  }

  // The tallies go by the keys' numbers, which a partition sees only some of.
  [[gnu::noinline, gnu::cold]] bool make_room_for(std::uint32_t key, std::uint64_t events) {
    if (key > 8 * events + 4096) return false;
    keys_ = std::size_t{key} + key / 2 + 1;
    tallies_.resize(keys_ * links_.streams());
    return true;
  }

  // False if a group is too long.
  [[gnu::noinline]] bool count_chains(const Tally* tallies, std::size_t own, std::uint64_t& results) {
    finder_.begin(links_, own, now_);
    for (std::size_t stream = 0; stream < links_.streams(); ++stream) {
      if (stream == own) continue;
      const auto [size, newest] = tallies[stream];
      if (size > kMaxGathered) return false;
      for (std::uint32_t at = size, position = newest; at-- > 0; position = rings_[stream][position].older)
        gathered_[stream][at].time = rings_[stream][position].time;
      finder_.set_group(stream, {gathered_[stream].data(), size});
    }
    results = finder_.count();
    return true;
  }

  void push(std::size_t stream, const Tuple& tuple, Tally& tally) {
    Ring& ring = rings_[stream];
    if (ring.end - ring.first == ring.mask) [[unlikely]]
      grow(ring);
    tally = {tally.size + 1, ring.end};
    ring[ring.end] = tuple;
    ring[++ring.end].sequence = kAbsent;
    next_expiry_ = std::min(next_expiry_, after(tuple.time, links_.reach(stream)));
  }

  [[gnu::noinline, gnu::cold]] static void grow(Ring& ring) {
    if (ring.mask == UINT32_MAX) throw std::length_error("a join holds fewer than 2^32 tuples");
    Ring longer{std::vector<Tuple>(2 * ring.tuples.size()), 2 * ring.mask + 1, ring.first, ring.end};
    for (std::uint32_t position = ring.first; position != ring.end; ++position)
      longer[position] = ring[position];
    ring = std::move(longer);
  }

  const Tuple& pop(std::size_t stream, std::size_t streams) {
    const Tuple& tuple = rings_[stream][rings_[stream].first++];
    --tallies_[tuple.key * streams + stream].size;
    return tuple;
  }

  std::size_t stream_of_oldest(auto streams) {
    // The stream rides in the low bits, so that no comparison is a branch.
    std::uint64_t least = kAbsent;
    for (std::size_t stream = 0; stream < streams; ++stream)
      least = std::min(least, rings_[stream][rings_[stream].first].sequence * kMaxStreams + stream);
    return least % kMaxStreams;
  }

  [[gnu::noinline]] void expire() {
    next_expiry_ = kLatest;
    for (std::size_t stream = 0; stream < links_.streams(); ++stream) {
      Ring& ring = rings_[stream];
      const auto deadline = [&] { return after(ring[ring.first].time, links_.reach(stream)); };
      for (; ring.first != ring.end && deadline() < now_; --size_) pop(stream, links_.streams());
      if (ring.first != ring.end) next_expiry_ = std::min(next_expiry_, deadline());
    }
  }

  StreamLinks links_;
  std::size_t memory_;
  PerStream<Ring> rings_;
  std::vector<Tally> tallies_;  // by key, then by stream
  std::size_t keys_ = 0;
  std::size_t size_ = 0;
  Time now_ = kEarliest;
  Time next_expiry_ = kLatest;  // no tuple expires before this time has passed
  JoinCounts counts_;
  ResultFinder finder_;
  PerStream<std::array<Member, kMaxGathered>> gathered_{};
};

}  // namespace spillway
