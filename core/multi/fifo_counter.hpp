// Counts the results of a join of several streams whose oldest tuple always goes, several times as fast as
// MultiJoin. One ring holds the tuples in order of arrival, and a key needs only a count and its newest tuple
// on each stream. A tuple that expires stays in the ring, marked as gone, until it is the oldest.
#pragma once

#include <spillway/core/multi/multi_join.hpp>

namespace spillway {

class FifoCounter {
 public:
  // Tuples must have no sizes.
  explicit FifoCounter(const MultiJoinConfig& config) : links_(config.links), memory_(config.memory) {
    for (std::size_t stream = 0; stream < links_.streams(); ++stream) {
      if (stream == 0 || !links_.is_chain()) continue;
      const auto [lower, upper] = links_.offsets(stream - 1, stream);
      fitting_span_ =
          std::min(fitting_span_, lower > 0 || upper < 0 ? 0 : elapsed(0, std::min(-lower, upper)) + 1);
    }
  }

  // Takes events up to the first that MultiJoin does better with, and returns how many.
  std::size_t count(std::span<const JoinEvent> events) {
    if (links_.streams() == 3) return count_with(std::integral_constant<std::size_t, 3>(), events);
    return count_with(links_.streams(), events);
  }

  [[nodiscard]] const JoinCounts& counts() const { return counts_; }

  // The join must be new, and its policy must not look at hashes.
  [[gnu::cold]] void hand_over(MultiJoin& join) {
    join.resume(counts_, now_);
    for (std::size_t position = first_; position != end_; ++position) {
      const Tuple& tuple = at(position);
      if (tuple.stream == kGone) continue;
      const auto key = static_cast<std::uint32_t>(tuple.tally / links_.streams());
      join.adopt({tuple.time, 0, nullptr, key, side_for(tuple.stream)}, tuple.sequence);
    }
  }

 private:
  // More on one stream are not worth gathering for each arrival.
  static constexpr std::uint32_t kMaxGathered = 32;
  static constexpr std::uint32_t kGone = kMaxStreams;

  struct Tuple {
    Time time = 0;
    std::uint64_t sequence = 0;
    std::uint32_t stream = kGone;
    std::uint32_t tally = 0;
    std::uint32_t older = 0;  // the position of the one before it in its group
  };

  struct Expiry {
    std::size_t checked = 0;  // up to this position
    Time next = kEarliest;    // no tuple expires until this time has passed
  };

  struct Tally {
    std::uint32_t size = 0;
    std::uint32_t newest = 0;  // the low bits of its position
  };

  // The number of streams is a constant for the usual three.
  [[gnu::noinline]] std::size_t count_with(auto streams, std::span<const JoinEvent> events) {
    JoinCounts counts = counts_;
    for (const JoinEvent& event : events) {
      prefetch_ahead<16>(event);
      const Time now = event.time;
      if (now < now_ || (event.key >= keys_ && !make_room_for(event.key, counts.events))) [[unlikely]]
        break;
      now_ = now;
      if (now > next_expiry_) expire(streams);
      const auto own = static_cast<std::uint32_t>(event.side);
      const auto first_tally = static_cast<std::uint32_t>(event.key * streams);
      Tally* const tallies = &tallies_[first_tally];
      std::uint64_t results = choices_of(tallies, own, streams);
      if (links_.is_chain() && elapsed(at(first_).time, now) >= fitting_span_ && results > 0)
        results = results == 1 ? count_chain(tallies, own, streams) : count_chains(tallies, own);
      if (results >= kTooManyResults - counts.results) [[unlikely]]
        break;
      counts.results += results;
      if (links_.waits(own)) {
        if (end_ - first_ == mask_) [[unlikely]]
          grow();
        Tally& tally = tallies[own];
        at(end_) = {now, counts.events, own, first_tally + own, tally.newest};
        tally = {tally.size + 1, static_cast<std::uint32_t>(end_++)};
        if (++size_ > memory_) {
          shed_oldest();
          ++counts.shed;
        }
      }
      ++counts.events;
      counts.count_step(size_);
    }
    return counts.events - std::exchange(counts_, counts).events;
  }

  Tuple& at(std::size_t position) { return ring_[position & mask_]; }

  void pass_those_gone() {
    while (first_ != end_ && at(first_).stream == kGone) ++first_;
  }

  void shed_oldest() {
    --tallies_[at(first_++).tally].size;
    --size_;
    pass_those_gone();
  }

  void expire(auto streams) {
    next_expiry_ = kLatest;
    for (std::uint32_t stream = 0; stream < streams; ++stream) {
      if (now_ > expiries_[stream].next) expire_stream(stream);
      next_expiry_ = std::min(next_expiry_, expiries_[stream].next);
    }
    pass_those_gone();
  }

