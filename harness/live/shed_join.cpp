#include <algorithm>

#include <spillway/harness/formats/text_writer.hpp>
#include <spillway/harness/live/held_rows.hpp>
#include <spillway/harness/live/join_watch.hpp>
#include <spillway/harness/live/ordered_inputs.hpp>
#include <spillway/harness/live/quality_wait.hpp>
#include <spillway/harness/live/result_answers.hpp>
#include <spillway/harness/live/shed.hpp>
#include <spillway/harness/query/policy_choice.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

struct JoinOutput {
  // Null until both inputs have shown their columns, and so before there can be a result.
  std::unique_ptr<BatchSink> writer{};
  JoinCounts counts{};
  std::uint64_t written = 0;
  std::uint64_t answers = 0;
  std::uint64_t unmatched = 0;
  std::uint64_t unknown = 0;
};

class JoinFilter final : public LiveOperator {
 public:
  JoinFilter(const ShedJoinSpec& spec, const TimeAxis& axis, JoinOutput& out, Context& context)
      : roles_(spec.join.trace.sources.front().roles), output_(out), context_(context), watch_(context) {
    const JoinSpec& join = spec.join;
    const PolicyChoice policy = choose_policies(join, axis).front();
    const JoinConfig config = join.rules.apply({join.window.on(axis), join.memories.front().tuples, join.step,
                                                join.split, derive_seed(join.seed, 0)});
    is_outer_ = config.outer != Outer::None;
    if (join.query) answers_.emplace(*join.query, axis);
    join_ = policy.entry->make({config, policy.parameters});
    if (!join.cadence) return;
    wait_.emplace(
        join.quality_window, static_cast<Age>(axis.exact_ticks(*join.cadence)), spec.live.most_waiting,
        [this](const RowEvent& event, const DerivedQuality& quality) { add(event, quality.completeness); });
  }

  void take(const RowEvent& event) override {
    watch_.count(event.side());
    if (wait_) return wait_->add(event, source_ ? event.hashed(source_) : event.key, 0);
    add(event, event.number(completeness_));
  }

  void pause() override {
    push();
    flush();
    watch_.check(output_.written);
  }

  // Where the stream was cut short, an open window has no true answer, and a held row may yet have a partner.
  void finish(bool is_whole) override {
    if (is_over_budget_) return flush();
    if (wait_) wait_->finish(context_);
    push();
    join_->end_tick(&log_);
    if (is_outer_) join_->finish(&log_);
    for (JoinLog::Exit& exit : log_.unmatched) exit.why = is_whole ? exit.why : Departure::Shed;
    if (answers_ && is_whole) answers_->finish();
    write_log();
    flush();
    if (is_whole) watch_.check(output_.written, /*has_ended=*/true);
    output_.counts = join_->counts();
  }

 private:
  static constexpr std::size_t kMaxEvents = 512;
  static constexpr std::size_t kMaxPairs = 1U << 22U;

  [[nodiscard]] BatchSink& writer() const { return *output_.writer; }
  void flush() const {
    if (output_.writer) writer().flush();
  }

  void add(const RowEvent& event, double completeness) {
    if (is_over_budget_) return;
    Attributes& attributes = attributes_[batch_.size()];
    attributes.weight = role::kWeight.rule.allows(event.number(weight_)) ? event.number(weight_) : 1;
    if (size_) attributes.size = whole_bytes(event.number(size_));
    attributes.waiting_bytes = event.waiting_bytes;
    attributes.completeness = completeness;
    attributes.class_hash = event.hashed(class_).hash;
    batch_.push_back({event.time, event.key.hash, &attributes,
                      rows_.add(answers_ ? answers_->pack(event) : event.row_text(), event.key, event.side()),
                      event.side()});
    if (batch_.size() >= batch_size_) push();
  }

  void push() {
    if (batch_.empty() || is_over_budget_) return;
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
    held_ += batch_.size();
    held_ -= log_.exits.size();
    write_log();
    watch_.check(output_.written);
    pushed_ += batch_.size();
    batch_.clear();
    // Each event may meet every tuple, and a batch's pairs must not fill the memory.
    batch_size_ = std::clamp<std::size_t>(kMaxPairs / (held_ + 1), 1, kMaxEvents);
  }

