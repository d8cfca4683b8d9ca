#include <algorithm>
#include <cmath>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/experiment/aggregate_job.hpp>
#include <spillway/harness/experiment/policy_parameters.hpp>
#include <spillway/harness/input/zoned_windows.hpp>
#include <spillway/harness/shed/answer_writer.hpp>
#include <spillway/harness/shed/live_input.hpp>
#include <spillway/harness/shed/offered_rows.hpp>
#include <spillway/harness/shed/quality_wait.hpp>
#include <spillway/harness/shed/shed_aggregate.hpp>

namespace spillway {
namespace {

DecimalMark mark_of_value(const LiveInput& input, const Wanted& value) {
  const auto column = value.columns.empty()
                          ? std::nullopt
                          : find_column(input.dialect(), value.columns.front(), input.reader().name());
  return column ? input.reader().decoder().mark(*column) : DecimalMark::Point;
}

class AggregateFilter final : public RowSink {
 public:
  AggregateFilter(const ShedAggregateSpec& spec, const AggregateColumns& columns, const LiveInput& input,
                  Console& console)
      : spec_(spec.aggregate),
        query_(spec_.queries.front()),
        columns_(columns),
        places_(columns.queries.front()),
        most_waiting_(spec.most_waiting),
        console_(console),
        writer_(input.reader().file(), mark_of_value(input, query_.value)),
        log_{.wants_kept = !spec.wants_answers, .wants_answers = spec.wants_answers} {
    if (spec.wants_answers) {
      answers_.emplace(spec_, writer_);
    } else {
      writer_.begin_weighted(spec.weight_column);
    }
  }

  void start(const TimeAxis& axis) override {
    axis_ = axis;
    const SamplerChoice policy = choose_samplers(spec_, axis).front();
    const QualitySpec& quality = spec_.quality;
    is_series_ = rebuilds_series(policy.entry->info.design);
    aggregate_ =
        policy.entry->make({1 / spec_.loads.front(), spec_.seed, query_.function,
                            windows_on(axis, query_.every, query_.over, spec_.trace.read.calendar.zone),
                            quality.scale, policy.parameters});
    if (quality.is_given() && !(quality.confidence && quality.completeness)) {
      wait_.emplace(quality.window, quality.cadence ? cadence_on(axis, *quality.cadence) : 0, most_waiting_,
                    [this](const LiveRow& row, const DerivedQuality& derived) { add(row, derived); });
    }
  }

  void take(const LiveRow& row) override {
    if (lacks(row, places_.group) || lacks(row, columns_.source)) {
      ++empty_label_;
      return;
    }
    const double value = value_of(row);
    empty_value_ += std::isnan(value) ? 1U : 0U;
    if (wait_)
      return wait_->add(row, label_of(row, columns_.source ? columns_.source : places_.group), value);
    if (!std::isnan(value)) add(row, {});
  }

  void pause() override {
    push();
    writer_.flush();
  }

  void finish(bool is_whole) override {
    if (has_failed_) return;
    if (wait_) wait_->finish(console_);
    push();
    // A window that was cut short has no true answer.
    if (aggregate_ && (is_whole || !answers_)) aggregate_->finish(log_);
    write_log();
    writer_.flush();
    if (empty_label_ > 0)
      console_.note("skipped " + count_of(empty_label_, "row") + " with an empty group or source");
    if (empty_value_ > 0) console_.note("skipped " + count_of(empty_value_, "row") + " with no value");
  }

  [[nodiscard]] SampleCounts counts() const { return aggregate_ ? aggregate_->counts() : SampleCounts{}; }
  [[nodiscard]] std::uint64_t answered() const { return answered_; }

 private:
  static constexpr std::size_t kMostReadings = 512;

  static bool lacks(const LiveRow& row, std::optional<std::size_t> label) {
    return label && row.labels[*label].text.empty();
  }
  static Label label_of(const LiveRow& row, std::optional<std::size_t> label) {
    return label ? row.labels[*label] : Label{};
  }
  [[nodiscard]] double value_of(const LiveRow& row) const {
    return places_.value ? row.numbers[*places_.value] : 1;
  }

