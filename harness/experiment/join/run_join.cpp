#include <algorithm>
#include <optional>
#include <vector>

#include <spillway/harness/experiment/join/run_join.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/support/machine.hpp>

namespace spillway {
namespace {

class JoinRunner {
 public:
  JoinRunner(const JoinJob& job, const RunSetup& run, const Context& context, RunExtras extras)
      : job_(job),
        context_(context),
        tenths_(run.tenths),
        partitions_(run.partitions),
        record_(extras.record),
        checks_pairs_(!job.first_partners.empty()),
        is_valued_(extras.worth && !job.attributes.empty() && !job.importance_of && !job.completeness_of &&
                   (job.trace.roles.slot(role::kWeight) || job.trace.roles.slot(role::kCompleteness))) {
    const bool takes_first = job.rules.match == Match::First;
    const std::size_t events = job.trace.events.size();
    for (std::size_t at = 0; at < partitions_.size(); ++at) partitions_[at].join = job.make_join(run, at);
    if (extras.archive != nullptr && !takes_first) archive_.emplace(job, *extras.archive);
    if (extras.archive != nullptr && takes_first) made_first_.resize(events);
    if (extras.worth && job.query) cells_.emplace(job.trace, *job.query, job.windows);
    if (record_ != nullptr && takes_first) record_->first_partners.assign(events, kNoPartner);
    if (record_ != nullptr && job.rules.outer != Outer::None) record_->is_unmatched.resize(events);
    log_.wants_pairs = is_valued_ || checks_pairs_ || cells_ || (record_ != nullptr && takes_first);
    if (extras.worth && (job.importance_of || job.completeness_of))
      shed_before_.assign(events, offline::kNoEvent);
    log_.wants_exits = archive_ || !shed_before_.empty();
    log_.wants_expired = false;
  }

  RunOutcome run() {
    const auto& events = job_.trace.events;
    feed(0, job_.events_in(0));
    outcome_.results = 0;
    first_counted_ = job_.events_in(0);
    for (std::size_t tenth = 0; tenth < tenths_; ++tenth) {
      feed(job_.events_in(tenth), job_.events_in(tenth + 1));
      outcome_.of_all[tenth] =
          outcome_.results - outcome_.wrong_results - stand_ins_ - results_in(outcome_.of_all);
    }

    for (Partition& partition : partitions_) {
      BatchJoin& join = *partition.join;
      join.end_tick(keeps_log() ? &log_ : nullptr);
      const JoinCounts& counts = join.counts();
      const bool in_bytes = job_.rules.limits_bytes();
      outcome_.peak_tuples += counts.peak_memory;
      outcome_.peak_memory += in_bytes ? counts.peak_bytes : counts.peak_memory;
      outcome_.mean_memory +=
          in_bytes ? counts.bytes_over_steps / static_cast<double>(std::max<std::uint64_t>(counts.steps, 1))
                   : counts.mean_memory();
      outcome_.footprint += counts.peak_footprint;
      outcome_.statistics_bytes += join.statistics_bytes();
      if (job_.rules.outer != Outer::None) join.finish(&log_);
      count_unmatched(partition);
    }
    outcome_.results -= outcome_.wrong_results;
    if (cells_ && record_ != nullptr) record_->cells = cells_->finish();
    if (cells_ && record_ == nullptr && job_.query)
      outcome_.cells = score_cells(cells_->finish(), job_.cells, job_.trace, *job_.query);
    if (!made_first_.empty()) outcome_.archive = count_complete_firsts();
    if (!shed_before_.empty() && job_.importance_of) importance_ = (*job_.importance_of)(shed_before_);
    if (!shed_before_.empty() && job_.completeness_of)
      completeness_ = 2 * (*job_.completeness_of)(shed_before_);
    outcome_.importance = static_cast<double>(importance_);
    outcome_.complete_results = static_cast<double>(completeness_ / 2);
    if (archive_) outcome_.archive = archive_->complete();
    outcome_.ns_per_event =
        static_cast<double>(cpu_ns_) / static_cast<double>(std::max<std::size_t>(events.size(), 1));
    return outcome_;
  }

