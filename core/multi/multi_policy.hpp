// What a policy for a join of several streams is. It watches and names victims; the operator owns the tuples.
#pragma once

#include <memory>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/multi/held_streams.hpp>

namespace spillway {

// The limits are as in JoinConfig, and apply after each event to the tuples of all streams together.
struct MultiJoinConfig {
  StreamLinks links;
  std::size_t memory = kUnlimited;
  std::uint64_t seed = 1;
  std::optional<std::size_t> bytes{};
  std::optional<std::size_t> budget{};
  std::size_t row_bytes = 0;

  [[nodiscard]] JoinConfig limits() const {
    return {.interval = {},
            .memory = memory,
            .seed = seed,
            .bytes = bytes,
            .budget = budget,
            .row_bytes = row_bytes};
  }
};

// What a footprint allows for a key, which has a list for each stream.
inline std::size_t bytes_per_key(const StreamLinks& links) { return kBytesPerKey + 96 * links.streams(); }

struct MultiArrival {
  Time time;
  std::uint64_t hash;
  std::size_t stream;
  KeySlot key;  // kNoSlot if no tuple has it
};

// A policy is constructed from a MultiJoinConfig and Parameters, or from nothing. The hooks are in the order
// in which a step calls them.
class MultiPolicy {
 public:
  MultiPolicy() = default;
  MultiPolicy(const MultiPolicy&) = delete;
  MultiPolicy& operator=(const MultiPolicy&) = delete;
  virtual ~MultiPolicy() = default;

  // Asked once: an age past which this stream's tuples are shed, whether or not memory is short.
  [[nodiscard]] virtual Age max_age(std::size_t /*stream*/) const { return kForever; }
  // Every event, whether or not it is then held.
  virtual void observe(const MultiArrival& /*arrival*/, const HeldStreams& /*held*/) {}
  virtual void admitted(Slot /*slot*/, const HeldStreams& /*held*/) {}
  // Asked until it returns kNoSlot: a tuple to drop even if there is room.
  virtual Slot early_victim(const HeldStreams& /*held*/) { return kNoSlot; }
  // Asked while the join is over its limit. It may name the arrival.
  virtual Slot victim(const HeldStreams& held) = 0;
  // The tuple is still held during this call.
  virtual void leaving(Slot /*slot*/, const HeldStreams& /*held*/) {}

  // What the policy remembers beside the held tuples.
  [[nodiscard]] virtual std::size_t statistics_bytes() const { return 0; }
  // A policy opts in to being saved by overriding it.
  virtual void serialize(StateArchive& /*archive*/) {}
};

template <std::derived_from<MultiPolicy> Policy>
std::unique_ptr<MultiPolicy> make_multi_policy(const MultiJoinConfig& config,
                                               const Parameters& parameters = {}) {
  if constexpr (std::default_initializable<Policy>) {
    return std::make_unique<Policy>();
  } else {
    return std::make_unique<Policy>(config, parameters);
  }
}

}  // namespace spillway