  // Each stream goes through the ring by itself, as far as its own tuples have expired.
  void expire_stream(std::uint32_t stream) {
    const Age reach = links_.reach(stream);
    const Time now = now_;
    const std::size_t end = end_;
    std::size_t position = std::max(expiries_[stream].checked, first_);
    std::size_t gone = 0;
    for (; position != end && elapsed(at(position).time, now) > reach; ++position) {
      Tuple& tuple = at(position);
      const std::uint32_t goes = tuple.stream == stream ? 1 : 0;
      tuple.stream += goes * (kGone - stream);
      tallies_[tuple.tally].size -= goes;
      gone += goes;
    }
    size_ -= gone;
    expiries_[stream] = {
        position, links_.waits(stream) ? after(position != end ? at(position).time : now, reach) : kLatest};
  }

  // The ways to choose a tuple of each other stream.
  static std::uint64_t choices_of(const Tally* tallies, std::size_t own, auto streams) {
    if (streams == 3) return std::uint64_t{tallies[own == 0 ? 1 : 0].size} * tallies[own == 2 ? 1 : 2].size;
    std::uint64_t choices = 1;
    for (std::size_t other = 0; other + 1 < streams; ++other)
      choices = capped_count(Uint128{choices} * tallies[other + (other >= own ? 1 : 0)].size);
    return choices;
  }

  // Where each other stream has one tuple.
  std::uint64_t count_chain(const Tally* tallies, std::size_t own, auto streams) {
    PerStream<Time> times{};
    for (std::size_t stream = 0; stream < streams; ++stream) times[stream] = at(tallies[stream].newest).time;
    times[own] = now_;
    std::uint64_t fits = 1;
    for (std::size_t stream = 1; stream < streams; ++stream) {
      // An offset below the interval wraps round to one above it.
      const auto [lower, upper] = links_.offsets(stream - 1, stream);
      fits &= elapsed(times[stream - 1], times[stream]) - static_cast<Age>(lower) <= elapsed(lower, upper)
                  ? 1U
                  : 0U;
    }
    return fits;
  }

  // kTooManyResults if a group is too long.
  [[gnu::noinline]] std::uint64_t count_chains(const Tally* tallies, std::size_t own) {
    finder_.begin(links_, own, now_);
    for (std::size_t stream = 0; stream < links_.streams(); ++stream) {
      if (stream == own) continue;
      const auto [size, newest] = tallies[stream];
      if (size > kMaxGathered) return kTooManyResults;
      for (std::uint32_t left = size, position = newest; left-- > 0; position = at(position).older)
        gathered_[stream][left].time = at(position).time;
      finder_.set_group(stream, {gathered_[stream].data(), size});
    }
    return finder_.count();
  }

  // The tallies go by the keys' numbers, which a partition sees only some of.
  [[gnu::noinline, gnu::cold]] bool make_room_for(std::uint32_t key, std::uint64_t events) {
    if (key > 8 * events + 4096 || key >= UINT32_MAX / kMaxStreams) return false;
    keys_ = std::min<std::size_t>(std::size_t{key} + 1024, UINT32_MAX / kMaxStreams);
    tallies_.lengthen(keys_ * links_.streams());
    return true;
  }

  [[gnu::noinline, gnu::cold]] void grow() {
    if (mask_ == UINT32_MAX) throw std::length_error("a join holds fewer than 2^32 tuples");
    std::vector<Tuple> longer(2 * ring_.size());
    for (std::size_t position = first_; position != end_; ++position)
      longer[position & (2 * mask_ + 1)] = at(position);
    ring_ = std::move(longer);
    mask_ = 2 * mask_ + 1;
  }

  StreamLinks links_;
  std::size_t memory_;
  Age fitting_span_ = kForever;  // tuples that are less far apart than this fit every interval
  std::vector<Tuple> ring_ = std::vector<Tuple>(16);
  std::size_t mask_ = 15;
  std::size_t first_ = 0;  // its tuple is not gone
  std::size_t end_ = 0;
  PerStream<Expiry> expiries_{};
  FlatArray<Tally> tallies_ = FlatArray<Tally>(0, Tally{});  // by key, then by stream
  std::size_t keys_ = 0;
  std::size_t size_ = 0;
  Time now_ = kEarliest;
  Time next_expiry_ = kEarliest;  // of any stream
  JoinCounts counts_;
  ResultFinder finder_;
  PerStream<std::array<GroupMember, kMaxGathered>> gathered_{};
};

}  // namespace spillway
