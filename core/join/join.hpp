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

#include <spillway/core/join/byte_ledger.hpp>
#include <spillway/core/join/held_tuples.hpp>
#include <spillway/core/join/match_marks.hpp>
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
  // Of an outer join's tuples that made no pair: those that expired, and those that were shed.
  std::uint64_t unmatched = 0;
  std::uint64_t unknown = 0;
  // Where tuples have sizes.
  std::size_t peak_bytes = 0;
  double bytes_over_steps = 0;
  std::size_t peak_footprint = 0;

  [[nodiscard]] double mean_memory() const {
    return steps == 0 ? 0 : static_cast<double>(held_over_steps) / static_cast<double>(steps);
  }
};

// A listener that only lets the join count.
struct CountOnly {};

// An interval join that keeps within its limits between steps. A push throws OverBudget if no victim helps.
//
// Each call takes a listener, which may offer any of
//
//   void operator()(const Payload& left, const Payload& right);   a result
//   void departed(const Payload&, Departure);                     a tuple left, or was never held
//   void unmatched(const Payload&, Departure);                    just before, for an outer join's unpaired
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
      : config_(config),
        policy_(std::move(policy)),
        ripening_(config.interval),
        ledger_(config),
        marks_(config.interval) {
    if (config.interval.lower > config.interval.upper) {
      throw std::invalid_argument("the interval's lower bound is above its upper bound");
    }
    if (config.budget && (config.split != Split::Shared || config.step != StepRule::Tuple))
      throw std::invalid_argument("a budget needs Split::Shared and StepRule::Tuple");
    for (const Side side : kSides) {
      const Age reach = config.interval.reach(side);
      const Age max_age = std::min(reach, policy_.max_age(side));
      rules_[side] = {.max_age = max_age,
                      .pool = config.split == Split::Shared ? Pool::Both : pool_of(side),
                      .waits = config.interval.waits(side),
                      .is_outer = keeps(config.outer, side),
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
      if (rules_[event.side].is_outer) report_unmatched(listener, event.payload, Departure::Shed);
      report(listener, event.payload, Departure::Expired);
      return 0;
    }

    KeySlot key = held_.find_key(hash, [&](KeySlot held) { return keys_[held] == event.key; });
    const std::size_t results = meet(event, key, listener);
    counts_.results += results;
    policy_.observe(arrival, held_);

    const Side side = event.side;
    const SideRules& rules = rules_[side];
    const bool ends_step = config_.step == StepRule::Tuple;
    if (follows_matches_ && results > 0) key = settle_matches(arrival, key, results, listener);
    Prospect prospect = !rules.waits                            ? Prospect::Done
                        : held_.size(rules.pool) >= rules.limit ? Prospect::Crowded
                                                                : Prospect::Fits;
    if (!is_plain_) prospect = prospect_of(arrival, key, results, prospect);

    if (prospect == Prospect::Done ||
        (ends_step && prospect != Prospect::Fits &&
         (prospect == Prospect::TooLarge || policy_.refuses(arrival, rules.pool, held_)))) {
      const Departure why = prospect == Prospect::Done ? Departure::Expired : Departure::Shed;
      counts_.shed += why == Departure::Shed ? 1 : 0;
      if (rules.is_outer && results == 0) report_unmatched(listener, event.payload, why);
      report(listener, event.payload, why);
    } else {
      admit(std::move(event), key, arrival, results > 0);
    }

    if (ends_step) {
      drop_early(listener);
      shed_to_limit(side, listener);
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
    if (counts_bytes_) drop_too_large(listener);
    drop_early(listener);
    for (const Side side : kSides) shed_to_limit(side, listener);
    count_step();
  }

  // The input has ended, so every tuple expires.
  template <class Listener = CountOnly>
  void finish(Listener&& listener = {}) {
    end_tick(listener);
    while (held_.size() > 0) remove_apart(held_.oldest(Pool::Both), Departure::Expired, listener);
  }

  // Changes the memory limit. A lower one sheds at once, or when an open tick ends.
  template <class Listener = CountOnly>
  void resize(std::size_t memory, Listener&& listener = {}) {
    config_.memory = tuples_told_ = memory;
    set_limits();
    policy_.resized(memory);
    if (tick_is_open_) return;
    for (const Side side : kSides) shed_to_limit(side, listener);
  }

  void prefetch(std::uint64_t hash) const {
    held_.prefetch(hash);
    policy_.prefetch(hash);
  }

  [[nodiscard]] std::size_t size() const { return held_.size(); }
  // Where tuples have sizes.
  [[nodiscard]] std::size_t bytes() const { return ledger_.bytes(); }
  [[nodiscard]] std::size_t footprint() const { return ledger_.footprint(held_, policy_.statistics_bytes()); }
  [[nodiscard]] const JoinCounts& counts() const { return counts_; }
  [[nodiscard]] const JoinConfig& config() const { return config_; }
  [[nodiscard]] const Policy& policy() const { return policy_; }

 private:
  struct SideRules {
    Age max_age = 0;
    std::size_t limit = 0;
    Pool pool = Pool::Both;
    bool waits = false;
    bool is_outer = false;
    Departure past_max_age = Departure::Expired;
  };

  // What is to become of an arrival.
  enum class Prospect : std::uint8_t { Fits, Crowded, TooLarge, Done };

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
  void report_unmatched(Listener& listener, const Payload& payload, Departure why) {
    ++(why == Departure::Expired ? counts_.unmatched : counts_.unknown);
    if constexpr (requires { listener.unmatched(payload, why); }) listener.unmatched(payload, why);
  }

  [[nodiscard]] std::size_t budgeted_statistics() const {
    return ledger_.has_budget() ? policy_.statistics_bytes() : 0;
  }

  Prospect prospect_of(const Arrival& arrival, KeySlot key, std::size_t results, Prospect by_count) {
    if (counts_bytes_) ledger_.set_waiting(arrival.attributes.waiting_bytes);
    if (takes_first_ && arrival.side == Side::Left && results > 0) return Prospect::Done;
    if (!counts_bytes_ || by_count == Prospect::Done) return by_count;
    const std::size_t size = ledger_.size_of(arrival.attributes);
    const std::size_t statistics = budgeted_statistics();
    if (!ledger_.is_over(arrival.side, held_, statistics, size,
                         kBytesPerTuple + (key == kNoSlot ? kBytesPerKey : 0)))
      return by_count;
    return ledger_.cannot_hold(arrival.side, size, statistics) ? Prospect::TooLarge : Prospect::Crowded;
  }

  // Gives the key's slot, which it loses if its last tuples leave.
  template <class Listener>
  KeySlot settle_matches(const Arrival& arrival, KeySlot key, std::size_t results, Listener& listener) {
    const Side partners = other(arrival.side);
    if (takes_first_ && partners == Side::Right) {
      if (rules_[partners].is_outer) marks_.set(held_.group(key, partners).oldest, true);
      return key;
    }
    if (rules_[partners].is_outer) marks_.group_met(key, partners, arrival.time, arrival.sequence);
    if (!takes_first_) return key;
    const bool loses_key =
        results == held_.group(key, Side::Left).size && held_.group(key, Side::Right).size == 0;
    for (; results > 0; --results)
      remove_apart(held_.group(key, Side::Left).oldest, Departure::Expired, listener);
    return loses_key ? kNoSlot : key;
  }

  // A tick's tuples meet each other at no cost, so one that can never be held stays until it ends.
  template <class Listener>
  void drop_too_large(Listener& listener) {
    for (const Side side : kSides) {
      for (Slot next = held_.side(side).newest; next != kNoSlot && held_.age(next) == 0;) {
        const Slot slot = std::exchange(next, held_[next].in_side.older);
        if (ledger_.cannot_hold(side, ledger_.size_of(slot), 0))
          remove_apart(slot, Departure::Shed, listener);
      }
    }
  }

  template <class Listener>
  std::size_t meet(const Event& event, KeySlot key, Listener& listener) {
    constexpr bool kWantsPairs = std::invocable<Listener&, const Payload&, const Payload&>;
    static_assert(
        kWantsPairs || std::same_as<Listener, CountOnly> ||
            requires { listener.departed(event.payload, Departure::Shed); } ||
            requires { listener.unmatched(event.payload, Departure::Shed); },
        "a listener takes (const Payload& left, const Payload& right), or has departed() or unmatched()");

    const TupleList& partners = held_.group(key, other(event.side));
    std::size_t results = partners.size;
    if (ripening_.applies() && results > 0) results = ripening_.ripe(key);
    if (takes_first_ && event.side == Side::Left) results = std::min<std::size_t>(results, 1);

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

  [[gnu::always_inline]] void admit(Event&& event, KeySlot key, const Arrival& arrival, bool has_matched) {
    if (key == kNoSlot) {
      key = held_.add_key(arrival.hash);
      grown_to(keys_, key) = std::move(event.key);
    }
    const Slot slot = held_.add(key, arrival.side, arrival.sequence);
    grown_to(payloads_, slot) = std::move(event.payload);
    if (!is_plain_) {
      if (counts_bytes_) ledger_.add(slot, arrival.side, ledger_.size_of(arrival.attributes));
      if (rules_[arrival.side].is_outer) marks_.set(slot, has_matched);
    }
    if (ripening_.applies()) ripening_.admitted(slot, held_);
    policy_.admitted(slot, arrival, held_);
  }

  template <class Listener>
  [[gnu::always_inline]] void remove(Slot slot, Departure why, Listener& listener) {
    const Payload& payload = *payloads_[slot];  // NOLINT(bugprone-unchecked-optional-access): held
    if (!is_plain_) {
      const Side side = held_[slot].side;
      if (counts_bytes_) ledger_.remove(slot, side);
      if (rules_[side].is_outer && !marks_.has_matched(slot, held_)) report_unmatched(listener, payload, why);
    }
    report(listener, payload, why);
    policy_.leaving(slot, why, held_);
    if (ripening_.applies()) ripening_.leaving(slot, held_);
    counts_.shed += why == Departure::Shed ? 1 : 0;
    const KeySlot key = held_[slot].key;
    release(payloads_[slot]);
    if (held_.remove(slot)) release(keys_[key]);
  }

  // For the places that are not hot, so that each needs no copy of it.
  template <class Listener>
  [[gnu::noinline]] void remove_apart(Slot slot, Departure why, Listener& listener) {
    remove(slot, why, listener);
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
  [[gnu::always_inline]] void shed_to_limit(Side side, Listener& listener) {
    const SideRules& rules = rules_[side];
    while (held_.size(rules.pool) > rules.limit || (counts_bytes_ && is_over_in_bytes(side))) {
      remove(checked(policy_.victim(rules.pool, held_), rules.pool), Departure::Shed, listener);
    }
  }

  [[nodiscard]] bool is_over_in_bytes(Side side) const {
    if (!ledger_.is_over(side, held_, budgeted_statistics())) return false;
    if (held_.size() == 0) [[unlikely]]
      give_up();
    return true;
  }

  [[noreturn, gnu::noinline]] void give_up() const { throw OverBudget(footprint(), ledger_.budget()); }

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
    if (counts_bytes_) count_bytes();
    policy_.step_ended(held_);
  }

  void count_bytes() {
    counts_.peak_bytes = std::max(counts_.peak_bytes, bytes());
    counts_.bytes_over_steps += static_cast<double>(static_cast<std::int64_t>(bytes()));
    counts_.peak_footprint = std::max(counts_.peak_footprint, footprint());
    if (held_.size() >= tuples_told_ && config_.memory == kUnlimited) [[unlikely]]
      raise_tuples_told();
  }

  [[gnu::noinline]] void raise_tuples_told() { policy_.resized(tuples_told_ = 2 * held_.size() + 1); }

  JoinConfig config_;
  Policy policy_;
  PerSide<SideRules> rules_;
  HeldTuples held_;
  Ripening ripening_;
  std::vector<std::optional<Key>> keys_;          // by KeySlot
  std::vector<std::optional<Payload>> payloads_;  // by Slot
  JoinCounts counts_;
  ByteLedger ledger_;
  MatchMarks marks_;
  std::size_t tuples_told_ = tuples_told_to_policy(config_);
  bool counts_bytes_ = config_.limits_bytes() || config_.row_bytes > 0;
  bool takes_first_ = config_.match == Match::First;
  bool follows_matches_ = takes_first_ || config_.outer != Outer::None;
  bool is_plain_ = !counts_bytes_ && !follows_matches_;
  bool tick_is_open_ = false;
};

}  // namespace spillway