 private:
  // Enough to dwarf the two system calls that time a batch, unless its pairs could fill the memory.
  static constexpr std::size_t kTimedEvents = 4096;
  static constexpr std::size_t kMaxPairs = 1U << 22U;

  struct Partition {
    std::unique_ptr<BatchJoin> join;
    std::vector<JoinEvent> batch;
    GrowingArray<std::uint64_t> trace_index;  // of each event that it was given; kept only where needed
    std::size_t unstepped = 0;  // at least the events of its open tick, which its peak leaves out
  };

  [[nodiscard]] bool keeps_log() const {
    return log_.wants_exits || log_.wants_pairs || job_.rules.outer != Outer::None;
  }
  [[nodiscard]] std::uint64_t in_trace(const Partition& partition, std::uint64_t event) const {
    return partitions_.size() == 1 ? event : partition.trace_index[event];
  }

  // Each event may meet every tuple.
  [[nodiscard]] std::size_t batch_size() const {
    if (!log_.wants_pairs || job_.rules.match == Match::First) return kTimedEvents;
    std::size_t held = 0;
    for (const Partition& partition : partitions_)
      held += partition.join->counts().peak_memory + partition.unstepped;
    return std::clamp<std::size_t>(kMaxPairs / (held + 1), 1, kTimedEvents);
  }

  void feed(std::size_t first, std::size_t end) {
    for (; first < end; context_.check()) {
      const std::size_t stop = std::min(end, first + batch_size() * partitions_.size());
      partitions_.size() == 1 ? job_.copy_events(first, stop, partitions_.front().batch) : route(first, stop);
      first = stop;
      for (Partition& partition : partitions_) flush(partition);
      if (partitions_.size() > 1) std::ranges::sort(log_.exits, {}, &JoinLog::Exit::seen);
      if (archive_) archive_->advance(first, log_.exits);
      if (!shed_before_.empty()) {
        for (const JoinLog::Exit& exit : log_.exits)
          shed_before_[exit.event] = static_cast<std::uint32_t>(exit.seen);
      }
      log_.exits.clear();
      score_pairs();
    }
  }

  void route(std::size_t first, std::size_t end) {
    for (Partition& partition : partitions_) partition.batch.clear();
    for (std::size_t at = first; at < end; ++at) {
      const JoinEvent event = job_.event(at);
      Partition& partition = partitions_[partition_of(event.hash, partitions_.size())];
      partition.batch.push_back(event);
      if (keeps_log()) partition.trace_index.push_back(at);
    }
  }

  void flush(Partition& partition) {
    if (partition.batch.empty()) return;
    const std::uint64_t results_before = partition.join->counts().results;
    const std::uint64_t steps_before = partition.join->counts().steps;
    const std::size_t exits_before = log_.exits.size();
    const std::size_t pairs_before = log_.pairs.size();
    const std::int64_t start = thread_cpu_ns();
    partition.join->push(partition.batch, keeps_log() ? &log_ : nullptr);
    cpu_ns_ += thread_cpu_ns() - start;
    require_countable(partition.join->counts());
    if (partition.join->counts().steps > steps_before) partition.unstepped = 0;
    partition.unstepped += partition.batch.size();
    outcome_.results += partition.join->counts().results - results_before;

    count_unmatched(partition);
    if (partitions_.size() == 1) return;
    for (JoinLog::Exit& exit : std::span(log_.exits).subspan(exits_before))
      exit = {in_trace(partition, exit.event), in_trace(partition, exit.seen - 1) + 1, exit.why};
    for (JoinLog::Pair& pair : std::span(log_.pairs).subspan(pairs_before))
      pair = {in_trace(partition, pair.left), in_trace(partition, pair.right)};
  }

  void count_unmatched(const Partition& partition) {
    for (const JoinLog::Exit& exit : log_.unmatched) {
      const std::uint64_t event = in_trace(partition, exit.event);
      if (record_ != nullptr) record_->is_unmatched[event] = true;
      if (event < first_counted_) continue;
      ++(exit.why == Departure::Expired ? outcome_.unmatched : outcome_.unknown);
      if (exit.why == Departure::Expired && !job_.is_unmatched.empty() && !job_.is_unmatched[event])
        ++outcome_.false_unmatched;
    }
    log_.unmatched.clear();
  }

