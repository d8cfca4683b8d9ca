#include <algorithm>

#include <spillway/harness/formats/text_writer.hpp>
#include <spillway/harness/live/live_run.hpp>
#include <spillway/harness/live/quality_wait.hpp>
#include <spillway/harness/live/result_answers.hpp>
#include <spillway/harness/live/rows/held_rows.hpp>
#include <spillway/harness/live/shed.hpp>
#include <spillway/harness/live/watch/join_audit.hpp>
#include <spillway/harness/live/watch/join_watch.hpp>
#include <spillway/harness/query/policy_choice.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/trace/attribute_slots.hpp>

namespace spillway {
namespace {

struct JoinOutput {
  // Null until all inputs have shown their columns, and so before there can be a result.
  std::unique_ptr<BatchSink> writer{};
  JoinCounts counts{};
  std::uint64_t written = 0;
  std::uint64_t answers = 0;
  std::uint64_t unmatched = 0;
  std::uint64_t unknown = 0;
};

// It grows with the audit's share of the keys, since the exact join holds several times what this one does.
std::size_t bytes_for_audit(const JoinConfig& config, double key_share) {
  constexpr double kLeastWithoutBudget = 4 << 20;
  const double part = std::clamp(4 * key_share, 0.01, 0.25);
  if (config.budget) return static_cast<std::size_t>(part * static_cast<double>(*config.budget));
  const double limit = config.bytes ? static_cast<double>(*config.bytes)
                                    : static_cast<double>(config.memory) * (kBytesPerTuple + kBytesPerKey);
  return static_cast<std::size_t>(std::max(part * limit, kLeastWithoutBudget));
}

class JoinFilter final : public LiveOperator {
 public:
  JoinFilter(const ShedJoinSpec& spec, const TimeAxis& axis, JoinOutput& out, Context& context)
      : roles_(spec.join.trace.sources.front().roles),
        output_(out),
        context_(context),
        watch_(spec.join.trace.streams, context),
        members_(spec.join.trace.streams) {
    const JoinSpec& join = spec.join;
    const PolicyChoice policy = choose_policies(join, axis).front();
    JoinConfig config = join.rules.apply({join.window.on(axis), join.memories.front().tuples, join.step,
                                          join.split, derive_seed(join.seed, 0)});
    is_outer_ = config.outer != Outer::None;
    if (join.query)
      answers_.emplace(*join.query, axis, config.budget.has_value(),
                       std::bind_front(&JoinFilter::write_answer, this));
    if (spec.audit > 0) {
      const std::size_t bytes = bytes_for_audit(config, spec.audit);
      audit_.emplace(config, spec.audit, bytes);
      if (config.budget) *config.budget -= bytes;
    }
    log_.drain = [this] { write_log(); };
    const std::optional<StreamLinks> links = join.window.links_on(axis);
    join_ = policy.entry->make({config, policy.parameters, nullptr, links ? &*links : nullptr});
    if (!join.cadence) return;
    wait_.emplace(
        join.quality_window, static_cast<Age>(axis.exact_ticks(*join.cadence)), spec.live.most_waiting,
        config.budget ? std::optional(kUncountedWait + *config.budget / 4) : std::nullopt,
        [this](const RowEvent& event, const DerivedQuality& quality) { add(event, quality.completeness); });
  }

  void take(const RowEvent& event) override {
    watch_.count(event.stream);
    if (wait_) return wait_->add(event, source_ ? event.hashed(source_) : event.key, 0);
    add(event, event.number(completeness_));
  }

  void pause() override {
    push();
    flush();
    watch_.check(output_.written);
    output_.counts = join_->counts();
  }

  [[gnu::cold]] void serialize(StateArchive& archive) override {
    archive(*join_, rows_, watch_, wait_, answers_, audit_, pushed_, held_, output_.written, output_.answers,
            output_.unmatched, output_.unknown);
  }

  [[gnu::cold]] void measure(Metrics& metrics) const override {
    metrics.rows_out = answers_ ? output_.answers : output_.written + output_.unmatched + output_.unknown;
    metrics.rows_shed = join_->counts().shed;
    metrics.held_rows = static_cast<double>(held_);
    if (join_->counts().peak_footprint > 0) metrics.footprint = static_cast<double>(join_->footprint());
    if (audit_) metrics.audit = audit_->estimate();
  }

