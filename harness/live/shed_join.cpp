#include <algorithm>

#include <spillway/harness/live/held_rows.hpp>
#include <spillway/harness/live/live_input.hpp>
#include <spillway/harness/live/quality_wait.hpp>
#include <spillway/harness/live/shed.hpp>
#include <spillway/harness/query/policy_choice.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

struct JoinTotals {
  JoinCounts counts{};
  std::uint64_t written = 0;
};

class JoinFilter final : public LiveOperator {
 public:
  JoinFilter(const ShedJoinSpec& spec, const TimeAxis& axis, BatchSink& writer, JoinTotals& totals,
             Context& context)
      : roles_(spec.join.trace.sources.front().roles), writer_(writer), totals_(totals), context_(context) {
    const JoinSpec& join = spec.join;
    const PolicyChoice policy = choose_policies(join, axis).front();
    const JoinConfig config{join.window.on(axis), join.memories.front().tuples, join.step, join.split,
                            derive_seed(join.seed, 0)};
    join_ = policy.entry->make({config, policy.parameters});
    if (!join.cadence) return;
    wait_.emplace(
        join.quality_window, static_cast<Age>(axis.exact_ticks(*join.cadence)), spec.most_waiting,
        [this](const RowEvent& event, const DerivedQuality& quality) { add(event, quality.completeness); });
  }

  void take(const RowEvent& event) override {
    if (wait_) return wait_->add(event, source_ ? event.hashed(source_) : event.key, 0);
    add(event, event.number(completeness_));
  }

  void pause() override {
    push();
    writer_.flush();
  }

  void finish(bool /*is_whole*/) override {
    if (wait_) wait_->finish(context_);
    pause();
    join_->end_tick(nullptr);
    totals_.counts = join_->counts();
  }

 private:
  static constexpr std::size_t kMaxEvents = 512;
  static constexpr std::size_t kMaxPairs = 1U << 22U;

  void add(const RowEvent& event, double completeness) {
    Attributes& attributes = attributes_[batch_.size()];
    attributes.weight = event.number(weight_);
    attributes.completeness = completeness;
    attributes.class_hash = event.hashed(class_).hash;
    batch_.push_back(
        {event.time, event.key.hash, &attributes, rows_.add(event.row_text(), event.key), event.side()});
    if (batch_.size() >= batch_size_) push();
  }

  void push() {
    if (batch_.empty()) return;
    join_->push(batch_, &log_);
    held_ += batch_.size();
    held_ -= log_.exits.size();
    batch_.clear();
    for (const auto [left, right] : log_.pairs) record((std::uint64_t{left} << 32U) + right);
    if (is_catching_up) log_.pairs.clear();
    totals_.written += log_.pairs.size();
    for (const auto [left, right] : log_.pairs) writer_.write_pair(rows_.text(left), rows_.text(right));
    for (const JoinLog::Exit& exit : log_.exits) rows_.remove(exit.event);
    log_.pairs.clear();
    log_.exits.clear();
    // Each event may meet every tuple, and a batch's pairs must not fill the memory.
    batch_size_ = std::clamp<std::size_t>(kMaxPairs / (held_ + 1), 1, kMaxEvents);
  }

  const Roles& roles_;
  RoleSlot weight_ = roles_.slot(role::kWeight);
  RoleSlot completeness_ = roles_.slot(role::kCompleteness);
  RoleSlot source_ = roles_.slot(role::kSource);
  RoleSlot class_ = roles_.slot(role::kClass);
  BatchSink& writer_;
  JoinTotals& totals_;
  Context& context_;
  std::optional<QualityWait> wait_;
  std::unique_ptr<BatchJoin> join_;
  HeldRows rows_;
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
  LiveInput input(spec.join.trace, context);
  const std::unique_ptr<BatchSink> writer = input.source().make_sink(output, {});
  writer->begin_pairs();
  JoinTotals totals;
  input.feed([&](const TimeAxis& axis) {
    return std::make_unique<JoinFilter>(spec, axis, *writer, totals, context);
  });
  writer->flush();
  return fmt::format("{} and wrote {}; {} shed {} and held at most {}", input.summary(),
                     count_of(totals.written, "result"), policy, count_of(totals.counts.shed, "tuple"),
                     with_commas(totals.counts.peak_memory));
}

}  // namespace spillway