  void score_pairs() {
    const auto later_of = [](const JoinLog::Pair& pair) { return std::max(pair.left, pair.right); };
    if (cells_ && partitions_.size() > 1) std::ranges::stable_sort(log_.pairs, {}, later_of);
    for (const JoinLog::Pair& pair : log_.pairs) {
      const auto [left, right] = pair;
      if (record_ != nullptr && !record_->first_partners.empty()) record_->first_partners[left] = right;
      if (later_of(pair) < first_counted_) continue;
      if (cells_) cells_->add({{left, right}});
      if (checks_pairs_ && job_.first_partners[left] != right) {
        ++outcome_.wrong_results;
        continue;
      }
      if (!made_first_.empty()) made_first_[left] = true;
      if (!job_.had_late_partner.empty() && job_.had_late_partner[left]) ++stand_ins_;
      if (!is_valued_) continue;
      if (!job_.counted_weights.empty())
        importance_ += std::min(job_.counted_weights[left], job_.counted_weights[right]);
      completeness_ += job_.attributes[left].completeness + job_.attributes[right].completeness;
    }
    log_.pairs.clear();
  }

  [[nodiscard]] std::uint64_t count_complete_firsts() const {
    std::vector<bool> has_missed(made_first_.size());
    for (std::size_t left = 0; left < job_.first_partners.size(); ++left) {
      const std::uint64_t right = job_.first_partners[left];
      if (right != kNoPartner && !made_first_[left] && std::max<std::uint64_t>(left, right) >= first_counted_)
        has_missed[left] = has_missed[right] = true;
    }
    return static_cast<std::uint64_t>(std::count(has_missed.begin(), has_missed.end(), false));
  }

  const JoinJob& job_;
  const Context& context_;
  std::size_t tenths_;
  std::vector<Partition> partitions_;
  ExactRecord* record_;
  bool checks_pairs_;
  bool is_valued_;
  std::size_t first_counted_ = SIZE_MAX;
  std::uint64_t stand_ins_ = 0;  // pairs that were made only since the true partner came late
  JoinLog log_;
  std::optional<CellAggregator> cells_;
  std::vector<bool> made_first_;            // by left event
  std::vector<std::uint32_t> shed_before_;  // as a StayWorth takes it
  std::optional<ArchiveScore> archive_;
  RunOutcome outcome_;
  long double importance_ = 0;
  long double completeness_ = 0;  // of both tuples of each result
  std::int64_t cpu_ns_ = 0;
};

}  // namespace

RunOutcome run_join(const JoinJob& job, const RunSetup& run, const Context& context, RunExtras extras) {
  try {
    return JoinRunner(job, run, context, extras).run();
  } catch (const OverBudget&) {
    return {.fits = false};
  }
}

RunOutcome run_exact_join(const JoinJob& job, const Context& context, RunExtras extras) {
  const PolicyChoice exact{"exact", &exact_join()};
  return run_join(job, {.policy = &exact}, context, extras);
}

void score_rules(const JoinJob& job, const RunOutcome& outcome, double scale, Scores& scores) {
  const auto set_count = [&](MeasureName name, std::uint64_t count) {
    scores.set(name, static_cast<double>(count) * scale);
  };
  if (job.rules.knows_bytes()) set_count("footprint_bytes", outcome.footprint);
  if (job.rules.match == Match::First) set_count("wrong_results", outcome.wrong_results);
  if (job.rules.outer != Outer::None) {
    set_count("unmatched", outcome.unmatched);
    set_count("false_unmatched", outcome.false_unmatched);
    set_count("unknown", outcome.unknown);
  }
  if (!job.query) return;
  scores.set("aggregate.total", outcome.cells.total);
  scores.set("aggregate.relative_error", outcome.cells.relative_error);
  scores.set("aggregate.missing", outcome.cells.missing);
  scores.set("aggregate.over_tolerance", outcome.cells.over_tolerance);
}

}  // namespace spillway
