// The join and its policy behind one virtual call per batch, so that a policy chosen at run time is as
// fast as one compiled in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <spillway/core/join/join.hpp>

namespace spillway {

// What happened during some calls. Events are named by how many the join was given before them.
struct JoinLog {
  struct Pair {
    std::uint64_t left;
    std::uint64_t right;
  };
  struct Exit {
    std::uint64_t event;
    std::uint64_t seen;  // the events that had been able to meet it, counted from the start
    Departure why;
  };

  bool wants_pairs = false;
  std::vector<Pair> pairs{};
  std::vector<Exit> exits{};
  std::vector<Exit> unmatched{};  // of an outer join; each is among the exits too, if those are wanted
  bool wants_exits = true;
  bool wants_expired = true;  // among the exits

  // If set, it is called in place of letting a list grow long, and must empty them all. One event can meet
  // or expire every tuple.
  std::function<void()> drain{};
  std::vector<std::uint64_t>
      members{};  // in place of pairs, with more streams: each result's events, by stream

  [[gnu::always_inline]] void add_exit(const Exit& exit) {
    if (wants_expired || exit.why == Departure::Shed) add(exits, exit);
  }

  template <class Item>
  [[gnu::always_inline]] void add(std::vector<Item>& list, const Item& item) {
    if (list.size() == list.capacity()) drain_or_grow(list);
    if (list.size() == list.capacity()) __builtin_unreachable();
    list.push_back(item);
  }

  template <class Item>
  [[gnu::noinline, gnu::cold]] void drain_or_grow(std::vector<Item>& list) {
    constexpr std::size_t kLong = 1U << 13U;
    if (drain && list.size() >= kLong) return drain();
    make_room(list);
  }
};

class BatchJoin {
 public:
  BatchJoin() = default;
  BatchJoin(const BatchJoin&) = delete;
  BatchJoin& operator=(const BatchJoin&) = delete;
  virtual ~BatchJoin() = default;

  // Each of these appends to `log`, unless it is null.
  virtual void push(std::span<const JoinEvent> events, JoinLog* log) = 0;
  virtual void end_tick(JoinLog* log) = 0;
  virtual void finish(JoinLog* log) = 0;
  virtual void resize(std::size_t memory, JoinLog* log) = 0;

  [[nodiscard]] virtual const JoinCounts& counts() const = 0;
  [[nodiscard]] virtual std::size_t statistics_bytes() const = 0;
  // Zero unless tuples have sizes.
  [[nodiscard]] virtual std::size_t footprint() const { return 0; }

  // Only if its policy's entry says that it saves its state.
  virtual void serialize(StateArchive& /*archive*/) {}
};

template <JoinPolicy Policy, StoreKind Kind>
class BatchJoinOf final : public BatchJoin {
 public:
  BatchJoinOf(const JoinConfig& config, Policy policy) : join_(config, std::move(policy)) {}

  void push(std::span<const JoinEvent> events, JoinLog* log) override {
    const Logger logger = logger_for(log);
    if constexpr (Kind == StoreKind::Ring) {
      const auto record = [log](std::uint64_t event, std::uint64_t seen, Departure why) {
        log->add_exit({event, seen, why});
      };
      for (std::size_t taken = 1; taken > 0 && !logger.logs_pairs; events = events.subspan(taken))
        taken =
            logger.logs_exits ? join_.count_some(events, record) : join_.count_some(events, [](auto...) {});
    }
    if constexpr (Kind == StoreKind::Statistics || Kind == StoreKind::Counted) {
      push_located(events, logger);
    } else {
      push_each(events, logger);
    }
  }

  // Each passes a constant logger, as push() does, or the join's steps would be compiled once for each kind.
  void end_tick(JoinLog* log) override {
    const Logger logger = logger_for(log);
    join_.end_tick(logger);
  }
  void finish(JoinLog* log) override {
    const Logger logger = logger_for(log);
    join_.finish(logger);
  }
  void resize(std::size_t memory, JoinLog* log) override {
    const Logger logger = logger_for(log);
    join_.resize(memory, logger);
  }

  [[nodiscard]] const JoinCounts& counts() const override { return join_.counts(); }
  [[nodiscard]] std::size_t statistics_bytes() const override { return join_.statistics_bytes(); }
  [[nodiscard]] std::size_t footprint() const override { return join_.footprint(); }

  [[gnu::cold]] void serialize([[maybe_unused]] StateArchive& archive) override {
    if constexpr (SavesState<Policy>) join_.serialize(archive);
  }

 private:
  // Far enough ahead to hide a cache miss on a key's statistics.
  static constexpr std::size_t kPrefetchDistance = 16;

  struct Logger {
    JoinLog* log;
    const JoinCounts* counts;
    bool logs_pairs;
    bool logs_exits;

    [[nodiscard]] bool wants_pairs() const { return logs_pairs; }
    void operator()(EventNumber left, EventNumber right) const {
      log->add(log->pairs, {static_cast<std::uint64_t>(left), static_cast<std::uint64_t>(right)});
    }
    void departed(EventNumber event, Departure why) const {
      if (logs_exits) log->add_exit({static_cast<std::uint64_t>(event), counts->events, why});
    }
    void unmatched(EventNumber event, Departure why) const {
      if (log != nullptr) log->add(log->unmatched, {static_cast<std::uint64_t>(event), counts->events, why});
    }
  };

  [[gnu::noinline, gnu::flatten]] void push_each(std::span<const JoinEvent> events, const Logger logger) {
    for (std::size_t at = 0; at < events.size(); ++at) {
      if (const std::size_t ahead = at + kPrefetchDistance; ahead < events.size())
        join_.prefetch(KeyNumber{events[ahead].key}, events[ahead].hash);
      const JoinEvent& event = events[at];
      join_.push_hashed({event.side, event.time, KeyNumber{event.key}, EventNumber{join_.counts().events}},
                        event.hash, logger, attributes_of(event));
    }
  }

  [[gnu::noinline, gnu::flatten]] void push_located(std::span<const JoinEvent> events, const Logger logger) {
    while (!events.empty()) events = events.subspan(join_.push_some(events, logger));
  }

  Logger logger_for(JoinLog* log) const {
    return {log, &counts(), log != nullptr && log->wants_pairs, log != nullptr && log->wants_exits};
  }

  Join<KeyNumber, EventNumber, Policy, std::hash<KeyNumber>, Kind> join_;
};

template <JoinPolicy Policy, StoreKind Kind = store_kind_of<Policy>()>
[[gnu::cold]] std::unique_ptr<BatchJoin> make_batch_join(const JoinSetup& setup) {
  if constexpr (Kind != StoreKind::General) {
    if (!setup.config.is_plain()) return make_batch_join<Policy, StoreKind::General>(setup);
  }
  return std::make_unique<BatchJoinOf<Policy, Kind>>(setup.config, make_policy<Policy>(setup));
}

// All that the harness needs to know of a policy.
struct JoinPolicyEntry {
  JoinPolicyInfo info;
  std::function<std::unique_ptr<BatchJoin>(const JoinSetup&)> make;
  bool saves_state = false;
  bool is_interpreted = false;  // so its time says nothing of its idea
};

template <JoinPolicy Policy>
JoinPolicyEntry join_policy_entry() {
  return {Policy::kInfo, &make_batch_join<Policy>, SavesState<Policy>};
}

}  // namespace spillway
