#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <spillway/core/join/byte_ledger.hpp>
#include <spillway/core/join/counts.hpp>
#include <spillway/core/join/match_marks.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/join/stores/ring_batch.hpp>
#include <spillway/core/join/stores/store_of.hpp>
#include <spillway/core/policy_error.hpp>
#include <spillway/core/support/random.hpp>

namespace spillway {

// A listener that only lets the join count.
struct CountOnly {};

template <class Key, class Payload>
struct KeyedEvent {
  Side side;
  Time time;
  Key key;
  Payload payload{};
};

// An interval join that keeps within its limits between steps. A push throws OverBudget if no victim helps.
//
// Each call takes a listener, which may offer any of
//
//   void operator()(const Payload& left, const Payload& right);   a result
//   void departed(const Payload&, Departure);                     a tuple left, or was never held
//   void unmatched(const Payload&, Departure);                    just before, for an outer join's unpaired
//   bool wants_pairs();                                           if not, results are only counted
//
// and must not call back into the join. Every kind of store gives the same results in the same order.
template <std::equality_comparable Key, std::movable Payload, JoinPolicy Policy, class Hash = std::hash<Key>,
          StoreKind Kind = StoreKind::General>
class Join {
 public:
  using Event = KeyedEvent<Key, Payload>;

  explicit Join(const JoinConfig& config, const Parameters& parameters = {})
      : Join(config, make_policy<Policy>({config, parameters})) {}

  Join(const JoinConfig& config, Policy policy)
      : config_(config),
        policy_(std::move(policy)),
        store_(config.interval),
        ledger_(config, bytes_per_key(config.outer)),
        marks_(config.interval) {
    if (config.interval.lower > config.interval.upper) {
      throw std::invalid_argument("the interval's lower bound is above its upper bound");
    }
    if (config.budget && (config.split != Split::Shared || config.step != StepRule::Tuple))
      throw std::invalid_argument("a budget needs Split::Shared and StepRule::Tuple");
    if (!kIsGeneral && !config.is_plain()) throw std::invalid_argument("that store needs a plain join");
    for (const Side side : kSides) {
      const Age reach = config.interval.reach(side);
      const Age max_age = std::min(reach, policy_.max_age(side));
      rules_[side] = {
          {max_age, config.interval.waits(side), max_age < reach ? Departure::Shed : Departure::Expired}};
      rules_[side].pool = config.split == Split::Shared ? Pool::Both : pool_of(side);
      rules_[side].is_outer = keeps(config.outer, side);
    }
    set_limits();
    if constexpr (kIsGeneral) {
      if (counts_bytes_) store_.save_room();
    }
  }

  // Takes the next event, and returns how many results it made. An event from before the latest time
  // meets nothing, is not held, and is counted as late.
  template <class Listener = CountOnly>
  std::size_t push(Event&& event, Listener&& listener = {}, const Attributes& attributes = {}) {
    const std::uint64_t hash = mix(Hash{}(event.key));
    return push_hashed(std::move(event), hash, listener, attributes);
  }

  // The same, for a caller that has a well-mixed hash of the key. Use one or the other throughout.
  template <class Listener>
  [[gnu::always_inline]] std::size_t push_hashed(Event&& event, std::uint64_t hash, Listener& listener,
                                                 const Attributes& attributes) {
    return step(event, hash, listener, attributes, [&] { return store_.find(event.key, hash); });
  }

  // Takes the first of some numbered events, on a store that finds their keys together. Returns how many.
  template <class Listener>
  std::size_t push_some(std::span<const JoinEvent> events, Listener& listener) {
    const auto located = store_.locate(events.first(std::min(events.size(), kLocatedEvents)));
    const JoinEvent* given = events.data();
    for (const auto& found : located) {
      prefetch_ahead<kLocatedEvents>(*given);
      Event event{given->side, given->time, KeyNumber{given->key}, EventNumber{counts_.events}};
      step(event, given->hash, listener, attributes_of(*given),
           [&] { return store_.find_located(found, given->key); });
      ++given;
    }
    return located.size();
  }