  void add(const LiveRow& row, const DerivedQuality& derived) {
    if (!first_time_) first_time_ = row.time;
    const Label group = label_of(row, places_.group);
    Reading reading{row.time, value_of(row), groups_.number_of(group, row.time)};
    reading.source = is_series_ || columns_.source ? series_of(row, group) : reading.group;
    if (spec_.quality.is_given()) {
      Quality& quality = qualities_[batch_.size()];
      quality = quality_from(spec_.quality, columns_, reading.value, derived,
                             [&](std::size_t column) { return row.numbers[column]; });
      reading.quality = &quality;
    }
    batch_.push_back(reading);
    if (log_.wants_kept) rows_.add(row.text);
    // Forgetting goes by the rows alone, so that the output does not depend on where the input paused.
    const bool is_crowded = groups_.is_crowded() || series_.is_crowded();
    if (is_crowded || batch_.size() == kMostReadings) push();
    if (is_crowded) forget_idle();
  }

  // A source that reports on several groups has a series in each.
  std::uint32_t series_of(const LiveRow& row, const Label& group) {
    if (!columns_.source) return series_.number_of(group, row.time);
    const Label& source = row.labels[*columns_.source];
    series_name_.assign(source.text).append(1, kKeyPartSeparator).append(group.text);
    return series_.number_of({series_name_, mix(source.hash) ^ group.hash}, row.time);
  }

  void push() {
    if (batch_.empty()) return;
    aggregate_->push(batch_, log_);
    write_log();
    if (log_.wants_kept && is_series_) rows_.remember_last_of_each_source(batch_);
    rows_.end_batch();
    batch_.clear();
  }

  void write_log() {
    has_failed_ = true;
    for (const auto& [reading, weight] : log_.kept) writer_.write_weighted(rows_.text(reading), weight);
    has_failed_ = false;
    log_.kept.clear();
    if (!answers_) return;
    for (Answer& answer : log_.answers) {
      answered_up_to_ = answer.window;
      if (!query_.every) answer.window = first_time_.value_or(0);
      answers_->write(answer, axis_, groups_.text(answer.group));
    }
    answered_ += log_.answers.size();
    log_.answers.clear();
  }

  // A group is never idle before its series are, so those end first.
  void forget_idle() {
    series_.forget_idle([&](std::uint32_t series, Time /*last*/) {
      if (is_series_) aggregate_->forget(series, log_);
      return true;
    });
    write_log();
    groups_.forget_idle([&](std::uint32_t group, Time last) {
      if (answers_ && last >= answered_up_to_) return false;
      if (!is_series_) aggregate_->forget(group, log_);
      return true;
    });
  }

  const AggregateSpec& spec_;
  const QuerySpec& query_;
  const AggregateColumns& columns_;
  const AggregateColumns::OfQuery& places_;
  std::size_t most_waiting_;
  Console& console_;
  RowWriter writer_;
  AggregateLog log_;
  std::optional<AnswerWriter> answers_;
  std::optional<QualityWait> wait_;
  std::unique_ptr<BatchAggregate> aggregate_;
  TimeAxis axis_;
  bool is_series_ = false;
  bool has_failed_ = false;  // to write a kept row, so that no later one may follow
  RecentNames groups_;
  RecentNames series_;
  std::string series_name_;
  OfferedRows rows_;
  std::vector<Reading> batch_;
  std::vector<Quality> qualities_ = std::vector<Quality>(kMostReadings);
  std::optional<Time> first_time_;
  Time answered_up_to_ = kEarliest;  // the start of the last window that was answered
  std::uint64_t answered_ = 0;
  std::uint64_t empty_label_ = 0;
  std::uint64_t empty_value_ = 0;
};

}  // namespace

std::string shed_aggregate(const ShedAggregateSpec& spec, Console& console) {
  const AggregateSpec& asked = spec.aggregate;
  const std::string& policy = asked.policies.front();
  // A wrong name need not wait for input.
  entry_named(asked.registry.samplers(), parse_named_options(policy));
  const AggregateColumns columns = columns_of(asked);
  TraceSpec trace = asked.trace;
  trace.columns[Side::Left] = columns.wanted;
  trace.has_sides = false;
  trace.window = asked.queries.front().every.value_or(asked.quality.cadence.value_or(Duration{}));

  LiveInput input(trace, console);
  AggregateFilter filter(spec, columns, input, console);
  input.feed(filter);
  const auto [offered, kept] = filter.counts();
  return fmt::format("{} and wrote {}; {} kept {} of {}", input.summary(),
                     spec.wants_answers ? count_of(filter.answered(), "answer") : count_of(kept, "row"),
                     policy, with_commas(kept), count_of(offered, "tuple"));
}

}  // namespace spillway
