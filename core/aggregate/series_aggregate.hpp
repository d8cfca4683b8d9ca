#pragma once

#include <algorithm>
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
// whether the budget allows its last reading to stay. If it has `bool follows_time()`, and that is true, its
// lines are drawn by time rather than by count, and means are weighted by time.
template <Sampler Type>
class SeriesAggregate final : public BatchAggregate {
 public:
  explicit SeriesAggregate(const SamplerSetup& setup)
      : sampler_(setup),
        aggregate_(setup.all_statistics(), setup.windows, Type::kInfo.design),
        rebuilder_(shape(), setup.columns()) {}

  [[gnu::flatten]] void push(std::span<const Reading> readings, AggregateLog& log) override {
    for (const Reading& reading : readings) {
      if (!cursor_.holds(reading.time)) change_pane(reading.time, log);
      Source& source = grown_to(sources_, reading.source);
      if (weights_by_time() && has_fallen_silent(source, reading.time)) end_series(reading.source, log);
      const Verdict verdict = sampler_.offer(reading, cursor_.pane());
      if (verdict.keeps_previous) keep_last(source, log);
      hold(source, reading);
      if (log.wants_answers) rebuilder_.note(reading, log.wants_seen);
      if (verdict) keep_last(source, log);
    }
  }

  void finish(AggregateLog& log) override {
    while (const Run* run = oldest_run()) end_series(run->source, log);
    rebuilder_.settle_seen();
    rebuilder_.release(std::nullopt, aggregate_, log.answers);
    aggregate_.finish(log.answers);
  }

  void forget(std::uint32_t source, AggregateLog& log) override {
    if (grown_to(sources_, source).is_open) end_series(source, log);
    sources_[source] = {};
    rebuilder_.end_series(source);
    rebuilder_.settle_seen();
    if constexpr (requires { sampler_.forget(source); }) sampler_.forget(source);
  }

  void set_rate(double rate) override { sampler_.set_rate(rate); }
  [[nodiscard]] SampleCounts counts() const override { return counts_; }

  [[nodiscard]] std::size_t window_bytes() const override { return aggregate_.bytes() + rebuilder_.bytes(); }

  void set_drain(const std::function<void()>& drain) override { aggregate_.set_drain(drain); }

  [[gnu::cold]] void serialize([[maybe_unused]] StateArchive& archive) override {
    if constexpr (SavesState<Type>)
      archive(sampler_, aggregate_, rebuilder_, cursor_, panes_, runs_opened_, sources_, runs_, counts_);
  }

 private:
  // A silent source must not hold back every answer for ever.
  static constexpr std::uint64_t kMaxPanesWaited = 1024;

  struct Source {
    std::uint64_t pending = 0;  // readings since the last kept one
    bool is_open = false;       // it has a run
    std::uint64_t run_name = 0;
    std::uint64_t last_name = 0;
    std::uint64_t last_panes = 0;  // before its last reading
    Reading last;
    std::optional<Quality> quality;
  };

  // A source's readings since its last corner. A line by time holds answers back from the corner itself.
  struct Run {
    std::uint32_t source;
    std::uint64_t name;
    std::uint64_t panes_before;
    Time time;

    bool operator<(const Run& other) const {
      return time != other.time ? time > other.time : name > other.name;
    }
  };

  [[nodiscard]] bool weights_by_time() const {
    if constexpr (requires { sampler_.follows_time(); }) {
      return sampler_.follows_time();
    } else {
      return false;
    }
  }

  [[nodiscard]] Rebuilder::Shape shape() const {
    if (weights_by_time()) return Rebuilder::Shape::LinesByTime;
    return Type::kInfo.design == Design::Linear ? Rebuilder::Shape::LinesByCount : Rebuilder::Shape::Steps;
  }