  // Takes some of the events at once if no pair has ever been visited, and returns how many. See RingBatch.
  template <class Departed>
  std::size_t count_some(std::span<const JoinEvent> events,
                         Departed departed) requires(Kind == StoreKind::Ring) {
    if (store_.links_groups()) return 0;
    return RingBatch::count(events, store_, {{rules_[Side::Left], rules_[Side::Right]}}, config_.memory,
                            counts_, departed);
  }

  // Moves time on without an event, so that an idle join lets go of what has expired.
  template <class Listener = CountOnly>
  [[gnu::always_inline]] void advance_to(Time time, Listener&& listener = {}) {
    if (time <= store_.now()) return;
    if (kIsGeneral && tick_is_open_) end_tick(listener);
    store_.set_now(time);
    expire(Side::Left, listener);
    expire(Side::Right, listener);
  }

  // Under StepRule::Tick, ends the open step now rather than when a later time comes.
  template <class Listener = CountOnly>
  [[gnu::noinline]] void end_tick([[maybe_unused]] Listener&& listener = {}) {
    if constexpr (kIsGeneral) {
      if (!std::exchange(tick_is_open_, false)) return;
      for (const Side side : kSides) {
        const TupleList& tuples = held().side(side);
        while (tuples.size > 0 && held().age(tuples.oldest) >= rules_[side].max_age)
          remove(tuples.oldest, rules_[side].past_max_age, listener);
      }
      if (counts_bytes_) drop_too_large(listener);
      drop_early(listener);
      for (const Side side : kSides) shed_to_limit(side, listener);
      count_step();
    }
  }

  // The input has ended, so every tuple expires.
  template <class Listener = CountOnly>
  void finish(Listener&& listener = {}) {
    end_tick(listener);
    while (size() > 0) remove_apart(store_.oldest(Pool::Both), Departure::Expired, listener);
  }

  // Changes the memory limit. A lower one sheds at once, or when an open tick ends.
  template <class Listener = CountOnly>
  void resize(std::size_t memory, Listener&& listener = {}) {
    config_.memory = tuples_told_ = memory;
    set_limits();
    policy_.resized(memory);
    if (tick_is_open_) return;
    for (const Side side : kSides) {
      while (is_over_limit(side)) remove_apart(victim(side), Departure::Shed, listener);
    }
  }

  void prefetch(const Key& key, std::uint64_t hash) const {
    store_.prefetch(key, hash);
    policy_.prefetch(hash);
  }

  [[nodiscard]] std::size_t size() const { return store_.size(); }
  // Both are zero unless tuples have sizes.
  [[nodiscard]] std::size_t bytes() const { return ledger_.bytes(); }
  [[nodiscard]] std::size_t footprint() const {
    if constexpr (kIsGeneral)
      return counts_bytes_ ? ledger_.footprint(held(), policy_.statistics_bytes()) : 0;
    return 0;
  }
  [[nodiscard]] std::size_t statistics_bytes() const {
    if constexpr (Kind == StoreKind::Statistics)
      return policy_.statistics_bytes() + store_.statistics_bytes();
    return policy_.statistics_bytes();
  }
  [[nodiscard]] const JoinCounts& counts() const { return counts_; }
  [[nodiscard]] const JoinConfig& config() const { return config_; }
  [[nodiscard]] const Policy& policy() const { return policy_; }

  // It loads only what a join of the same types and configuration has saved.
  void serialize(StateArchive& archive) requires SavesState<Policy> {
    archive(config_.memory, policy_, store_, counts_, ledger_, marks_, tuples_told_, tick_is_open_);
    set_limits();
  }

 private:
  static constexpr bool kIsGeneral = Kind == StoreKind::General;
  static constexpr bool kAsksPolicy = Kind != StoreKind::Ring;
  using Store = StoreOf<Kind, Key, Payload, Policy>;

  struct SideRules : SideLife {
    std::size_t limit = 0;
    Pool pool = Pool::Both;
    bool is_outer = false;
  };

  // What is to become of an arrival.
  enum class Prospect : std::uint8_t { Fits, Crowded, TooLarge, Done };

