// A join with its trace loaded and every setting resolved: what compare, bound and bench all start from.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <spillway/baselines/offline/stay_worth.hpp>
#include <spillway/core/join/batch_join.hpp>
#include <spillway/harness/experiment/join/result_cells.hpp>
#include <spillway/harness/experiment/tenths.hpp>
#include <spillway/harness/query/policy_choice.hpp>
#include <spillway/harness/support/context.hpp>
#include <spillway/harness/trace/load_trace.hpp>
#include <spillway/harness/trace/trace.hpp>

namespace spillway {

// One run of one policy.
struct RunSetup {
  const PolicyChoice* policy = nullptr;
  std::size_t memory = 0;  // over all partitions
  std::size_t partitions = 1;
  std::uint64_t seed = 1;
  std::size_t tenths = kTenths;  // of the trace, from its start
};

constexpr std::size_t partition_of(std::uint64_t hash, std::size_t partitions) {
  return scale_to(hash, partitions);
}

struct ExactJoin {
  std::uint64_t results = 0;
  std::size_t peak_memory = 0;  // in bytes, where the limit is
  double mean_memory = 0;
  std::optional<double> importance{};        // if tuples have weights
  std::optional<double> complete_results{};  // if they have completeness; see RunOutcome
  std::size_t peak_tuples = 0;
  std::size_t footprint = 0;  // where bytes are known
  std::uint64_t unmatched = 0;
  // The results of the join of every row, late ones included, and how many of those this one makes.
  std::uint64_t results_of_all = results;
  std::uint64_t kept_of_all = results;

  // Under Objective::Archive: the tuples that have a partner, and the others, which are complete whatever is
  // shed.
  std::optional<std::uint64_t> partnered{};
  std::uint64_t alone = 0;

  // The least limit under which nothing need be shed.
  [[nodiscard]] std::size_t peak_of(const JoinRules& rules) const {
    return rules.limit_on == LimitOn::Footprint ? footprint : peak_memory;
  }
};

// Whether that share of the join of every row can be kept, with the late rows gone.
inline bool late_rows_allow(const ExactJoin& exact, double recall) {
  return results_for(recall, static_cast<double>(exact.results_of_all)) <=
         static_cast<double>(exact.kept_of_all);
}

// Throws UserError once a join has made more results than every report can hold.
void require_countable(const JoinCounts& counts);

// What a result says of the join that it is about.
struct JoinSummary {
  InputCounts input;
  TimeAxis axis;
  Interval interval;
  StepRule step = StepRule::Tuple;
  Split split = Split::Shared;
  ExactJoin exact;
  JoinRules rules{};
  std::optional<ResultQuery> query{};
  double total = 0;  // of that aggregate
  std::size_t cells = 0;
  bool has_lateness = false;
  std::optional<StreamLinks> links{};
};

struct JoinJob {
  Trace trace;
  Interval interval;
  StepRule step = StepRule::Tuple;
  Split split = Split::Shared;
  std::optional<StreamLinks>
      links{};  // of more than two streams, for which `interval` only tells how long tuples live
  Objective objective = Objective::Results;
  Time counted_from = kEarliest;  // results made by earlier events are warm-up, and count nowhere
  JoinRules rules{};
  std::optional<ResultQuery> query{};
  Windows windows{};                         // of that
  std::array<Time, kTenths> tenth_starts{};  // the first is `counted_from`

  ExactJoin exact{};
  // What the exact join did, where runs are scored against that.
  std::vector<std::uint64_t> first_partners{};  // by event, under Match::First
  std::vector<bool> is_unmatched{};
  std::vector<bool> had_late_partner{};  // by event, under Match::First: its true partner was dropped
  std::optional<ByTenth> results_with_late_rows{};  // if any row was late
  ResultCells cells{};

  std::vector<std::size_t> memories{};
  std::vector<PolicyChoice> policies{};
  PolicyRegistry registry{};              // which keeps the plug-ins' entries alive
  std::vector<Attributes> attributes{};   // by event; none unless tuples carry any
  std::vector<double> counted_weights{};  // by event, such that a result counts the smaller of its two
  std::vector<std::size_t> costs{};       // by event, where the limit is in bytes: what holding it takes
  // Where there are too many pairs to visit, these weigh a run's results.
  std::optional<offline::StayWorth> importance_of{};
  std::optional<offline::StayWorth> completeness_of{};
  KeyCounts future{};  // filled only if a policy sees the future

  [[nodiscard]] std::size_t streams() const { return links ? links->streams() : 2; }

  // The events before that time.
  [[nodiscard]] std::size_t events_before(Time time) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(trace.events, time, {}, &TraceEvent::time) -
                                    trace.events.begin());
  }
  // The events up to the end of so many tenths.
  [[nodiscard]] std::size_t events_in(std::size_t tenths) const {
    return tenths < kTenths ? events_before(tenth_starts[tenths]) : trace.events.size();
  }

  [[nodiscard]] JoinEvent event(std::size_t index) const {
    const TraceEvent& event = trace.events[index];
    return {event.time, trace.keys.hash(event.key), attributes.empty() ? nullptr : &attributes[index],
            event.key, event.side};
  }

  void copy_events(std::size_t first, std::size_t end, std::vector<JoinEvent>& batch) const {
    batch.resize(end - first);
    const TraceEvent* from = &trace.events[first];
    const std::span<const std::uint64_t> hashes = trace.keys.hashes();
    for (JoinEvent& event : batch) {
      prefetch_ahead<kLocatedEvents>(*from);
      event = {from->time, hashes[from->key], nullptr, from->key, from->side};
      ++from;
    }
    for (std::size_t at = first; at < end && !attributes.empty(); ++at)
      batch[at - first].attributes = &attributes[at];
  }

  // The operator of one partition, with its share of the memory and a seed of its own.
  [[nodiscard]] std::unique_ptr<BatchJoin> make_join(const RunSetup& run, std::size_t partition) const {
    const JoinConfig config = rules.apply({interval, even_share(run.memory, run.partitions, partition), step,
                                           split, derive_seed(run.seed, partition)});
    const JoinPolicyEntry& entry = *run.policy->entry;
    return entry.make({config, run.policy->parameters, entry.info.sees_future ? &future : nullptr,
                       links ? &*links : nullptr,
                       [this](std::uint32_t key) { return trace.keys.text(key); }});
  }

  [[nodiscard]] JoinSummary summary() const {
    return {trace.counts,
            trace.axis,
            interval,
            step,
            split,
            exact,
            rules,
            query,
            cells.total,
            cells.cells.size(),
            !trace.arrivals.empty(),
            links};
  }
};

// Reads or generates the trace, and derives its completeness if there is a cadence.
Trace obtain_trace(const JoinSpec& spec, Context& context, const TableWatcher& watcher = {});

// Runs the exact join on the trace, and resolves the rest of the specification against them.
JoinJob make_job(Trace loaded, const JoinSpec& spec, Context& context);

// Both, with a warning if the join is empty.
JoinJob prepare_join(const JoinSpec& spec, Context& context, const TableWatcher& watcher = {});

// Says that the join is empty, and shows what may be why: each side's keys and times.
void explain_no_results(const JoinJob& job, Context& context);

// Gives the trace a column of completeness, from the gaps in each source's reports. Without a column of
// sources they are the keys, and each side has its own.
void derive_completeness(Trace& trace, const Duration& cadence, std::size_t quality_window, Context& context);

}  // namespace spillway
