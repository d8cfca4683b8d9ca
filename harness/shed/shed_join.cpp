#include <algorithm>

#include <spillway/harness/experiment/policy_choice.hpp>
#include <spillway/harness/shed/held_rows.hpp>
#include <spillway/harness/shed/live_input.hpp>
#include <spillway/harness/shed/quality_wait.hpp>
#include <spillway/harness/shed/row_writer.hpp>
#include <spillway/harness/shed/shed_join.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

class JoinFilter final : public RowSink {
 public:
  JoinFilter(const ShedJoinSpec& spec, const LiveInput& input, Console& console)
      : spec_(spec.join),
        most_waiting_(spec.most_waiting),
        source_label_(spec.source.columns.empty() ? 0 : 1),
        class_label_(spec_.classes[Side::Left].columns.empty() ? 0 : source_label_ + 1),
        reads_completeness_(spec_.has_completeness && !spec_.cadence),
        has_weights_(spec_.trace.columns[Side::Left].numbers.size() > (reads_completeness_ ? 1U : 0U)),
        console_(console),
        writer_(input.reader().file(), DecimalMark::Point) {
    writer_.begin_pairs();
  }

  void start(const TimeAxis& axis) override {
    const PolicyChoice policy = choose_policies(spec_, axis, {has_weights_, spec_.has_completeness}).front();
    const JoinConfig config{spec_.window.on(axis), spec_.memories.front().tuples, spec_.step, spec_.split,
                            derive_seed(spec_.seed, 0)};
    join_ = policy.entry->make({config, policy.parameters});
    if (const std::optional<Cadence>& cadence = spec_.cadence) {
      wait_.emplace(
          cadence->quality_window, cadence_on(axis, cadence->period), most_waiting_,
          [this](const LiveRow& row, const DerivedQuality& quality) { add(row, quality.completeness); });
    }
  }

  void take(const LiveRow& row) override {
    if (wait_) return wait_->add(row, row.labels[source_label_], 0);
    add(row, reads_completeness_ ? row.numbers.back() : 1);
  }

  void pause() override {
    push();
    writer_.flush();
  }

  void finish(bool /*is_whole*/) override {
    if (wait_) wait_->finish(console_);
    pause();
    if (join_) join_->end_tick(nullptr);
  }

  [[nodiscard]] JoinCounts counts() const { return join_ ? join_->counts() : JoinCounts{}; }

 private:
  static constexpr std::size_t kMostEvents = 512;
  static constexpr std::size_t kMostPairs = 1U << 22U;

  void add(const LiveRow& row, double completeness) {
    Attributes& attributes = attributes_[batch_.size()];
    attributes.weight = has_weights_ ? row.numbers.front() : 1;
    attributes.completeness = completeness;
    attributes.class_hash = class_label_ != 0 ? row.labels[class_label_].hash : 0;
    const Label& key = row.labels.front();
    batch_.push_back({row.time, key.hash, &attributes, rows_.add(row.text, key), row.side});
    if (batch_.size() >= batch_size_) push();
  }

  void push() {
    if (batch_.empty()) return;
    join_->push(batch_, &log_);
    held_ += batch_.size();
    held_ -= log_.exits.size();
    batch_.clear();
    for (const auto [left, right] : log_.pairs) writer_.write_pair(rows_.text(left), rows_.text(right));
    for (const JoinLog::Exit& exit : log_.exits) rows_.remove(exit.event);
    log_.pairs.clear();
    log_.exits.clear();
    // Each event may meet every tuple, and a batch's pairs must not fill the memory.
    batch_size_ = std::clamp<std::size_t>(kMostPairs / (held_ + 1), 1, kMostEvents);
  }

  const JoinSpec& spec_;
  std::size_t most_waiting_;
  std::size_t source_label_;  // the key, unless there is a --source
  std::size_t class_label_;   // 0 if there is none
  bool reads_completeness_;
  bool has_weights_;
  Console& console_;
  RowWriter writer_;
  std::optional<QualityWait> wait_;
  std::unique_ptr<BatchJoin> join_;
  HeldRows rows_;
  std::size_t held_ = 0;
  std::size_t batch_size_ = kMostEvents;
  std::vector<JoinEvent> batch_;
  std::vector<Attributes> attributes_ = std::vector<Attributes>(kMostEvents);
  JoinLog log_{.wants_pairs = true};
};

void require_online(const JoinSpec& spec) {
  check_policy_names(spec);
  const std::string& label = spec.policies.front();
  const std::string name = parse_named_options(label).name;
  const auto sees_future = [&](const JoinPolicyEntry& entry) {
    return entry.info.name == name && entry.info.sees_future;
  };
  if (std::ranges::any_of(spec.registry.join_policies(), sees_future))
    refuse("--policy {}: it sees the future, which a live filter cannot; spillway list marks those that do",
           label);
}

}  // namespace

std::string shed_join(const ShedJoinSpec& spec, Console& console) {
  const std::string& policy = spec.join.policies.front();
  require_online(spec.join);
  TraceSpec trace = spec.join.trace;
  std::vector<Wanted>& labels = trace.columns[Side::Left].labels;
  labels = {spec.source, spec.join.classes[Side::Left]};
  std::erase_if(labels, [](const Wanted& label) { return label.columns.empty(); });

  LiveInput input(trace, console);
  JoinFilter filter(spec, input, console);
  input.feed(filter);
  const JoinCounts counts = filter.counts();
  return fmt::format("{} and wrote {}; {} shed {} and held at most {}", input.summary(),
                     count_of(counts.results, "result"), policy, count_of(counts.shed, "tuple"),
                     with_commas(counts.peak_memory));
}

}  // namespace spillway