  [[nodiscard]] const auto& held() const { return store_.held(); }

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
    if (!ledger_.is_over(arrival.side, held(), statistics, size, ledger_.tables_for_arrival(key == kNoSlot)))
      return by_count;
    return ledger_.cannot_hold(arrival.side, size, statistics) ? Prospect::TooLarge : Prospect::Crowded;
  }

  // Gives the key's slot, which it loses if its last tuples leave.
  template <class Listener>
  KeySlot settle_matches(const Arrival& arrival, KeySlot key, std::size_t results, Listener& listener) {
    const Side partners = other(arrival.side);
    if (takes_first_ && partners == Side::Right) {
      if (rules_[partners].is_outer) marks_.set(held().group(key, partners).oldest, true);
      return key;
    }
    if (rules_[partners].is_outer) marks_.group_met(key, partners, arrival.time, arrival.sequence);
    if (!takes_first_) return key;
    const bool loses_key =
        results == held().group(key, Side::Left).size && held().group(key, Side::Right).size == 0;
    for (; results > 0; --results)
      remove_apart(held().group(key, Side::Left).oldest, Departure::Expired, listener);
    return loses_key ? kNoSlot : key;
  }

  // A tick's tuples meet each other at no cost, so one that can never be held stays until it ends.
  template <class Listener>
  void drop_too_large(Listener& listener) {
    for (const Side side : kSides) {
      for (Slot next = held().side(side).newest; next != kNoSlot && held().age(next) == 0;) {
        const Slot slot = std::exchange(next, held()[next].in_side.older);
        if (ledger_.cannot_hold(side, ledger_.size_of(slot), 0))
          remove_apart(slot, Departure::Shed, listener);
      }
    }
  }

  template <class Listener, class Find>
  [[gnu::always_inline]] std::size_t step(Event& event, std::uint64_t hash, Listener& listener,
                                          const Attributes& attributes, Find find) {
    const bool is_late = event.time < store_.now();
    advance_to(event.time, listener);
    const Arrival arrival{event.time, hash, counts_.events++, event.side, attributes};
    if (is_late) [[unlikely]] {
      ++counts_.late;
      turn_away(event, 0, Departure::Expired, Departure::Shed, listener);
      return 0;
    }

    const auto key = find();
    const std::size_t results = meet(event, key, listener);
    counts_.results += results;
    if constexpr (kAsksPolicy) policy_.observe(arrival, store_.held());
    if constexpr (kIsGeneral) {
      place_by_rules(std::move(event), key, arrival, results, listener);
    } else {
      place_plainly(std::move(event), key, arrival, listener);
    }
    return results;
  }

  template <class Listener>
  std::size_t meet(const Event& event, auto key, Listener& listener) {
    constexpr bool kTakesPairs = std::invocable<Listener&, const Payload&, const Payload&>;
    static_assert(
        kTakesPairs || std::same_as<Listener, CountOnly> ||
            requires { listener.departed(event.payload, Departure::Shed); } ||
            requires { listener.unmatched(event.payload, Departure::Shed); },
        "a listener takes (const Payload& left, const Payload& right), or has departed() or unmatched()");

    const bool is_left = event.side == Side::Left;
    std::size_t results = store_.ripe(key, other(event.side));
    if (kIsGeneral && takes_first_ && is_left) results = std::min<std::size_t>(results, 1);

    bool wants_pairs = kTakesPairs;
    if constexpr (requires { listener.wants_pairs(); }) wants_pairs = listener.wants_pairs();
    if (!wants_pairs && !WatchesMatches<Policy>) return results;
    store_.visit_oldest(results, key, other(event.side), [&]([[maybe_unused]] auto slot) {
      if constexpr (kAsksPolicy && WatchesMatches<Policy>) policy_.matched(slot, held());
      if constexpr (kTakesPairs) {
        const Payload& partner = store_.payload(slot);
        if (wants_pairs) listener(is_left ? event.payload : partner, is_left ? partner : event.payload);
      }
    });
    return results;
  }

