#include <algorithm>

#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/core/reorderer.hpp>
#include <spillway/harness/experiment/join/late_rows.hpp>
#include <spillway/harness/experiment/join/run_join.hpp>
#include <spillway/harness/policies/built_in.hpp>

namespace spillway {
namespace {

bool is_late_under(const ArrivedRow& row, Age lateness, const Trace& trace) {
  return lateness == trace.lateness ? row.is_late : row.behind() > lateness;
}

std::vector<ArrivedRow> arrivals_by(const Trace& trace, Time ArrivedRow::*by) {
  std::vector<ArrivedRow> rows(trace.arrivals.begin(), trace.arrivals.end());
  sort_arrivals(rows, by);
  return rows;
}

// The exact join of the rows that a lateness lets in. Rows go by their places among all, in time order.
struct TimelyJoin {
  ByTenth results{};
  std::size_t peak_tuples = 0;
  std::vector<std::uint64_t> first_partners;  // by left row, under Match::First, where the pair counts

  TimelyJoin(const JoinJob& job, std::span<const ArrivedRow> sorted, Age lateness, const Context& context)
      : first_partners(job.rules.match == Match::First ? sorted.size() : 0, kNoPartner) {
    constexpr std::size_t kBatchEvents = 4096;
    const std::unique_ptr<BatchJoin> join =
        exact_join().make({.config = {.interval = job.interval, .step = job.step, .match = job.rules.match},
                           .links = job.links ? &*job.links : nullptr});
    JoinLog log{.wants_pairs = true, .wants_exits = false};
    std::vector<std::uint64_t> places;
    std::vector<JoinEvent> batch;
    // The warm-up ends first, and then each tenth.
    for (std::size_t next = 0, ended = 0; ended <= kTenths; context.check()) {
      const auto has_more = [&] {
        return next < sorted.size() && (ended == kTenths || sorted[next].time < job.tenth_starts[ended]);
      };
      for (batch.clear(); has_more() && batch.size() < kBatchEvents; ++next) {
        const ArrivedRow& row = sorted[next];
        if (is_late_under(row, lateness, job.trace)) continue;
        batch.push_back({row.time, job.trace.keys.hash(row.key), nullptr, row.key, row.side});
        if (!first_partners.empty()) places.push_back(next);
      }
      const std::uint64_t before = join->counts().results;
      log.pairs.clear();
      join->push(batch, first_partners.empty() ? nullptr : &log);
      require_countable(join->counts());
      if (ended > 0) {
        results[ended - 1] += join->counts().results - before;
        for (const auto& [left, right] : log.pairs) first_partners[places[left]] = places[right];
      }
      if (!has_more()) ++ended;
    }
    join->end_tick(nullptr);
    peak_tuples = join->counts().peak_memory;
  }

  // A row whose first partner came late may take another, which is no result of the whole.
  [[nodiscard]] bool has_stand_in(std::size_t row, const TimelyJoin& whole) const {
    return first_partners[row] != kNoPartner && first_partners[row] != whole.first_partners[row];
  }
  [[nodiscard]] std::uint64_t results_among(const TimelyJoin& whole) const {
    std::uint64_t kept = results_in(results);
    for (std::size_t row = 0; row < first_partners.size(); ++row) kept -= has_stand_in(row, whole) ? 1U : 0U;
    return kept;
  }
};

std::vector<LatenessCost> latenesses_to_try(std::span<const JoinJob> jobs) {
  std::vector<Age> behind;
  for (const JoinJob& job : jobs) {
    for (const ArrivedRow& row : job.trace.arrivals) {
      if (row.behind() > 0) behind.push_back(row.behind());
    }
  }
  std::ranges::sort(behind);
  const Age given = jobs.front().trace.lateness;
  std::vector<Age> latenesses{0, given};
  for (const std::size_t percent : {50U, 90U, 99U, 100U}) {
    if (!behind.empty()) latenesses.push_back(behind[(behind.size() * percent - 1) / 100]);
  }
  std::ranges::sort(latenesses);
  std::vector<LatenessCost> costs;
  for (const Age lateness : latenesses) {
    if (costs.empty() || costs.back().lateness < lateness) costs.push_back({lateness, lateness == given});
  }
  return costs;
}

void add_waiting(LatenessCost& cost, const Trace& trace, std::span<const ArrivedRow> merged) {
  Reorderer<bool> order(cost.lateness);
  const auto let_go = [](bool) {};
  std::size_t peak = 0;
  for (const ArrivedRow& row : merged) {
    order.advance(row.latest, let_go);
    if (is_late_under(row, cost.lateness, trace)) {
      ++cost.late_rows;
    } else {
      order.push(row.time, true, let_go);
    }
    peak = std::max(peak, order.size());
  }
  cost.peak_waiting += peak;
}

}  // namespace

void count_late_results(JoinJob& job, const Context& context) {
  if (job.trace.arrivals.size() <= job.trace.events.size()) return;
  const std::vector<ArrivedRow> sorted = arrivals_by(job.trace, &ArrivedRow::time);
  const TimelyJoin whole(job, sorted, kForever, context);
  job.results_with_late_rows = whole.results;
  job.exact.results_of_all = results_in(whole.results);
  if (job.rules.match == Match::All) return;
  const TimelyJoin timely(job, sorted, job.trace.lateness, context);
  job.exact.kept_of_all = timely.results_among(whole);
  for (std::size_t row = 0; row < sorted.size(); ++row) {
    if (!sorted[row].is_late) job.had_late_partner.push_back(timely.has_stand_in(row, whole));
  }
}

ByTenth results_of_every_row(const JoinJob& job, const Context& context) {
  return job.results_with_late_rows ? *job.results_with_late_rows : run_exact_join(job, context).of_all;
}

std::vector<LatenessCost> lateness_costs(std::span<const JoinJob> jobs, const EngineModel* engines,
                                         Context& context) {
  std::vector<LatenessCost> costs = latenesses_to_try(jobs);
  context.begin("trying other latenesses", 1);
  double all = 0;
  for (const JoinJob& job : jobs) all += static_cast<double>(job.exact.results_of_all);
  for (const JoinJob& job : jobs) {
    const std::vector<ArrivedRow> sorted = arrivals_by(job.trace, &ArrivedRow::time);
    const std::vector<ArrivedRow> merged = arrivals_by(job.trace, &ArrivedRow::latest);
    const TimelyJoin whole(job, sorted, kForever, context);
    for_each_in_parallel(costs.size(), [&](std::size_t at) {
      const TimelyJoin timely(job, sorted, costs[at].lateness, context);
      costs[at].recall_of_all += static_cast<double>(timely.results_among(whole));
      costs[at].peak_tuples += timely.peak_tuples;
      add_waiting(costs[at], job.trace, merged);
    });
  }
  const double scale = 1 / jobs.front().trace.sample.share / static_cast<double>(jobs.size());
  for_each_in_parallel(costs.size(), [&](std::size_t at) {
    LatenessCost& cost = costs[at];
    cost.recall_of_all /= all;
    for (std::size_t* count : {&cost.late_rows, &cost.peak_tuples, &cost.peak_waiting})
      *count = rounded(static_cast<double>(*count) * scale);
    for (const Engine engine : kEngines) {
      context.check();
      if (engines != nullptr) cost.engines.push_back(engines->unnarrowed(engine, cost.lateness));
    }
  });
  return costs;
}

}  // namespace spillway
