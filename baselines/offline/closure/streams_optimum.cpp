#include <cmath>

#include <spillway/baselines/multi/by_shares.hpp>
#include <spillway/baselines/offline/closure/closure_bracket.hpp>
#include <spillway/baselines/offline/closure/streams_optimum.hpp>

namespace spillway::offline {
namespace {

class FollowStays final : public MultiPolicy {
 public:
  FollowStays(std::span<const std::uint32_t> schedule, const Variant& variant, std::size_t memory)
      : schedule_(schedule), variant_(variant), memory_(memory) {}

  void observe(const MultiArrival& /*arrival*/, const HeldStreams& /*held*/) override { ++events_; }

  void admitted(Slot slot, const HeldStreams& held) override {
    taken_ += size_of(held[slot]);
    due_.push(slot, schedule_[held[slot].sequence]);
  }

  Slot early_victim(const HeldStreams& held) override {
    if (!due_.empty() && due_.top().rank < events_) return due_.top().id;
    if (taken_ + variant_.key_bytes * held.keys() > memory_) throw Overfull(events_ - 1);
    return kNoSlot;
  }

  Slot victim(const HeldStreams& /*held*/) override { return kNoSlot; }

  void leaving(Slot slot, const HeldStreams& held) override {
    taken_ -= size_of(held[slot]);
    due_.erase(slot);
  }

 private:
  [[nodiscard]] std::size_t size_of(const StreamTuple& tuple) const {
    return variant_.sizes.empty() ? 1 : variant_.sizes[tuple.sequence];
  }

  std::span<const std::uint32_t> schedule_;
  const Variant& variant_;
  std::size_t memory_;
  IndexedHeap<std::uint32_t> due_;
  std::uint64_t events_ = 0;
  std::size_t taken_ = 0;
};

// Writes down a run as a schedule.
struct StayRecorder final : MultiListener {
  StayRecorder(const MultiJoin& of, std::size_t events) : join(of), schedule(empty_schedule(events)) {}

  // One that expires does so before the next event is counted.
  void departed(Slot slot, Departure /*why*/) override {
    if (slot != kNoSlot)
      schedule[join.held()[slot].sequence] = static_cast<std::uint32_t>(join.counts().events - 1);
  }

  const MultiJoin& join;
  Schedule schedule;
};

}  // namespace

StreamsProblem::StreamsProblem(const StreamsJoin& join, Variant variant, const StopRule& stop,
                               std::optional<std::uint64_t> most_listed)
    : join_(join), variant_(variant), gains_(result_choices(join, Needs::Holding, stop, most_listed)) {
  if (variant.key_bytes > 0) count_sharers();
}

// No more of a key's tuples are held at once than have come within the longest life.
void StreamsProblem::count_sharers() {
  std::vector<std::uint32_t> recent;
  const Choices& choices = gains_.choices;
  const auto event_of = [&](std::size_t choice) { return join_.events[choices.all[choice].event]; };
  for (std::size_t choice = 0, oldest = 0; choice < choices.all.size(); ++choice) {
    if (!choices.starts_chain(choice)) continue;
    for (; elapsed(event_of(oldest).time, event_of(choice).time) > join_.links.longest_reach(); ++oldest)
      recent[event_of(oldest).key] -= choices.starts_chain(oldest) ? 1U : 0U;
    std::uint32_t& most = grown_to(sharers_, event_of(choice).key);
    most = std::max(most, ++grown_to(recent, event_of(choice).key));
  }
}

// An arrival meets no more than the product of the held tuples, split evenly among the other streams.
std::uint64_t StreamsProblem::most_results(std::span<const std::uint64_t> by_arrival,
                                           std::size_t memory) const {
  const std::size_t smallest = variant_.sizes.empty() ? 1 : std::ranges::min(variant_.sizes);
  const std::size_t others = join_.links.streams() - 1;
  std::uint64_t most = 1;
  for (std::size_t stream = 0; stream < others; ++stream)
    most = capped_count(Uint128{most} *
                        even_share(smallest == 0 ? kUnlimited : memory / smallest, others, stream));
  std::uint64_t sum = 0;
  for (const std::uint64_t results : by_arrival) sum += std::min(results, most);
  return sum;
}

// Every tuple is taken to be of the largest size.
Schedule StreamsProblem::schedule_of_prob(std::size_t memory, const StopRule& stop) const {
  const std::size_t largest =
      variant_.sizes.empty() ? 1 : std::ranges::max(variant_.sizes) + variant_.key_bytes;
  const MultiJoinConfig config{join_.links, memory / std::max<std::size_t>(largest, 1)};
  MultiJoin join(config, make_multi_policy<MultiProb>(config));
  StayRecorder recorder(join, join_.events.size());
  run_streams(join_, join, recorder, stop.check);
  join.finish(recorder);
  return std::move(recorder.schedule);
}

std::uint64_t StreamsProblem::replay(std::span<const std::uint32_t> schedule, std::size_t memory,
                                     const StopRule& stop) const {
  MultiJoin join({join_.links}, std::make_unique<FollowStays>(schedule, variant_, memory));
  MultiListener nobody;
  return run_streams(join_, join, nobody, stop.check);
}

Optimum StreamsProblem::solve(std::size_t memory, const StopRule& stop) const {
  const std::size_t events = join_.events.size();
  const Choices& choices = gains_.choices;
  const auto tenancy_of = [&](std::uint32_t event) {
    const std::uint32_t key = join_.events[event].key;
    const std::size_t share =
        key < sharers_.size() && sharers_[key] > 0 ? variant_.key_bytes / sharers_[key] : 0;
    return Tenancy{event, 0, size_of(event) + share, size_of(event) + variant_.key_bytes};
  };
  ClosureBracket known{.upper = most_results(gains_.results, memory),
                       .unpriced = most_results(gains_.unpriced, memory)};
  // Prices know little of a key whose results are not listed, where a plain policy does well.
  Schedule schedule = gains_.lists_all ? empty_schedule(events) : schedule_of_prob(memory, stop);
  if (!gains_.lists_all) known.lower = replay(schedule, memory, stop);
  const ClosureBracket bracket = bracket_closure(
      choices, *scarce_memory(choices, {&memory, 1}, events, tenancy_of),
      [&](const std::vector<bool>& is_made) {
        return replay(choices.schedule(is_made, events), memory, stop);
      },
      stop, known);
  if (!bracket.is_made.empty()) schedule = choices.schedule(bracket.is_made, events);
  return {at_most(bracket.lower), at_least(bracket.upper), bracket.rounds, std::move(schedule)};
}

}  // namespace spillway::offline
