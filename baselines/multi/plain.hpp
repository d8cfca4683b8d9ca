// The policies for several streams that learn nothing. Each is the rule of its namesake for two.
#pragma once

#include <spillway/baselines/join/drop_newest.hpp>
#include <spillway/baselines/join/fifo.hpp>
#include <spillway/baselines/join/random.hpp>
#include <spillway/baselines/join/universe.hpp>
#include <spillway/core/multi/multi_policy.hpp>

namespace spillway {

struct MultiFifo : MultiPolicy {
  static constexpr JoinPolicyInfo kInfo = Fifo::kInfo;

  Slot victim(const HeldStreams& held) override { return held.oldest(); }
  void serialize(StateArchive& /*archive*/) override {}
};

struct MultiDropNewest : MultiPolicy {
  static constexpr JoinPolicyInfo kInfo = DropNewest::kInfo;

  Slot victim(const HeldStreams& held) override { return held.newest(); }
  void serialize(StateArchive& /*archive*/) override {}
};

class MultiTtl : public MultiFifo {
 public:
  static constexpr std::string_view kMeaning = "age after which that stream's tuples go (default: never)";
  static constexpr PerStream<ParameterInfo> kParameters{{{"stream1", ParameterKind::Duration, kMeaning},
                                                         {"stream2", ParameterKind::Duration, kMeaning},
                                                         {"stream3", ParameterKind::Duration, kMeaning},
                                                         {"stream4", ParameterKind::Duration, kMeaning},
                                                         {"stream5", ParameterKind::Duration, kMeaning},
                                                         {"stream6", ParameterKind::Duration, kMeaning},
                                                         {"stream7", ParameterKind::Duration, kMeaning},
                                                         {"stream8", ParameterKind::Duration, kMeaning}}};
  static constexpr JoinPolicyInfo kInfo{
      .name = "ttl", .summary = "drops at a set age per stream; fifo when full", .parameters = kParameters};

  MultiTtl(const MultiJoinConfig& config, const Parameters& parameters) {
    for (std::size_t stream = 0; stream < kMaxStreams; ++stream) {
      ages_[stream] = parameters.duration(kParameters[stream].name, kForever);
      if (stream >= config.links.streams() && ages_[stream] != kForever)
        throw std::invalid_argument("the join has no " + std::string(kParameters[stream].name));
    }
  }

  [[nodiscard]] Age max_age(std::size_t stream) const override { return ages_[stream]; }
  void serialize(StateArchive& /*archive*/) override {}

 private:
  PerStream<Age> ages_{};
};

class MultiRandom : public MultiPolicy {
 public:
  static constexpr JoinPolicyInfo kInfo = RandomDrop::kInfo;

  MultiRandom(const MultiJoinConfig& config, const Parameters& /*parameters*/) : sampler_(config.limits()) {}

  void admitted(Slot slot, const HeldStreams& /*held*/) override { sampler_.add(slot, Side::Left); }
  void leaving(Slot slot, const HeldStreams& /*held*/) override { sampler_.remove(slot, Side::Left); }
  Slot victim(const HeldStreams& /*held*/) override { return sampler_.draw(Pool::Both); }

  [[nodiscard]] std::size_t statistics_bytes() const override { return sampler_.bytes(); }
  void serialize(StateArchive& archive) override { archive(sampler_); }

 private:
  SlotSampler sampler_;
};

class MultiUniverse : public MultiPolicy {
 public:
  static constexpr JoinPolicyInfo kInfo = Universe::kInfo;

  MultiUniverse(const MultiJoinConfig& config, const Parameters& /*parameters*/)
      : order_({config.limits()}) {}

  void admitted(Slot slot, const HeldStreams& held) override {
    const KeySlot key = held[slot].key;
    if (held.size_of_key(key) == 1) keys_.push(key, order_.rank(held.hash(key)));
  }
  void leaving(Slot slot, const HeldStreams& held) override {
    if (held.size_of_key(held[slot].key) == 1) keys_.erase(held[slot].key);
  }
  Slot victim(const HeldStreams& held) override { return held.oldest_of_key(keys_.top().id); }

  [[nodiscard]] std::size_t statistics_bytes() const override { return keys_.bytes(); }
  void serialize(StateArchive& archive) override { archive(keys_); }

 private:
  Universe order_;
  IndexedHeap<std::uint64_t> keys_;
};

}  // namespace spillway
