// Any tuple may go, the arrival included, with equal chance: the random baseline of Das, Gehrke and
// Riedewald, "Approximate Join Processing Over Data Streams" (SIGMOD 2003).
#pragma once

#include <spillway/core/join/policy.hpp>
#include <spillway/core/join/slot_sampler.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class RandomDrop : public JoinHooks {
 public:
  static constexpr JoinPolicyInfo kInfo{.name = "random", .summary = "drops a tuple at random"};
  static constexpr StoreFor<RandomDrop> kStore{StoreKind::Counted};

  explicit RandomDrop(const JoinSetup& setup) : sampler_(setup.config) {}

  void admitted(Slot slot, const Arrival& arrival, const HeldSides& /*held*/) {
    sampler_.add(slot, arrival.side);
  }
  void leaving(Slot slot, Departure /*why*/, const HeldSides& held) {
    sampler_.remove(slot, held[slot].side);
  }
  Slot displaced(const Arrival& /*arrival*/, const HeldSides& held) {
    return sampler_.draw_with_one_more(held);
  }
  Slot victim(Pool pool, const HeldSides& /*held*/) { return sampler_.draw(pool); }
  [[nodiscard]] std::size_t statistics_bytes() const { return sampler_.bytes(); }

  void serialize(StateArchive& archive) { archive(sampler_); }

 private:
  SlotSampler sampler_;
};

}  // namespace spillway
