#include <cmath>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/live/answer_writer.hpp>
#include <spillway/harness/live/live_run.hpp>
#include <spillway/harness/live/quality_wait.hpp>
#include <spillway/harness/live/rows/offered_rows.hpp>
#include <spillway/harness/live/shed.hpp>
#include <spillway/harness/query/aggregate_roles.hpp>
#include <spillway/harness/query/policy_choice.hpp>
#include <spillway/harness/query/row_cells.hpp>
#include <spillway/harness/table/merged_source.hpp>
#include <spillway/harness/trace/zoned_windows.hpp>

namespace spillway {
namespace {

// Where the filter writes, and how much it has.
struct AggregateOutput {
  std::unique_ptr<BatchSink> writer{};
  std::optional<AnswerWriter> answers{};
  SampleCounts counts{};
  std::uint64_t written = 0;
  std::uint64_t unanswered = 0;  // windows of a group and statistic in which nothing was kept
};

// What `balanced` and `trusted` hold for a group, while their lists grow.
std::size_t sampler_bytes_per_group(std::span<const Statistic> statistics) {
  constexpr std::size_t kBytesPerFeature = 450;
  std::size_t features = 0;
  for (const Statistic& statistic : statistics) features += statistic.percentile ? 2U : 1U;
  return (1 + features) * kBytesPerFeature;
}

class AggregateFilter final : public LiveOperator {
 public:
  [[gnu::cold]] AggregateFilter(const ShedAggregateSpec& spec, const AggregateRoles& roles,
                                const TimeAxis& axis, AggregateOutput& output, Context& context)
      : spec_(spec.aggregate),
        query_(spec_.queries.front()),
        roles_(roles),
        slots_(roles.queries.front()),
        axis_(axis),
        output_(output),
        context_(context),
        budget_(spec.live.budget),
        log_{.wants_kept = !spec.wants_answers,
             .wants_answers = spec.wants_answers,
             .wants_seen = spec.wants_answers},
        wants_all_windows_(spec.wants_all_windows),
        cells_(roles, spec_, 0) {
    const SamplerChoice policy = choose_samplers(spec_, axis).front();
    const QualitySpec& quality = spec_.quality;
    is_series_ = rebuilds_series(policy.entry->info.design);
    const SamplerSetup setup =
        setup_of(spec_, query_, windows_on(axis, query_.windows, spec_.trace.read.calendar.zone),
                 1 / spec_.loads.front(), spec_.seed, policy.parameters);
    aggregate_ = policy.entry->make(setup);
    aggregate_->set_drain([this] { write_log(); });
    const bool derives_quality = quality.is_given() && !(quality.confidence && quality.completeness);
    // Whatever can grow gets an equal part. Windows and late rows may also take what the others leave.
    const std::array grows{true, is_series_ || roles_.source, derives_quality, spec.wants_answers,
                           spec_.trace.lateness.has_value()};
    std::optional<std::size_t> part;
    if (budget_) part = *budget_ / static_cast<std::size_t>(std::ranges::count(grows, true));
    groups_ = RecentNames(part, sampler_bytes_per_group(setup.statistics));
    constexpr std::size_t kBytesPerSeriesColumn = 200;
    series_ = RecentNames(part, is_series_ ? setup.columns() * kBytesPerSeriesColumn : 0);
    if (derives_quality) {
      wait_.emplace(quality.window, static_cast<Age>(axis.exact_ticks(quality.cadence.value_or(Duration{}))),
                    spec.live.most_waiting, part,
                    [this](const RowEvent& event, const DerivedQuality& derived) { add(event, derived); });
    }
  }

  void take(const RowEvent& event) override {
    const auto lacks = [&](RoleSlot slot) { return slot && event.text(slot).empty(); };
    if (lacks(slots_.group) || lacks(roles_.source)) {
      ++empty_label_;
      return;
    }
    const double value = cells_.first_value(RowNumbers{event});
    const bool has_values = !std::isnan(value) || cells_.has_any_value(RowNumbers{event});
    empty_value_ += has_values ? 0U : 1U;
    if (wait_)
      return wait_->add(event, event.hashed(roles_.source ? roles_.source : slots_.group), value, has_values);
    if (has_values) add(event, {});
  }

  void pause() override {
    push();
    if (output_.writer) output_.writer->flush();
    output_.counts = aggregate_->counts();
  }

  [[gnu::cold]] void serialize(StateArchive& archive) override {
    archive(*aggregate_, wait_, groups_, series_, rows_, first_time_, answered_up_to_, empty_label_,
            empty_value_, unchecked_, waiting_bytes_, output_.written, output_.unanswered, cells_);
  }

