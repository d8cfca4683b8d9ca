// A join of several streams behind the same calls as one of two.
#pragma once

#include <spillway/core/join/batch_join.hpp>
#include <spillway/core/multi/fifo_counter.hpp>

namespace spillway {

class BatchMultiJoin final : public BatchJoin, private MultiListener {
 public:
  // If the policy `is_fifo`, a FifoCounter stands in for as long as only counts are wanted.
  BatchMultiJoin(const MultiJoinConfig& config, std::unique_ptr<MultiPolicy> policy, bool is_fifo)
      : join_(config, std::move(policy)) {
    if (is_fifo && !config.limits().counts_bytes()) counter_ = std::make_unique<FifoCounter>(config);
  }

  void push(std::span<const JoinEvent> events, JoinLog* log) override {
    if (counter_ && log == nullptr) events = events.subspan(counter_->count(events));
    for (const JoinEvent& event : events) join_for(log).push(event, *this);
  }

  void end_tick(JoinLog* /*log*/) override {}
  void finish(JoinLog* log) override { join_for(log).finish(*this); }
  void resize(std::size_t memory, JoinLog* log) override { join_for(log).resize(memory, *this); }

  [[nodiscard]] const JoinCounts& counts() const override {
    return counter_ ? counter_->counts() : join_.counts();
  }
  [[nodiscard]] std::size_t statistics_bytes() const override { return join_.statistics_bytes(); }
  [[nodiscard]] std::size_t footprint() const override { return join_.footprint(); }
  [[gnu::cold]] void serialize(StateArchive& archive) override { join_for(nullptr).serialize(archive); }

 private:
  MultiJoin& join_for(JoinLog* log) {
    log_ = log;
    if (counter_) std::exchange(counter_, nullptr)->hand_over(join_);
    return join_;
  }

  [[nodiscard]] std::uint64_t event_in(Slot slot) const {
    return slot == kNoSlot ? join_.counts().events - 1 : join_.held()[slot].sequence;
  }

  void met(std::uint64_t /*results*/, ResultFinder& finder) override {
    if (log_ == nullptr || !log_->wants_pairs) return;
    finder.list([this](std::span<const Slot> slots) {
      // The log is drained only between results.
      if (log_->members.capacity() - log_->members.size() < slots.size()) log_->drain_or_grow(log_->members);
      for (const Slot slot : slots) append(log_->members, event_in(slot));
    });
  }

  void departed(Slot slot, Departure why) override {
    if (log_ != nullptr && log_->wants_exits) log_->add_exit({event_in(slot), join_.counts().events, why});
  }

  MultiJoin join_;
  std::unique_ptr<FifoCounter> counter_;
  JoinLog* log_ = nullptr;
};

}  // namespace spillway
