// A join of two to eight streams on one key, which keeps within its limits between events. It holds tuples,
// and no partial results.
#pragma once

#include <bit>

#include <spillway/core/join/byte_ledger.hpp>
#include <spillway/core/join/counts.hpp>
#include <spillway/core/join/join_event.hpp>
#include <spillway/core/multi/multi_policy.hpp>
#include <spillway/core/multi/pair_sums.hpp>
#include <spillway/core/multi/result_finder.hpp>
#include <spillway/core/policy_error.hpp>

namespace spillway {

// It must not call back into the join, but for `held()` and `counts()`.
class MultiListener {
 public:
  MultiListener() = default;
  MultiListener(const MultiListener&) = delete;
  MultiListener& operator=(const MultiListener&) = delete;
  virtual ~MultiListener() = default;

  // The arrival has made some results, which the finder can list.
  virtual void met(std::uint64_t /*results*/, ResultFinder& /*finder*/) {}
  virtual void admitted(Slot /*slot*/) {}
  // The tuple is still held. kNoSlot stands for an arrival that never was.
  virtual void departed(Slot /*slot*/, Departure /*why*/) {}
};

class MultiJoin {
 public:
  MultiJoin(const MultiJoinConfig& config, std::unique_ptr<MultiPolicy> policy)
      : links_(config.links),
        limits_(config.limits()),
        policy_(std::move(policy)),
        held_(links_.streams()),
        ledger_(limits_, bytes_per_key(links_)) {
    for (std::size_t stream = 0; stream < links_.streams(); ++stream)
      max_ages_[stream] = std::min(links_.reach(stream), policy_->max_age(stream));
  }

  // Takes the next event, and returns how many results it made. One from before the latest time meets
  // nothing, and is counted as late. It throws OverBudget if no victim helps.
  [[gnu::noinline]] std::uint64_t push(const JoinEvent& event, MultiListener& listener) {
    const bool is_late = event.time < held_.now();
    advance_to(event.time, listener);
    ++counts_.events;
    if (is_late) {
      ++counts_.late;
      listener.departed(kNoSlot, Departure::Expired);
      return 0;
    }
    const MultiArrival arrival{event.time, event.hash, stream_in(event.side), held_.find_key(event.key)};
    const std::uint64_t results = meet(arrival, listener);
    counts_.results = capped_count(Uint128{counts_.results} + results);
    policy_->observe(arrival, held_);
    place(event, arrival.key, listener);
    for (Slot slot = policy_->early_victim(held_); slot != kNoSlot; slot = policy_->early_victim(held_))
      remove(slot, Departure::Shed, listener);
    if (ledger_.has_budget()) ledger_.see_statistics(held_, policy_->statistics_bytes());
    shed_to_limit(listener);
    count_step();
    return results;
  }

  // Moves time on without an event, so that an idle join lets go of what has expired.
  void advance_to(Time time, MultiListener& listener) {
    if (time <= held_.now()) return;
    held_.set_now(time);
    for (std::size_t stream = 0; stream < links_.streams(); ++stream) {
      const Departure why = max_ages_[stream] < links_.reach(stream) ? Departure::Shed : Departure::Expired;
      while (held_.age(held_.stream(stream).oldest) > max_ages_[stream])
        remove(held_.stream(stream).oldest, why, listener);
    }
  }

  // The input has ended, so every tuple expires.
  void finish(MultiListener& listener) {
    while (held_.size() > 0) remove(held_.oldest(), Departure::Expired, listener);
  }

  void resize(std::size_t memory, MultiListener& listener) {
    limits_.memory = memory;
    shed_to_limit(listener);
  }

  // A new join goes on from one that has these counts, and is then given the tuples of that, oldest first.
  void resume(const JoinCounts& counts, Time now) {
    counts_ = counts;
    held_.set_now(now);
  }
  void adopt(const JoinEvent& event, std::uint64_t sequence) {
    admit(event, held_.find_key(event.key), sequence);
  }

  [[nodiscard]] const HeldStreams& held() const { return held_; }
  [[nodiscard]] const JoinCounts& counts() const { return counts_; }
  [[nodiscard]] std::size_t memory() const { return limits_.memory; }
  [[nodiscard]] std::size_t statistics_bytes() const { return policy_->statistics_bytes(); }
  // Both are zero unless tuples have sizes.
  [[nodiscard]] std::size_t bytes() const { return ledger_.bytes(); }
  [[nodiscard]] std::size_t footprint() const {
    return limits_.counts_bytes() ? ledger_.footprint(held_, statistics_bytes()) : 0;
  }