  [[gnu::cold]] void measure(Metrics& metrics) const override {
    metrics.rows_out = output_.written;
    metrics.rows_shed = aggregate_->counts().offered - aggregate_->counts().kept;
    metrics.footprint = static_cast<double>(footprint());
  }

  void finish(bool is_whole) override {
    if (has_failed_) return;
    if (wait_) wait_->finish(context_);
    push();
    // A window that was cut short has no true answer.
    if (is_whole || !log_.wants_answers) aggregate_->finish(log_);
    output_.counts = aggregate_->counts();
    write_log();
    output_.writer->flush();
    if (empty_label_ > 0)
      context_.note("skipped " + count_of(empty_label_, "row") + " with an empty group or source");
    if (empty_value_ > 0) context_.note("skipped " + count_of(empty_value_, "row") + " with no value");
  }

 private:
  static constexpr std::size_t kMaxReadings = 512;
  static constexpr std::size_t kMaxBatchBytes = 1U << 18U;

  struct RowNumbers {
    const RowEvent& event;

    double operator()(std::size_t slot) const { return event.number(slot); }
  };

  struct Unchecked {
    std::size_t rows = 0;
    std::size_t bytes = 0;
  };

  [[nodiscard]] std::size_t footprint() const {
    return groups_.bytes() + series_.bytes() + (wait_ ? wait_->bytes() : 0) + aggregate_->window_bytes() +
           waiting_bytes_;
  }

  void require_room() {
    if (!budget_ || footprint() <= *budget_) return;
    pause();
    has_failed_ = true;
    refuse(
        "after {}, the groups of open windows and the rows that wait need {}, which is more than `budget`; "
        "raise that, or shorten `every`, `over` or `lateness`",
        count_of(aggregate_->counts().offered, "row"), format_bytes(static_cast<double>(footprint())));
  }

  void add(const RowEvent& event, const DerivedQuality& derived) {
    if (has_failed_) return;
    if (!first_time_) first_time_ = event.time;
    const HashedText group = event.hashed(slots_.group);
    Reading reading{event.time, cells_.first_value(RowNumbers{event}), groups_.number_of(group, event.time)};
    reading.source = is_series_ || roles_.source ? series_of(event, group) : reading.group;
    if (const std::size_t width = cells_.width(); width > 0)
      cells_.fill(reading, std::span(batch_cells_).subspan(batch_.size() * width, width), RowNumbers{event});
    if (spec_.quality.is_given()) {
      Quality& quality = qualities_[batch_.size()];
      quality = quality_from(spec_.quality, roles_, reading.value, derived, RowNumbers{event});
      reading.quality = &quality;
    }
    batch_.push_back(reading);
    if (log_.wants_kept) rows_.add(event.row_text());
    // Forgetting goes by the rows alone, so that the output does not depend on where the input paused.
    const bool is_crowded = groups_.is_crowded() || series_.is_crowded();
    unchecked_ = {unchecked_.rows + 1, unchecked_.bytes + event.row_text().size()};
    if (!is_crowded && unchecked_.rows < kMaxReadings && unchecked_.bytes < kMaxBatchBytes) return;
    push();
    if (is_crowded) forget_idle();
    unchecked_ = {};
    waiting_bytes_ = event.waiting_bytes;
    require_room();
  }

  // A source that reports on several groups has a series in each.
  std::uint32_t series_of(const RowEvent& event, const HashedText& group) {
    const std::size_t kept_bytes = is_series_ && log_.wants_kept ? event.row_text().size() : 0;
    if (!roles_.source) return series_.number_of(group, event.time, kept_bytes);
    const HashedText source = event.hashed(roles_.source);
    series_name_.assign(source.text).append(1, kKeyPartSeparator).append(group.text);
    return series_.number_of({series_name_, mix(source.hash) ^ group.hash}, event.time, kept_bytes);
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
    for (const auto& [reading, weight] : log_.kept) record(std::bit_cast<std::uint64_t>(weight) + reading);
    if (!is_catching_up) {
      has_failed_ = true;
      for (const auto& [reading, weight] : log_.kept)
        output_.writer->write_weighted(rows_.text(reading), weight);
      has_failed_ = false;
      output_.written += log_.kept.size();
    }
    for (Answer& answer : log_.answers) {
      answered_up_to_ = answer.window;
      if (!query_.windows.every) answer.window = first_time_.value_or(0);
      record(
          static_cast<std::uint64_t>(answer.window / (axis_.is_whole ? 1 : std::max<Time>(axis_.unit, 1))) +
          answer.group);
      record(std::bit_cast<std::uint64_t>(answer.value));
      if (!output_.answers || is_catching_up) continue;
      output_.unanswered += std::isnan(answer.value) ? 1U : 0U;
      if (std::isnan(answer.value) && !wants_all_windows_) continue;
      output_.answers->write(answer, axis_, groups_.text(answer.group));
      ++output_.written;
    }
    log_.kept.clear();
    log_.answers.clear();
  }

