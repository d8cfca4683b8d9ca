#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <spillway/core/join/held_tuples.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/join/ripening.hpp>
#include <spillway/core/policy_error.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/random.hpp>

namespace spillway {

struct JoinCounts {
  std::uint64_t events = 0;
  std::uint64_t results = 0;
  std::uint64_t shed = 0;
  std::uint64_t late = 0;  // events ignored because their time had passed
  std::uint64_t steps = 0;
  std::uint64_t held_over_steps = 0;  // the sum of the tuples held after each step
  std::size_t peak_memory = 0;

  [[nodiscard]] double mean_memory() const {
    return steps == 0 ? 0 : static_cast<double>(held_over_steps) / static_cast<double>(steps);
  }
};

// A listener that only lets the join count.
struct CountOnly {};

// An interval join that never holds more than `config.memory` tuples between steps.
//
// Each call takes a listener, which may offer either or both of
//
//   void operator()(const Payload& left, const Payload& right);   a result
//   void departed(const Payload&, Departure);                     a tuple left, or was never held
//
// and must not call back into the join.
template <std::equality_comparable Key, std::movable Payload, JoinPolicy Policy, class Hash = std::hash<Key>>
class Join {
 public:
  struct Event {
    Side side;
    Time time;
    Key key;
    Payload payload{};
  };

  explicit Join(const JoinConfig& config, const Parameters& parameters = {})
      : Join(config, make_policy<Policy>({config, parameters})) {}

  Join(const JoinConfig& config, Policy policy)
      : config_(config), policy_(std::move(policy)), ripening_(config.interval) {
    if (config.interval.lower > config.interval.upper) {
      throw std::invalid_argument("the interval's lower bound is above its upper bound");
    }
    for (const Side side : kSides) {
      const Age reach = config.interval.reach(side);
      const Age max_age = std::min(reach, policy_.max_age(side));
      rules_[side] = {.max_age = max_age,
                      .pool = config.split == Split::Shared ? Pool::Both : pool_of(side),
                      .waits = config.interval.waits(side),
                      .past_max_age = max_age < reach ? Departure::Shed : Departure::Expired};
    }
    set_limits();
  }

  // Takes the next event, and returns how many results it made. An event from before the latest time
  // meets nothing, is not held, and is counted as late.
  template <class Listener = CountOnly>
  std::size_t push(Event event, Listener&& listener = {}, const Attributes& attributes = {}) {
    const std::uint64_t hash = mix(Hash{}(event.key));
    return push_hashed(std::move(event), hash, listener, attributes);
  }

  // The same, for a caller that has a well-mixed hash of the key. Use one or the other throughout.
  template <class Listener>
  [[gnu::always_inline]] std::size_t push_hashed(Event event, std::uint64_t hash, Listener& listener,
                                                 const Attributes& attributes) {
    advance_to(event.time, listener);
    const Arrival arrival{event.time, hash, counts_.events++, event.side, attributes};
    if (event.time < held_.now()) [[unlikely]] {
      ++counts_.late;
      report(listener, event.payload, Departure::Expired);
      return 0;
    }

    const KeySlot key = held_.find_key(hash, [&](KeySlot held) { return keys_[held] == event.key; });
    const std::size_t results = meet(event, key, listener);
    counts_.results += results;
    policy_.observe(arrival, held_);

    const SideRules& rules = rules_[event.side];
    const bool ends_step = config_.step == StepRule::Tuple;
    if (!rules.waits) {
      report(listener, event.payload, Departure::Expired);
    } else if (ends_step && held_.size(rules.pool) >= rules.limit &&
               policy_.refuses(arrival, rules.pool, held_)) {
      ++counts_.shed;
      report(listener, event.payload, Departure::Shed);
    } else {
      admit(std::move(event), key, arrival);
    }

    if (ends_step) {
      drop_early(listener);
      shed_to_limit(rules, listener);
      count_step();
    } else {
      tick_is_open_ = true;
    }
    return results;
  }

  // Moves time on without an event, so that an idle join lets go of what has expired.
  template <class Listener = CountOnly>
  [[gnu::always_inline]] void advance_to(Time time, Listener&& listener = {}) {
    if (time <= held_.now()) return;
    if (tick_is_open_) end_tick(listener);
    held_.set_now(time);
    if (ripening_.applies()) ripening_.time_advanced(held_);
    expire(Side::Left, listener, std::greater<>{});
    expire(Side::Right, listener, std::greater<>{});
  }

  // Under StepRule::Tick, ends the open step now rather than when a later time comes.
  template <class Listener = CountOnly>
  [[gnu::noinline]] void end_tick(Listener&& listener = {}) {
    if (!std::exchange(tick_is_open_, false)) return;
    for (const Side side : kSides) expire(side, listener, std::greater_equal<>{});
    drop_early(listener);
    for (const Side side : kSides) shed_to_limit(rules_[side], listener);
    count_step();
  }

  // Changes the memory limit. A lower one sheds at once, or when an open tick ends.
  template <class Listener = CountOnly>
  void resize(std::size_t memory, Listener&& listener = {}) {
    config_.memory = memory;
    set_limits();
    policy_.resized(memory);
    if (tick_is_open_) return;
    for (const Side side : kSides) shed_to_limit(rules_[side], listener);
  }

  void prefetch(std::uint64_t hash) const {
    held_.prefetch(hash);
    policy_.prefetch(hash);
  }