  // Where the stream was cut short, an open window has no true answer, and a held row may yet have a partner.
  void finish(bool is_whole) override {
    if (is_over_budget_) return flush();
    if (wait_) wait_->finish(context_);
    push();
    is_cut_short_ = !is_whole;
    join_->end_tick(&log_);
    if (is_outer_) join_->finish(&log_);
    write_log();
    if (answers_ && is_whole) answers_->finish();
    flush();
    if (is_whole) watch_.check(output_.written, /*has_ended=*/true);
    output_.counts = join_->counts();
  }

 private:
  static constexpr std::size_t kMaxEvents = 512;
  static constexpr std::size_t kMaxBatchBytes = 1U << 18U;
  // `compare` has no rows that wait for their quality, so up to this much they leave the footprint as it is
  // there.
  static constexpr std::size_t kUncountedWait = 4U << 20U;

  [[nodiscard]] BatchSink& writer() const { return *output_.writer; }
  void flush() const {
    if (output_.writer) writer().flush();
  }

  void add(const RowEvent& event, double completeness) {
    if (is_over_budget_) return;
    Attributes& attributes = attributes_[batch_.size()] = slots_.of(event);
    if (wait_) attributes.waiting_bytes += std::max(wait_->bytes(), kUncountedWait) - kUncountedWait;
    attributes.completeness = completeness;
    // With more than two streams, a row's side is never asked for.
    const Side side = event.stream == 0 ? Side::Left : Side::Right;
    batch_.push_back({event.time, event.key.hash, &attributes,
                      rows_.add(answers_ ? answers_->pack(event) : event.row_text(), event.key, side),
                      event.side()});
    if (audit_) audit_->add(batch_.back(), pushed_ + batch_.size() - 1);
    batch_bytes_ += event.row_text().size();
    if (batch_.size() == kMaxEvents || batch_bytes_ > kMaxBatchBytes) push();
  }

  void push() {
    if (batch_.empty() || is_over_budget_) return;
    held_ += batch_.size();
    try {
      join_->push(batch_, &log_);
    } catch (const OverBudget& fault) {
      is_over_budget_ = true;
      write_log();
      flush();
      refuse(
          "the policy does not fit in `budget`: after {} it needs {} with no row held; raise that, or choose "
          "a `policy` that remembers less, such as adaptive or fifo",
          count_of(join_->counts().events, "row"), format_bytes(static_cast<double>(fault.needed)));
    }
    write_log();
    if (answers_) answers_->advance(batch_.back().time);
    if (audit_) audit_->end_batch();
    watch_.check(output_.written);
    pushed_ += batch_.size();
    batch_.clear();
    batch_bytes_ = 0;
  }

  // In the order in which things happened, so that it does not depend on where batches end.
  void write_log() {
    std::span<const JoinLog::Exit> unmatched = log_.unmatched;
    for (const auto [left, right] : log_.pairs) {
      const std::uint64_t later = std::max(left, right);
      for (; !unmatched.empty() && unmatched.front().seen <= later; unmatched = unmatched.subspan(1))
        write_unmatched(unmatched.front());
      record((left << 32U) + right);
      if (audit_) audit_->count_pair(left, right, batch_[later - pushed_].hash);
      if (answers_) answers_->add(batch_[later - pushed_].time, {{rows_.text(left), rows_.text(right)}});
      if (is_catching_up) continue;
      ++output_.written;
      if (is_outer_) writer().write_outer_pair(rows_.text(left), rows_.text(right), "matched");
      if (!is_outer_ && !answers_) writer().write_pair(rows_.text(left), rows_.text(right));
    }
    for (const JoinLog::Exit& exit : unmatched) write_unmatched(exit);
    if (!log_.members.empty()) write_members();
    held_ -= log_.exits.size();
    for (const JoinLog::Exit& exit : log_.exits) rows_.remove(exit.event);
    log_.pairs.clear();
    log_.exits.clear();
    log_.unmatched.clear();
  }

  [[gnu::noinline]] void write_members() {
    for (std::size_t first = 0; first < log_.members.size(); first += members_.size()) {
      for (std::size_t stream = 0; stream < members_.size(); ++stream) {
        record(log_.members[first + stream]);
        members_[stream] = rows_.text(log_.members[first + stream]);
      }
      if (is_catching_up) continue;
      ++output_.written;
      writer().write_members(members_);
    }
    log_.members.clear();
  }