  // A group is never idle before its series are, so those end first.
  void forget_idle() {
    series_.forget_idle([&](std::uint32_t series, Time /*last*/) {
      if (!is_series_) return true;
      aggregate_->forget(series, log_);
      write_log();
      rows_.forget(series);
      return true;
    });
    groups_.forget_idle([&](std::uint32_t group, Time last) {
      if (log_.wants_answers && last >= answered_up_to_) return false;
      if (!is_series_) aggregate_->forget(group, log_);
      if (cells_.width() > 0) cells_.forget(group);
      return true;
    });
  }

  const AggregateSpec& spec_;
  const QuerySpec& query_;
  const AggregateRoles& roles_;
  const AggregateRoles::OfQuery& slots_;
  TimeAxis axis_;
  AggregateOutput& output_;
  Context& context_;
  std::optional<std::size_t> budget_;
  AggregateLog log_;
  bool wants_all_windows_;
  RowCells cells_;
  std::vector<double> batch_cells_ = std::vector<double>(kMaxReadings * cells_.width());
  std::optional<QualityWait> wait_;
  std::unique_ptr<BatchAggregate> aggregate_;
  bool is_series_ = false;
  bool has_failed_ = false;  // to write a kept row or to fit, so that no later one may follow
  RecentNames groups_;
  RecentNames series_;
  std::string series_name_;
  OfferedRows rows_;
  std::vector<Reading> batch_;
  std::vector<Quality> qualities_ = std::vector<Quality>(kMaxReadings);
  std::optional<Time> first_time_;
  Time answered_up_to_ = kEarliest;  // the start of the last window that was answered
  Unchecked unchecked_;
  std::size_t waiting_bytes_ = 0;  // to be put in order
  std::uint64_t empty_label_ = 0;
  std::uint64_t empty_value_ = 0;
};

}  // namespace

[[gnu::cold]] std::string shed_aggregate(ShedAggregateSpec spec, Output& output, Context& context) {
  check_policy_names(spec.aggregate);
  require_saves_state(spec.live, spec.aggregate.registry.samplers(), spec.aggregate.policies.front());
  const AggregateRoles roles = roles_of(spec.aggregate);
  AggregateOutput out;
  const auto begin_output = [&](std::span<const BatchSource* const> sources, Output& to) -> BatchSink& {
    const BatchSource* model = sources.front();
    for (const BatchSource* source : sources) {
      if (model->schema().columns.empty()) model = source;
      if (!spec.wants_answers && !source->schema().columns.empty())
        require_same_form(model->schema(), source->schema());
    }
    if (!model->schema().columns.empty()) settle_columns(spec.aggregate, model->schema().columns);
    out.writer = model->make_sink(to, roles.trace.sources[0].roles.slot(role::kValue));
    if (spec.wants_answers) {
      out.answers.emplace(spec.aggregate, *out.writer);
    } else if (roles.prior_weight) {
      out.writer->begin_reweighted(spec.aggregate.prior_weight.columns[0]);
    } else {
      out.writer->begin_weighted(spec.weight_column);
    }
    return *out.writer;
  };
  const auto make_filter = [&](const TimeAxis& axis) {
    return std::make_unique<AggregateFilter>(spec, roles, axis, out, context);
  };
  const auto summary = [&] {
    const std::string unanswered =
        out.unanswered == 0
            ? ""
            : message("; nothing was kept for {}{}", count_of(out.unanswered, "answer"),
                      spec.wants_all_windows ? "" : message(", which `all-windows` would write"));
    return fmt::format("{}; {} kept {} of {}{}", count_of(out.written, spec.wants_answers ? "answer" : "row"),
                       spec.aggregate.policies.front(), with_commas(out.counts.kept),
                       count_of(out.counts.offered, "tuple"), unanswered);
  };
  return run_live(roles.trace, spec.live, {begin_output, make_filter, summary, /*needs_every_input=*/true},
                  output, context);
}

}  // namespace spillway