  [[nodiscard]] std::size_t size() const { return held_.size(); }
  [[nodiscard]] const JoinCounts& counts() const { return counts_; }
  [[nodiscard]] const JoinConfig& config() const { return config_; }
  [[nodiscard]] const Policy& policy() const { return policy_; }

 private:
  struct SideRules {
    Age max_age = 0;
    std::size_t limit = 0;
    Pool pool = Pool::Both;
    bool waits = false;
    Departure past_max_age = Departure::Expired;
  };

  void set_limits() {
    for (const Side side : kSides) {
      rules_[side].limit = config_.split == Split::Shared
                               ? config_.memory
                               : even_share(config_.memory, 2, static_cast<std::size_t>(side));
    }
  }

  template <class Listener>
  static void report(Listener& listener, const Payload& payload, Departure why) {
    if constexpr (requires { listener.departed(payload, why); }) listener.departed(payload, why);
  }

  template <class Listener>
  std::size_t meet(const Event& event, KeySlot key, Listener& listener) {
    constexpr bool kWantsPairs = std::invocable<Listener&, const Payload&, const Payload&>;
    static_assert(
        kWantsPairs || std::same_as<Listener, CountOnly> ||
            requires { listener.departed(event.payload, Departure::Shed); },
        "a listener takes (const Payload& left, const Payload& right), or has departed()");

    const TupleList& partners = held_.group(key, other(event.side));
    std::size_t results = partners.size;
    if (ripening_.applies() && results > 0) results = ripening_.ripe(key);

    if constexpr (kWantsPairs || WatchesMatches<Policy>) {
      Slot slot = partners.oldest;
      for (std::size_t met = 0; met < results; ++met, slot = held_[slot].in_group.newer) {
        if constexpr (WatchesMatches<Policy>) policy_.matched(slot, held_);
        if constexpr (kWantsPairs) {
          const Payload& partner = *payloads_[slot];  // NOLINT(bugprone-unchecked-optional-access): held
          const bool is_left = event.side == Side::Left;
          listener(is_left ? event.payload : partner, is_left ? partner : event.payload);
        }
      }
    }
    return results;
  }

  [[gnu::always_inline]] void admit(Event&& event, KeySlot key, const Arrival& arrival) {
    if (key == kNoSlot) {
      key = held_.add_key(arrival.hash);
      grown_to(keys_, key) = std::move(event.key);
    }
    const Slot slot = held_.add(key, arrival.side, arrival.sequence);
    grown_to(payloads_, slot) = std::move(event.payload);
    if (ripening_.applies()) ripening_.admitted(slot, held_);
    policy_.admitted(slot, arrival, held_);
  }

  template <class Listener>
  [[gnu::always_inline]] void remove(Slot slot, Departure why, Listener& listener) {
    report(listener, *payloads_[slot], why);  // NOLINT(bugprone-unchecked-optional-access): held
    policy_.leaving(slot, why, held_);
    if (ripening_.applies()) ripening_.leaving(slot, held_);
    counts_.shed += why == Departure::Shed ? 1 : 0;
    const KeySlot key = held_[slot].key;
    release(payloads_[slot]);
    if (held_.remove(slot)) release(keys_[key]);
  }

  template <class Value>
  static void release(std::optional<Value>& value) {
    if constexpr (!std::is_trivially_destructible_v<Value>) value.reset();
  }

  template <class Listener, class IsPast>
  [[gnu::always_inline]] void expire(Side side, Listener& listener, IsPast is_past) {
    const TupleList& tuples = held_.side(side);
    while (tuples.size > 0 && is_past(held_.age(tuples.oldest), rules_[side].max_age)) {
      remove(tuples.oldest, rules_[side].past_max_age, listener);
    }
  }

  template <class Listener>
  void drop_early(Listener& listener) {
    for (Slot slot = policy_.early_victim(held_); slot != kNoSlot; slot = policy_.early_victim(held_)) {
      remove(checked(slot, Pool::Both), Departure::Shed, listener);
    }
  }

  template <class Listener>
  [[gnu::always_inline]] void shed_to_limit(const SideRules& rules, Listener& listener) {
    while (held_.size(rules.pool) > rules.limit) {
      remove(checked(policy_.victim(rules.pool, held_), rules.pool), Departure::Shed, listener);
    }
  }

  [[nodiscard]] Slot checked(Slot victim, Pool pool) const {
    if (!held_.holds(victim, pool)) [[unlikely]] {
      reject(victim);
    }
    return victim;
  }

  [[noreturn, gnu::noinline]] void reject(Slot victim) const {
    std::string who = "the policy";
    if constexpr (requires { Policy::kInfo.name; }) {
      constexpr auto kName = Policy::kInfo.name;
      who.append(" '").append(kName).append("'");
    }
    throw PolicyError(who + " named slot " + std::to_string(victim) + " as its victim, but that slot " +
                      (held_.holds(victim) ? "is not in the full pool" : "holds no tuple") +
                      "; it must name a slot for which held.holds(slot, pool) is true");
  }

  void count_step() {
    ++counts_.steps;
    counts_.held_over_steps += held_.size();
    counts_.peak_memory = std::max(counts_.peak_memory, held_.size());
    policy_.step_ended(held_);
  }

  JoinConfig config_;
  Policy policy_;
  PerSide<SideRules> rules_;
  HeldTuples held_;
  Ripening ripening_;
  std::vector<std::optional<Key>> keys_;          // by KeySlot
  std::vector<std::optional<Payload>> payloads_;  // by Slot
  JoinCounts counts_;
  bool tick_is_open_ = false;
};

}  // namespace spillway