  // It loads only what a join of the same policy and configuration has saved.
  void serialize(StateArchive& archive) {
    archive(limits_.memory, *policy_, held_, counts_, ledger_);
    if (archive.is_loading()) pair_sums_ = {};
  }

 private:
  std::uint64_t meet(const MultiArrival& arrival, MultiListener& listener) {
    finder_.begin(links_, arrival.stream, arrival.time);
    for (std::size_t stream = 0; stream < links_.streams(); ++stream) {
      if (stream == arrival.stream) continue;
      const StreamGroup group = held_.group(arrival.key, stream);
      if (group.empty()) return 0;
      finder_.set_group(stream, group);
    }
    const std::uint64_t results = PairSums::serves(links_, arrival.stream)
                                      ? pair_sums_.count(links_, held_, arrival.key, arrival.stream)
                                      : finder_.count();
    if (results > 0) listener.met(results, finder_);
    return results;
  }

  void place(const JoinEvent& event, KeySlot key, MultiListener& listener) {
    const Attributes& attributes = attributes_of(event);
    ledger_.set_waiting(attributes.waiting_bytes);
    if (!links_.waits(stream_in(event.side))) return listener.departed(kNoSlot, Departure::Expired);
    if (limits_.limits_bytes() &&
        ledger_.cannot_hold(Side::Left, ledger_.size_of(attributes), budgeted_statistics())) {
      ++counts_.shed;
      return listener.departed(kNoSlot, Departure::Shed);
    }
    listener.admitted(admit(event, key, counts_.events - 1));
  }

  [[gnu::noinline]] Slot admit(const JoinEvent& event, KeySlot key, std::uint64_t sequence) {
    const std::size_t size = ledger_.size_of(attributes_of(event));
    const Slot slot = held_.add({.time = event.time,
                                 .sequence = sequence,
                                 .key = key != kNoSlot ? key : held_.add_key(event.key, event.hash),
                                 .cost = static_cast<float>(limits_.cost_of(size)),
                                 .stream = static_cast<std::uint32_t>(event.side)});
    if (limits_.counts_bytes()) ledger_.add(slot, Side::Left, size);
    pair_sums_.change(links_, held_, slot, /*has_come=*/true);
    policy_->admitted(slot, held_);
    return slot;
  }

  [[gnu::noinline]] void remove(Slot slot, Departure why, MultiListener& listener) {
    if (!held_.holds(slot))
      throw PolicyError("the policy named a victim for which held.holds(slot) is false");
    if (limits_.counts_bytes()) ledger_.remove(slot, Side::Left);
    listener.departed(slot, why);
    policy_->leaving(slot, held_);
    pair_sums_.change(links_, held_, slot, /*has_come=*/false);
    counts_.shed += why == Departure::Shed ? 1 : 0;
    held_.remove(slot);
  }

  [[nodiscard]] std::size_t budgeted_statistics() const {
    return ledger_.has_budget() ? statistics_bytes() : 0;
  }

  void shed_to_limit(MultiListener& listener) {
    while (held_.size() > limits_.memory || (limits_.limits_bytes() && is_over_in_bytes()))
      remove(policy_->victim(held_), Departure::Shed, listener);
  }

  [[nodiscard, gnu::noinline]] bool is_over_in_bytes() const {
    if (!ledger_.is_over(Side::Left, held_, budgeted_statistics())) return false;
    if (held_.size() == 0 && ledger_.is_hopeless(budgeted_statistics()))
      throw OverBudget(footprint(), ledger_.budget());
    return held_.size() > 0;
  }

  void count_step() {
    counts_.count_step(held_.size());
    if (!limits_.counts_bytes()) return;
    ledger_.end_step(held_);
    // A policy's lists are taken to double at each power of two.
    if (ledger_.has_budget())
      ledger_.plan_growth(held_,
                          [&] { return std::has_single_bit(held_.size() + 2) ? statistics_bytes() : 0; });
    counts_.count_bytes(bytes(), footprint());
  }

  StreamLinks links_;
  JoinConfig limits_;
  std::unique_ptr<MultiPolicy> policy_;
  PerStream<Age> max_ages_{};
  HeldStreams held_;
  ByteLedger ledger_;  // in which all tuples are of the left side
  JoinCounts counts_;
  ResultFinder finder_;
  PairSums pair_sums_;
};

}  // namespace spillway
