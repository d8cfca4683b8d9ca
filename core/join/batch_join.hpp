// The join and its policy behind one virtual call per batch, so that a policy chosen at run time is as
// fast as one compiled in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <spillway/core/join/join.hpp>

namespace spillway {

struct JoinEvent {
  Time time;
  std::uint64_t hash;
  const Attributes* attributes;  // null for the defaults
  std::uint32_t key;             // equal keys have equal numbers, and different ones never do
  Side side;
};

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
};

template <JoinPolicy Policy>
class BatchJoinOf final : public BatchJoin {
 public:
  BatchJoinOf(const JoinConfig& config, Policy policy) : join_(config, std::move(policy)) {}

  void push(std::span<const JoinEvent> events, JoinLog* log) override {
    if (log != nullptr && log->wants_pairs) {
      push_all(events, PairLogger{{log, &join_}});
    } else {
      push_all(events, ExitLogger{log, &join_});
    }
  }

  void end_tick(JoinLog* log) override { join_.end_tick(ExitLogger{log, &join_}); }
  void finish(JoinLog* log) override { join_.finish(ExitLogger{log, &join_}); }
  void resize(std::size_t memory, JoinLog* log) override { join_.resize(memory, ExitLogger{log, &join_}); }

  [[nodiscard]] const JoinCounts& counts() const override { return join_.counts(); }
  [[nodiscard]] std::size_t statistics_bytes() const override { return join_.policy().statistics_bytes(); }

 private:
  using Operator = Join<std::uint32_t, std::uint64_t, Policy>;

  // Far enough ahead to hide a cache miss on a key's statistics.
  static constexpr std::size_t kPrefetchDistance = 8;

  struct ExitLogger {
    JoinLog* log;
    const Operator* join;

    void departed(std::uint64_t event, Departure why) const {
      if (log != nullptr && log->wants_exits) [[unlikely]]
        record(log->exits, event, why);
    }
    void unmatched(std::uint64_t event, Departure why) const {
      if (log != nullptr) [[unlikely]]
        record(log->unmatched, event, why);
    }

    [[gnu::noinline]] void record(std::vector<JoinLog::Exit>& exits, std::uint64_t event,
                                  Departure why) const {
      exits.push_back({event, join->counts().events, why});
    }
  };

  struct PairLogger : ExitLogger {
    void operator()(std::uint64_t left, std::uint64_t right) const {
      this->log->pairs.push_back({left, right});
    }
  };

  template <class Logger>
  [[gnu::noinline, gnu::flatten]] void push_all(std::span<const JoinEvent> events, Logger logger) {
    static constexpr Attributes kPlain;
    for (std::size_t at = 0; at < events.size(); ++at) {
      if (at + kPrefetchDistance < events.size()) join_.prefetch(events[at + kPrefetchDistance].hash);
      const JoinEvent& event = events[at];
      join_.push_hashed({event.side, event.time, event.key, join_.counts().events}, event.hash, logger,
                        event.attributes != nullptr ? *event.attributes : kPlain);
    }
  }

  Operator join_;
};

template <JoinPolicy Policy>
std::unique_ptr<BatchJoin> make_batch_join(const JoinSetup& setup) {
  return std::make_unique<BatchJoinOf<Policy>>(setup.config, make_policy<Policy>(setup));
}

// All that the harness needs to know of a policy.
struct JoinPolicyEntry {
  JoinPolicyInfo info;
  std::unique_ptr<BatchJoin> (*make)(const JoinSetup&);
};

template <JoinPolicy Policy>
constexpr JoinPolicyEntry join_policy_entry() {
  return {Policy::kInfo, &make_batch_join<Policy>};
}

}  // namespace spillway