  template <class Listener>
  [[gnu::always_inline]] void place_plainly(Event&& event, auto key, const Arrival& arrival,
                                            Listener& listener) {
    if (!rules_[arrival.side].waits) {
      report(listener, event.payload, Departure::Expired);
    } else if (size() < config_.memory) {
      admit(std::move(event), key, arrival, false);
    } else if constexpr (Kind == StoreKind::Counted && DisplacesInPlace<Policy>) {
      const Slot slot = policy_.displaced(arrival, held());
      ++counts_.shed;
      report(listener, slot == kNoSlot ? event.payload : store_.payload(checked(slot, Pool::Both)),
             Departure::Shed);
      if (slot != kNoSlot) store_.replace(slot, key, std::move(event.key), std::move(event.payload), arrival);
    } else if (refuses(arrival)) {
      ++counts_.shed;
      report(listener, event.payload, Departure::Shed);
    } else {
      admit(std::move(event), key, arrival, false);
      drop_early(listener);
      if (size() > config_.memory) remove(victim(arrival.side), Departure::Shed, listener);
    }
    drop_early(listener);
    count_step();
  }

  template <class Listener>
  [[gnu::always_inline]] void place_by_rules(Event&& event, KeySlot key, const Arrival& arrival,
                                             std::size_t results, Listener& listener) {
    const SideRules& rules = rules_[arrival.side];
    const bool ends_step = config_.step == StepRule::Tuple;
    if (follows_matches_ && results > 0) key = settle_matches(arrival, key, results, listener);
    Prospect prospect = !rules.waits                             ? Prospect::Done
                        : held().size(rules.pool) >= rules.limit ? Prospect::Crowded
                                                                 : Prospect::Fits;
    if (has_rules_) prospect = prospect_of(arrival, key, results, prospect);

    if (prospect == Prospect::Done ||
        (ends_step && prospect != Prospect::Fits && (prospect == Prospect::TooLarge || refuses(arrival)))) {
      const Departure why = prospect == Prospect::Done ? Departure::Expired : Departure::Shed;
      counts_.shed += why == Departure::Shed ? 1 : 0;
      turn_away(event, results, why, why, listener);
    } else {
      admit(std::move(event), key, arrival, results > 0);
    }

    if (ends_step) {
      drop_early(listener);
      if (ledger_.has_budget()) ledger_.see_statistics(held(), policy_.statistics_bytes());
      shed_to_limit(arrival.side, listener);
      count_step();
    } else {
      tick_is_open_ = true;
    }
  }

  template <class Listener>
  void turn_away(const Event& event, std::size_t results, Departure why, Departure why_unmatched,
                 Listener& listener) {
    if (kIsGeneral && rules_[event.side].is_outer && results == 0)
      report_unmatched(listener, event.payload, why_unmatched);
    report(listener, event.payload, why);
  }

  [[gnu::always_inline]] void admit(Event&& event, auto key, const Arrival& arrival, bool has_matched) {
    [[maybe_unused]] const auto slot =
        store_.add(key, std::move(event.key), std::move(event.payload), arrival);
    if constexpr (kIsGeneral) {
      if (counts_bytes_) ledger_.add(slot, arrival.side, ledger_.size_of(arrival.attributes));
      if (rules_[arrival.side].is_outer) marks_.set(slot, has_matched);
    }
    if constexpr (kAsksPolicy) policy_.admitted(slot, arrival, held());
  }

  template <class Place, class Listener>
  [[gnu::always_inline]] void remove(Place slot, Departure why, Listener& listener) {
    const Payload& payload = store_.payload(slot);
    if constexpr (kIsGeneral) {
      if (has_rules_) {
        const Side side = held()[slot].side;
        if (counts_bytes_) ledger_.remove(slot, side);
        if (rules_[side].is_outer && !marks_.has_matched(slot, held()))
          report_unmatched(listener, payload, why);
      }
    }
    report(listener, payload, why);
    if constexpr (kAsksPolicy) policy_.leaving(slot, why, held());
    counts_.shed += why == Departure::Shed ? 1 : 0;
    store_.remove(slot);
  }

  // For the places that are not hot, so that each needs no copy of it.
  template <class Place, class Listener>
  [[gnu::noinline]] void remove_apart(Place slot, Departure why, Listener& listener) {
    remove(slot, why, listener);
  }

  template <class Listener>
  [[gnu::always_inline]] void expire(Side side, Listener& listener) {
    while (store_.has_older_than(rules_[side].max_age, side))
      remove(store_.oldest(pool_of(side)), rules_[side].past_max_age, listener);
  }

