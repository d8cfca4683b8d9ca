#include <stdexcept>
#include <variant>

#include <spillway/baselines/offline/schedule.hpp>
#include <spillway/core/join/join.hpp>
#include <spillway/core/support/indexed_heap.hpp>

namespace spillway::offline {
namespace {

class FollowSchedule : public JoinHooks {
 public:
  FollowSchedule(std::span<const std::uint32_t> schedule, const Limits& limits)
      : schedule_(schedule), limits_(limits), pools_(limits.pools()) {}

  void observe(const Arrival& arrival, const HeldTuples& /*held*/) { latest_ = arrival.sequence; }
  void admitted(Slot slot, const Arrival& arrival, const HeldTuples& /*held*/) {
    due_.push(slot, schedule_[arrival.sequence]);
  }
  void leaving(Slot slot, Departure /*why*/, const HeldTuples& /*held*/) { due_.erase(slot); }

  [[nodiscard]] Slot early_victim(const HeldTuples& /*held*/) const {
    return !due_.empty() && due_.top().rank <= latest_ ? due_.top().id : kNoSlot;
  }

  // The limits are checked here because uneven ones are not among the operator's splits.
  void step_ended(const HeldTuples& held) const {
    for (const Pool pool : pools_) {
      if (held.size(pool) > limits_[pool]) throw std::logic_error("a schedule exceeds its memory");
    }
  }

  static Slot victim(Pool /*pool*/, const HeldTuples& /*held*/) { return kNoSlot; }

 private:
  std::span<const std::uint32_t> schedule_;
  Limits limits_;
  std::vector<Pool> pools_;
  IndexedHeap<std::uint32_t> due_;
  std::uint64_t latest_ = 0;
};

}  // namespace

std::uint64_t replay(const Problem& problem, std::span<const std::uint32_t> schedule, const Limits& limits) {
  Join<std::uint32_t, std::monostate, FollowSchedule> join(
      {.interval = problem.interval, .step = problem.step}, FollowSchedule(schedule, limits));
  std::uint64_t results = 0;
  for (const TraceEvent& event : problem.events) {
    const std::size_t made = join.push({event.side, event.time, event.key});
    if (event.time >= problem.counted_from) results += made;
  }
  join.end_tick();
  return results;
}

}  // namespace spillway::offline
