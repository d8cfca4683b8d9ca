#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include <spillway/core/aggregate/batch_aggregate.hpp>
#include <spillway/core/aggregate/rebuilder.hpp>

namespace spillway {

// For a sampler that keeps the corners of each source's series. A window is answered once every source has a
// corner beyond it. Such a sampler also has `bool end_series(source)`: it forgets the source, and says
// whether the budget allows its last reading to stay.
template <Sampler Type>
class SeriesAggregate final : public BatchAggregate {
 public:
  explicit SeriesAggregate(const SamplerSetup& setup)
      : sampler_(setup), aggregate_(setup.function, setup.windows, Type::kInfo.design) {}

  void push(std::span<const Reading> readings, AggregateLog& log) override {
    for (const Reading& reading : readings) {
      if (!cursor_.holds(reading.time)) change_pane(reading.time, log);
      Source& source = grown_to(sources_, reading.source);
      const Verdict verdict = sampler_.offer(reading, cursor_.pane());
      if (verdict.keeps_previous) keep_last(source, log);
      hold(source, reading);
      if (verdict) keep_last(source, log);
    }
  }

  void finish(AggregateLog& log) override {
    while (const Run* run = oldest_run()) end_series(run->source, log);
    rebuilder_.release(std::nullopt, aggregate_, log.answers);
    aggregate_.finish(log.answers);
  }

  void forget(std::uint32_t source, AggregateLog& log) override {
    if (grown_to(sources_, source).pending > 0) end_series(source, log);
    sources_[source] = {};
    if constexpr (requires { sampler_.forget(source); }) sampler_.forget(source);
  }

  void set_rate(double rate) override { sampler_.set_rate(rate); }
  [[nodiscard]] SampleCounts counts() const override { return counts_; }

  [[nodiscard]] std::size_t window_bytes() const override { return aggregate_.bytes() + rebuilder_.bytes(); }

  void set_drain(const std::function<void()>& drain) override { aggregate_.set_drain(drain); }

  [[gnu::cold]] void serialize([[maybe_unused]] StateArchive& archive) override {
    if constexpr (SavesState<Type>)
      archive(sampler_, aggregate_, rebuilder_, cursor_, panes_, sources_, runs_, counts_);
  }

 private:
  // A silent source must not hold back every answer for ever.
  static constexpr std::uint64_t kMaxPanesWaited = 1024;

  struct Source {
    std::optional<double> corner;  // the last kept value
    std::uint64_t pending = 0;     // readings since then
    std::uint64_t first_name = 0;
    Time first_time = 0;
    std::uint64_t last_name = 0;
    Reading last;
    std::optional<Quality> quality;
  };

  // A source's readings since its last corner.
  struct Run {
    std::uint32_t source;
    std::uint64_t first_name;
    std::uint64_t panes_before;
  };

  void hold(Source& source, const Reading& reading) {
    source.last = reading;
    source.last_name = counts_.offered++;
    source.quality = reading.quality != nullptr ? std::optional(*reading.quality) : std::nullopt;
    if (source.pending++ > 0) return;
    source.first_name = source.last_name;
    source.first_time = reading.time;
    runs_.push_back({reading.source, source.first_name, panes_});
    oldest_run();
    // Ended runs would pile up behind that of a silent source.
    if (runs_.size() > 2 * sources_.size() + kMaxPanesWaited)
      std::erase_if(runs_, [&](const Run& run) { return !is_open(run); });
  }

  [[nodiscard]] bool is_open(const Run& run) const {
    const Source& source = sources_[run.source];
    return source.pending > 0 && source.first_name == run.first_name;
  }

  void keep_last(Source& source, AggregateLog& log) {
    const auto readings = static_cast<double>(source.pending);
    const double from = source.corner.value_or(source.last.value);
    const double slope = Type::kInfo.design == Design::Linear ? (source.last.value - from) / readings : 0;
    if (log.wants_answers)
      rebuilder_.add({source.last, source.quality, source.pending - 1, source.first_time, from, slope});
    ++counts_.kept;
    if (log.wants_kept) log.kept.push_back({source.last_name, readings});
    source.corner = source.last.value;
    source.pending = 0;
    // Within one long pane, too, what waits must not pile up.
    if (counts_.kept % kMaxPanesWaited == 0) release(source.last.time, log);
  }

  void end_series(std::uint32_t source, AggregateLog& log) {
    if (sampler_.end_series(source)) keep_last(sources_[source], log);
    sources_[source] = {};
  }

  const Run* oldest_run() {
    for (; !runs_.empty(); runs_.pop_front()) {
      if (is_open(runs_.front())) return &runs_.front();
    }
    return nullptr;
  }

  void change_pane(Time time, AggregateLog& log) {
    cursor_.move_to(time, aggregate_.windows());
    ++panes_;
    for (const Run* run = oldest_run(); run != nullptr && panes_ - run->panes_before > kMaxPanesWaited;
         run = oldest_run()) {
      end_series(run->source, log);
    }
    release(time, log);
  }

  void release(Time now, AggregateLog& log) {
    const Run* run = oldest_run();
    rebuilder_.release(run != nullptr ? std::min(sources_[run->source].first_time, now) : now, aggregate_,
                       log.answers);
  }

  Type sampler_;
  Aggregate aggregate_;
  Rebuilder rebuilder_;
  PaneCursor cursor_;
  std::uint64_t panes_ = 0;
  std::vector<Source> sources_;
  std::deque<Run> runs_;  // by their first reading; some have ended
  SampleCounts counts_;
};

}  // namespace spillway