  template <class Listener>
  void drop_early([[maybe_unused]] Listener& listener) {
    if constexpr (kAsksPolicy) {
      for (Slot slot = policy_.early_victim(held()); slot != kNoSlot; slot = policy_.early_victim(held()))
        remove(checked(slot, Pool::Both), Departure::Shed, listener);
    }
  }

  template <class Listener>
  [[gnu::always_inline]] void shed_to_limit(Side side, Listener& listener) {
    while (is_over_limit(side)) remove(victim(side), Departure::Shed, listener);
  }

  [[nodiscard]] Pool pool_for(Side side) const { return kIsGeneral ? rules_[side].pool : Pool::Both; }

  bool refuses([[maybe_unused]] const Arrival& arrival) {
    if constexpr (kAsksPolicy) return policy_.refuses(arrival, pool_for(arrival.side), held());
    return false;
  }

  auto victim([[maybe_unused]] Side side) {
    if constexpr (kAsksPolicy) {
      return checked(policy_.victim(pool_for(side), held()), pool_for(side));
    } else {
      return store_.oldest(Pool::Both);
    }
  }

  [[nodiscard]] bool is_over_limit([[maybe_unused]] Side side) const {
    if constexpr (kIsGeneral) {
      return held().size(rules_[side].pool) > rules_[side].limit || (counts_bytes_ && is_over_in_bytes(side));
    } else {
      return size() > config_.memory;
    }
  }

  [[nodiscard]] bool is_over_in_bytes(Side side) const {
    if (!ledger_.is_over(side, held(), budgeted_statistics())) return false;
    if (held().size() == 0 && ledger_.is_hopeless(budgeted_statistics())) [[unlikely]]
      give_up();
    return held().size() > 0;
  }

  [[noreturn, gnu::noinline]] void give_up() const { throw OverBudget(footprint(), ledger_.budget()); }

  [[nodiscard]] Slot checked(Slot victim, Pool pool) const {
    if (!held().holds(victim, pool)) [[unlikely]] {
      reject(victim);
    }
    return victim;
  }

  [[noreturn, gnu::noinline]] void reject(Slot victim) const {
    std::string_view name;
    if constexpr (requires { Policy::kInfo.name; }) {
      static constexpr auto kName = Policy::kInfo.name;
      name = kName;
    }
    reject_victim(name, victim, held().holds(victim));
  }

  void count_step() {
    counts_.count_step(size());
    if constexpr (kIsGeneral) {
      if (counts_bytes_) count_bytes();
    }
    if constexpr (kAsksPolicy) policy_.step_ended(held());
  }

  void count_bytes() {
    ledger_.end_step(held());
    if (ledger_.has_budget()) ledger_.plan_growth(held(), [&] { return statistics_growth(); });
    counts_.count_bytes(bytes(), footprint());
    if (held().size() >= tuples_told_ && config_.memory == kUnlimited) [[unlikely]]
      raise_tuples_told();
  }

  // The next arrival takes a slot before its victim leaves, and the one after it may too.
  [[nodiscard, gnu::noinline]] std::size_t statistics_growth() const {
    const std::size_t slot = held().size() + 2;
    if constexpr (requires { policy_.statistics_growth(slot); }) return policy_.statistics_growth(slot);
    return std::has_single_bit(slot) ? policy_.statistics_bytes() : 0;
  }

  [[gnu::noinline]] void raise_tuples_told() { policy_.resized(tuples_told_ = 2 * held().size() + 1); }

  JoinConfig config_;
  Policy policy_;
  PerSide<SideRules> rules_;
  Store store_;
  JoinCounts counts_;
  ByteLedger ledger_;
  MatchMarks marks_;
  std::size_t tuples_told_ = tuples_told_to_policy(config_);
  bool counts_bytes_ = config_.counts_bytes();
  bool takes_first_ = config_.match == Match::First;
  bool follows_matches_ = takes_first_ || config_.outer != Outer::None;
  bool has_rules_ = counts_bytes_ || follows_matches_;
  bool tick_is_open_ = false;
};

}  // namespace spillway