  void write_unmatched(const JoinLog::Exit& exit) {
    const bool is_known = exit.why == Departure::Expired && !is_cut_short_;
    record(2 * exit.event + (is_known ? 1 : 0));
    if (is_catching_up) return;
    ++(is_known ? output_.unmatched : output_.unknown);
    PerSide<std::string_view> rows;
    rows[rows_.side(exit.event)] = rows_.text(exit.event);
    writer().write_outer_pair(rows[Side::Left], rows[Side::Right], is_known ? "unmatched" : "unknown");
  }

  void write_answer(std::vector<OutputField> fields, double value) {
    fields[2].value = writer().format_number(value);
    answer_digest += hash_key(fields[0].value + fields[1].value + fields[2].value);
    if (is_catching_up) return;
    ++output_.answers;
    writer().write_fields(fields);
  }

  const Roles& roles_;
  AttributeSlots slots_{roles_};
  RoleSlot completeness_ = roles_.slot(role::kCompleteness);
  RoleSlot source_ = roles_.slot(role::kSource);
  JoinOutput& output_;
  Context& context_;
  JoinWatch watch_;
  std::vector<std::string> members_;  // of one result, by stream
  std::optional<QualityWait> wait_;
  std::unique_ptr<BatchJoin> join_;
  HeldRows rows_;
  std::optional<ResultAnswers> answers_;
  std::optional<JoinAudit> audit_;
  bool is_outer_ = false;
  bool is_cut_short_ = false;
  bool is_over_budget_ = false;
  std::uint64_t pushed_ = 0;
  std::size_t held_ = 0;
  std::size_t batch_bytes_ = 0;
  std::vector<JoinEvent> batch_;
  std::vector<Attributes> attributes_ = std::vector<Attributes>(kMaxEvents);
  JoinLog log_{.wants_pairs = true};
};

[[gnu::cold]] std::string summary_of(const JoinSpec& join, const JoinOutput& out) {
  std::string written = count_of(out.written, "result");
  if (join.query) written = fmt::format("{} from {}", count_of(out.answers, "answer"), written);
  if (join.rules.outer != Outer::None)
    written +=
        fmt::format(", {} unmatched and {} unknown", with_commas(out.unmatched), with_commas(out.unknown));
  const std::string footprint =
      join.rules.knows_bytes() ? ", in a footprint of " + count_of(out.counts.peak_footprint, "byte") : "";
  return fmt::format("{}; {} shed {} and held at most {}{}", written, join.policies.front(),
                     count_of(out.counts.shed, "tuple"), with_commas(out.counts.peak_memory), footprint);
}

}  // namespace

[[gnu::cold]] std::string shed_join(const ShedJoinSpec& spec, Output& output, Context& context) {
  check_policy_names(spec.join);
  const std::string& policy = spec.join.policies.front();
  for (const JoinPolicyEntry& entry : spec.join.registry.join_policies()) {
    if (entry.info.sees_future && entry.info.name == parse_named_options(policy).name)
      refuse("`policy` {}: it sees the future, which a live filter cannot; spillway list marks those that do",
             policy);
  }
  require_saves_state(spec.live, spec.join.registry.join_policies(), policy);
  const std::optional<ResultQuery>& query = spec.join.query;
  const JoinRules& rules = spec.join.rules;
  JoinOutput out;
  const auto begin_output = [&](std::span<const BatchSource* const> sources, Output& to) -> BatchSink& {
    const RoleSlot value = query && query->value ? RoleSlot(query->value->slot) : std::nullopt;
    std::vector<std::unique_ptr<BatchSink>> writers;
    writers.reserve(sources.size());
    for (const BatchSource* source : sources) writers.push_back(source->make_sink(to, value));
    const std::unique_ptr<BatchSink>& writer = out.writer = join_writer(std::move(writers));
    if (spec.join.trace.streams > 2) {
      writer->begin_members(spec.join.trace.streams);
    } else if (query) {
      writer->begin_fields(ResultAnswers::fields());
    } else {
      rules.outer == Outer::None ? writer->begin_pairs() : writer->begin_outer_pairs();
    }
    return *writer;
  };
  const auto make_filter = [&](const TimeAxis& axis) {
    return std::make_unique<JoinFilter>(spec, axis, out, context);
  };
  return run_live(spec.join.trace, spec.live,
                  {begin_output, make_filter, [&] { return summary_of(spec.join, out); },
                   /*needs_every_input=*/query || rules.outer != Outer::None},
                  output, context);
}

}  // namespace spillway