  // No line is drawn across so many windows, each of which would get an answer.
  [[nodiscard]] bool has_fallen_silent(const Source& source, Time now) const {
    const auto step = static_cast<Age>(aggregate_.windows().every());
    return source.is_open && step > 0 && now > source.last.time &&
           elapsed(source.last.time, now) / step > kMaxPanesWaited;
  }

  void hold(Source& source, const Reading& reading) {
    source.last = {reading.time, reading.value, reading.group, reading.source};
    source.last_name = counts_.offered++;
    source.last_panes = panes_;
    source.quality = reading.quality != nullptr ? std::optional(*reading.quality) : std::nullopt;
    ++source.pending;
    if (!source.is_open) open_run(source);
  }

  void open_run(Source& source) {
    source.is_open = true;
    source.run_name = runs_opened_++;
    runs_.push_back({source.last.source, source.run_name, source.last_panes, source.last.time});
    if (weights_by_time()) std::push_heap(runs_.begin(), runs_.end());
    oldest_run();
    // Ended runs would pile up behind that of a silent source.
    if (runs_.size() <= 2 * sources_.size() + kMaxPanesWaited) return;
    std::erase_if(runs_, [&](const Run& run) { return !is_open(run); });
    if (weights_by_time()) std::make_heap(runs_.begin(), runs_.end());
  }

  [[nodiscard]] bool is_open(const Run& run) const {
    const Source& source = sources_[run.source];
    return source.is_open && source.run_name == run.name;
  }

  [[gnu::noinline, gnu::flatten]] void keep_last(Source& source, AggregateLog& log) {
    if (log.wants_answers) rebuilder_.add_corner(source.last, source.quality);
    ++counts_.kept;
    if (log.wants_kept) log.kept.push_back({source.last_name, static_cast<double>(source.pending)});
    source.pending = 0;
    source.is_open = false;
    if (weights_by_time()) open_run(source);
    // Within one long pane, too, what waits must not pile up.
    if (counts_.kept % kMaxPanesWaited == 0) release(source.last.time, log);
  }

  // With `goes_on`, a line by time still joins the last reading to the next.
  [[gnu::noinline]] void end_series(std::uint32_t number, AggregateLog& log, bool goes_on = false) {
    const bool is_pending = sources_[number].pending > 0;
    if (sampler_.end_series(number) && is_pending) keep_last(sources_[number], log);
    if (goes_on && is_pending && weights_by_time()) return;
    sources_[number] = {};
    rebuilder_.end_series(number);
  }

  const Run* oldest_run() {
    while (!runs_.empty() && !is_open(runs_.front())) {
      if (weights_by_time()) std::pop_heap(runs_.begin(), runs_.end());
      weights_by_time() ? runs_.pop_back() : runs_.pop_front();
    }
    return runs_.empty() ? nullptr : &runs_.front();
  }

  [[gnu::noinline]] void change_pane(Time time, AggregateLog& log) {
    cursor_.move_to(time, aggregate_.windows());
    ++panes_;
    rebuilder_.settle_seen();
    for (const Run* run = oldest_run(); run != nullptr && panes_ - run->panes_before > kMaxPanesWaited;
         run = oldest_run()) {
      end_series(run->source, log, true);
    }
    release(time, log);
  }

  void release(Time now, AggregateLog& log) {
    // With one window for all time, nothing that comes later can miss its own.
    const Run* run = weights_by_time() && aggregate_.windows().is_unbounded() ? nullptr : oldest_run();
    rebuilder_.release(run != nullptr ? std::min(run->time, now) : now, aggregate_, log.answers);
  }

  Type sampler_;
  Aggregate aggregate_;
  Rebuilder rebuilder_;
  PaneCursor cursor_;
  std::uint64_t panes_ = 0;
  std::uint64_t runs_opened_ = 0;
  std::vector<Source> sources_;
  std::deque<Run> runs_;  // the oldest first, and some have ended. Those of lines by time are a heap
  SampleCounts counts_;
};

}  // namespace spillway