  // In the order in which things happened, so that it does not depend on where batches end.
  void write_log() {
    std::span<const JoinLog::Exit> unmatched = log_.unmatched;
    for (const auto [left, right] : log_.pairs) {
      const std::uint64_t later = std::max(left, right);
      for (; !unmatched.empty() && unmatched.front().seen <= later; unmatched = unmatched.subspan(1))
        write_unmatched(unmatched.front());
      record((left << 32U) + right);
      if (answers_) answers_->add(batch_[later - pushed_].time, {{rows_.text(left), rows_.text(right)}});
      if (is_catching_up) continue;
      ++output_.written;
      if (is_outer_) writer().write_outer_pair(rows_.text(left), rows_.text(right), "matched");
      if (!is_outer_ && !answers_) writer().write_pair(rows_.text(left), rows_.text(right));
    }
    for (const JoinLog::Exit& exit : unmatched) write_unmatched(exit);
    if (answers_) write_answers(*answers_);
    for (const JoinLog::Exit& exit : log_.exits) rows_.remove(exit.event);
    log_.pairs.clear();
    log_.exits.clear();
    log_.unmatched.clear();
  }

  void write_unmatched(const JoinLog::Exit& exit) {
    const bool is_known = exit.why == Departure::Expired;
    record(2 * exit.event + (is_known ? 1 : 0));
    if (is_catching_up) return;
    ++(is_known ? output_.unmatched : output_.unknown);
    PerSide<std::string_view> rows;
    rows[rows_.side(exit.event)] = rows_.text(exit.event);
    writer().write_outer_pair(rows[Side::Left], rows[Side::Right], is_known ? "unmatched" : "unknown");
  }

  void write_answers(ResultAnswers& answers) {
    if (!batch_.empty() && !is_over_budget_) answers.advance(batch_.back().time);
    answers.take_answers(writer(), [&](std::span<const OutputField> fields) {
      answer_digest += hash_key(fields[0].value + fields[1].value + fields[2].value);
      if (is_catching_up) return;
      ++output_.answers;
      writer().write_fields(fields);
    });
  }

  const Roles& roles_;
  RoleSlot weight_ = roles_.slot(role::kWeight);
  RoleSlot completeness_ = roles_.slot(role::kCompleteness);
  RoleSlot source_ = roles_.slot(role::kSource);
  RoleSlot size_ = roles_.size_slot();
  RoleSlot class_ = roles_.slot(role::kClass);
  JoinOutput& output_;
  Context& context_;
  JoinWatch watch_;
  std::optional<QualityWait> wait_;
  std::unique_ptr<BatchJoin> join_;
  HeldRows rows_;
  std::optional<ResultAnswers> answers_;
  bool is_outer_ = false;
  bool is_over_budget_ = false;
  std::uint64_t pushed_ = 0;
  std::size_t held_ = 0;
  std::size_t batch_size_ = kMaxEvents;
  std::vector<JoinEvent> batch_;
  std::vector<Attributes> attributes_ = std::vector<Attributes>(kMaxEvents);
  JoinLog log_{.wants_pairs = true};
};

}  // namespace

std::string shed_join(const ShedJoinSpec& spec, Output& output, Context& context) {
  check_policy_names(spec.join);
  const std::string& policy = spec.join.policies.front();
  for (const JoinPolicyEntry& entry : spec.join.registry.join_policies()) {
    if (entry.info.sees_future && entry.info.name == parse_named_options(policy).name)
      refuse("`policy` {}: it sees the future, which a live filter cannot; spillway list marks those that do",
             policy);
  }
  const std::optional<ResultQuery>& query = spec.join.query;
  const JoinRules& rules = spec.join.rules;
  JoinOutput out;
  OrderedInputs input(spec.join.trace, spec.live, context);
  const auto begin_output = [&](std::span<const BatchSource* const> sources) {
    const RoleSlot value = query && query->value ? RoleSlot(query->value->slot) : std::nullopt;
    std::unique_ptr<BatchSink>& writer = out.writer = sources.front()->make_sink(output, value);
    if (sources.size() == 2)
      writer = pair_writer(std::move(writer), sources.back()->make_sink(output, value));
    if (query) {
      writer->begin_fields(ResultAnswers::fields());
    } else {
      rules.outer == Outer::None ? writer->begin_pairs() : writer->begin_outer_pairs();
    }
  };
  const auto make_filter = [&](const TimeAxis& axis) {
    return std::make_unique<JoinFilter>(spec, axis, out, context);
  };
  input.feed({begin_output, make_filter, /*needs_every_input=*/query || rules.outer != Outer::None});
  if (out.writer) out.writer->flush();
  std::string written = count_of(out.written, "result");
  if (query) written = fmt::format("{} from {}", count_of(out.answers, "answer"), written);
  if (rules.outer != Outer::None)
    written +=
        fmt::format(", {} unmatched and {} unknown", with_commas(out.unmatched), with_commas(out.unknown));
  const std::string footprint =
      rules.knows_bytes() ? ", in a footprint of " + count_of(out.counts.peak_footprint, "byte") : "";
  return fmt::format("{} and wrote {}; {} shed {} and held at most {}{}", input.summary(), written, policy,
                     count_of(out.counts.shed, "tuple"), with_commas(out.counts.peak_memory), footprint);
}

}  // namespace spillway
