// A sampler and the aggregate operator behind one virtual call per batch.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <spillway/core/aggregate/aggregate.hpp>
#include <spillway/core/aggregate/sampler.hpp>

namespace spillway {

// What some calls brought about. Readings are named by how many came before them.
struct AggregateLog {
  struct Kept {
    std::uint64_t reading;
    double weight;  // for a series, the readings since the last kept one, with itself
  };

  bool wants_kept = false;
  bool wants_answers = true;  // if never, nothing is held for any window
  std::vector<Kept> kept{};
  std::vector<Answer> answers{};
  bool wants_seen = false;  // each answer counts its tuples, and a window in which none was kept has one too
};

struct SampleCounts {
  std::uint64_t offered = 0;
  std::uint64_t kept = 0;
};

class BatchAggregate {
 public:
  BatchAggregate() = default;
  BatchAggregate(const BatchAggregate&) = delete;
  BatchAggregate& operator=(const BatchAggregate&) = delete;
  virtual ~BatchAggregate() = default;

  // These append to the log.
  virtual void push(std::span<const Reading> readings, AggregateLog& log) = 0;
  virtual void finish(AggregateLog& log) = 0;

  // Lets a group's number, or for a series a source's, stand for a new one. A series is ended first. A group
  // must have no part in a window that is still to be answered.
  virtual void forget(std::uint32_t /*number*/, AggregateLog& /*log*/) {}

  virtual void set_rate(double rate) = 0;
  [[nodiscard]] virtual SampleCounts counts() const = 0;
  // What it holds for the windows that are still to be answered.
  [[nodiscard]] virtual std::size_t window_bytes() const { return 0; }

  // As Aggregate's.
  virtual void set_drain(const std::function<void()>& /*drain*/) {}

  // Only if its sampler's entry says that it saves its state.
  virtual void serialize(StateArchive& /*archive*/) {}
};

// For a sampler whose weights make up for what it drops.
template <class Type>
class WeightedAggregate final : public BatchAggregate {
 public:
  template <class... More>
  explicit WeightedAggregate(const SamplerSetup& setup, const More&... for_sampler)
      : sampler_(setup, for_sampler...),
        aggregate_(setup.all_statistics(), setup.windows, Type::kInfo.design) {}

  [[gnu::flatten]] void push(std::span<const Reading> readings, AggregateLog& log) override {
    for (const Reading& reading : readings) {
      aggregate_.advance(reading.time, log.answers);
      const Verdict verdict = sampler_.offer(reading, aggregate_.cursor().pane());
      if (log.wants_seen) aggregate_.count_seen(reading);
      if (verdict) {
        if (log.wants_answers) aggregate_.add(reading, verdict.weight, verdict.line);
        ++counts_.kept;
        if (log.wants_kept) log.kept.push_back({counts_.offered, verdict.weight * reading.prior_weight()});
      } else if (verdict.voids_window && log.wants_answers) {
        aggregate_.make_void(reading.group);
      }
      ++counts_.offered;
    }
  }

  void finish(AggregateLog& log) override { aggregate_.finish(log.answers); }
  void forget(std::uint32_t group, AggregateLog& /*log*/) override {
    if constexpr (requires { sampler_.forget(group); }) sampler_.forget(group);
  }
  void set_rate(double rate) override { sampler_.set_rate(rate); }
  [[nodiscard]] SampleCounts counts() const override { return counts_; }

  [[nodiscard]] std::size_t window_bytes() const override { return aggregate_.bytes(); }

  void set_drain(const std::function<void()>& drain) override { aggregate_.set_drain(drain); }

  [[gnu::cold]] void serialize([[maybe_unused]] StateArchive& archive) override {
    if constexpr (SavesState<Type>) archive(sampler_, aggregate_, counts_);
  }

 private:
  Type sampler_;
  Aggregate aggregate_;
  SampleCounts counts_;
};

}  // namespace spillway
