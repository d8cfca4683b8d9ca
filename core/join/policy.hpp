// What a join policy is. It watches the join and names victims; the operator owns the tuples.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <spillway/core/join/held_tuples.hpp>
#include <spillway/core/join/key_counts.hpp>
#include <spillway/core/join/model.hpp>
#include <spillway/core/name_source.hpp>
#include <spillway/core/parameters.hpp>

namespace spillway {

// A policy's `static constexpr kInfo`, by which the harness lists and runs it.
struct JoinPolicyInfo {
  std::string_view name;
  std::string_view summary;
  std::span<const ParameterInfo> parameters{};
  bool sees_future = false;         // only then is it given the whole trace's key counts
  bool needs_weights = false;       // so it applies only where tuples carry them
  bool needs_completeness = false;  // likewise
};

class StreamLinks;

// What a policy is constructed from.
struct JoinSetup {
  JoinConfig config;
  Parameters parameters{};
  const KeyCounts* future = nullptr;   // must outlive the policy
  const StreamLinks* links = nullptr;  // in place of the interval, for the entries of a join of more streams
  NameSource key_names{};
};

struct Arrival {
  Time time;
  std::uint64_t hash;
  std::uint64_t sequence;  // how many events came before it
  Side side;
  const Attributes& attributes;
};

// What a policy needs of the store. All but the first serve only a plain join.
enum class StoreKind : std::uint8_t {
  General,  // HeldTuples, for every kind of join
  Linked,   // the same, in an operator that is compiled a second time without the other kinds' branches
  Counted,  // only HeldSides, which its hooks take in place of HeldTuples
  // HeldGroups<Policy::Statistics>, where the victim is always its group's oldest. It serves batches, and
  // BoundedJoin takes Linked for it, so the hooks must take either view.
  Statistics,
  Ring,  // nothing: the oldest tuple always goes, and only `max_age` is called
};

// A policy opts in with `static constexpr StoreFor<Itself> kStore{kind}`. It names itself so that one
// derived from it, whose hooks may need more, does not inherit the choice.
template <class Policy>
struct StoreFor {
  StoreKind kind;
};

template <class Policy>
constexpr StoreKind store_kind_of() {
  if constexpr (requires { requires std::same_as<decltype(Policy::kStore), const StoreFor<Policy>>; }) {
    return Policy::kStore.kind;
  } else {
    return StoreKind::General;
  }
}

// The optional hooks, in the order in which a step calls them. A policy derives from this and hides the
// ones that it needs; nothing is virtual. It may also define
//
//   void matched(Slot, const HeldTuples&);
//
// to hear of each held tuple that an arrival meets, which costs a visit per result; and
//
//   void serialize(StateArchive&);
//
// to have its state saved and restored; and
//
//   std::size_t statistics_growth(std::size_t slot) const;
//
// to tell a budget how much more it would take at once if that slot came into use, where its lists do not
// simply double at each power of two.
struct JoinHooks {
  // Asked once: an age past which this side's tuples are shed, whether or not memory is short.
  static Age max_age(Side /*side*/) { return kForever; }
  // This key will arrive soon.
  static void prefetch(std::uint64_t /*hash*/) {}
  // Every event, whether or not it is then held.
  static void observe(const Arrival& /*arrival*/, const HeldSides& /*held*/) {}
  // A shortcut, asked when the pool is full: true says that `victim` would name this very arrival.
  static bool refuses(const Arrival& /*arrival*/, Pool /*pool*/, const HeldSides& /*held*/) { return false; }
  static void admitted(Slot /*slot*/, const Arrival& /*arrival*/, const HeldSides& /*held*/) {}
  // Asked at the end of each step, until it returns kNoSlot: a tuple to drop even if there is room.
  static Slot early_victim(const HeldSides& /*held*/) { return kNoSlot; }
  // The tuple is still held during this call.
  static void leaving(Slot /*slot*/, Departure /*why*/, const HeldSides& /*held*/) {}
  static void step_ended(const HeldSides& /*held*/) {}
  static void resized(std::size_t /*memory*/) {}
  // What the policy remembers beside the held tuples.
  static std::size_t statistics_bytes() { return 0; }
};

// Whether a view is the general store's. No other is given tuples with sizes.
template <class Held>
inline constexpr bool kMayHaveSizes = std::same_as<Held, HeldTuples>;

// `victim` is called while the pool is over its limit, and names one of the pool's tuples.
template <class Policy>
concept JoinPolicy = std::derived_from<Policy, JoinHooks> &&
    requires(Policy policy, Pool pool, const HeldTuples& held) {
  { policy.victim(pool, held) } -> std::same_as<Slot>;
};

template <class Policy>
concept WatchesMatches = requires(Policy policy, Slot slot, const HeldTuples& held) {
  policy.matched(slot, held);
};

// A shortcut for a policy on StoreKind::Counted, asked when the pool is full. It names the tuple whose slot
// the arrival takes, or kNoSlot to shed the arrival, and stands for `refuses`, `admitted`, `victim` and
// `leaving`.
template <class Policy>
concept DisplacesInPlace = requires(Policy policy, const Arrival& arrival, const HeldSides& held) {
  { policy.displaced(arrival, held) } -> std::same_as<Slot>;
};

// Under a limit in bytes, a policy is still told a count of tuples, by which it may size its tables. No more
// are held until `resized` has raised it.
constexpr std::size_t tuples_told_to_policy(const JoinConfig& config) {
  constexpr std::size_t kMaxAtFirst = std::size_t{1} << 20U;
  if (!config.limits_bytes() || config.memory != kUnlimited) return config.memory;
  return std::min(
      {config.bytes.value_or(kUnlimited), config.budget.value_or(kUnlimited) / kBytesPerTuple, kMaxAtFirst});
}

// A policy that needs nothing from the setup may leave its constructor out.
template <JoinPolicy Policy>
Policy make_policy(const JoinSetup& setup) {
  if constexpr (std::is_aggregate_v<Policy> || !std::constructible_from<Policy, const JoinSetup&>) {
    return Policy{};
  } else {
    if (!setup.config.limits_bytes()) return Policy(setup);
    JoinSetup told = setup;
    told.config.memory = tuples_told_to_policy(setup.config);
    return Policy(told);
  }
}

}  // namespace spillway
