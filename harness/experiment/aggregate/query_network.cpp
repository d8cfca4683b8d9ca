#include <algorithm>
#include <numeric>
#include <set>

#include <spillway/harness/experiment/aggregate/query_network.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/support/machine.hpp>

namespace spillway {
namespace {

constexpr std::size_t kShortestStretch = 128;
constexpr std::size_t kLongestStretch = 4096;

// What a query's tuples have shown so far.
class QueryStatistics {
 public:
  void add(const Reading& reading, const Windows& windows) {
    if (!cursor_.holds(reading.time)) cursor_.move_to(reading.time, windows);
    std::optional<Pane>& pane = grown_to(panes_, reading.group);
    if (pane != cursor_.pane()) ++cells_;
    pane = cursor_.pane();
    values_.add(reading.value);
  }

  [[nodiscard]] double score(const Query& query) const {
    const double per_pane = cells_ > 0 ? static_cast<double>(values_.count()) / cells_ : 1;
    const double size = per_pane * static_cast<double>(query.windows.panes_per_window());
    return babcock_score({values_.mean(), values_.variance(), size}, query.statistics[0].function);
  }

 private:
  Moments values_;
  PaneCursor cursor_;
  std::vector<std::optional<Pane>> panes_;
  double cells_ = 0;
};

double sum_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

}  // namespace

class QueryNetwork::Run {
 public:
  Run(const QueryNetwork& network, const SamplerChoice& policy, double load, std::uint64_t seed)
      : network_(network),
        job_(network.job_),
        policy_(policy),
        share_(1 / load),
        seed_(seed),
        is_uniform_(policy.entry->info.name == "uniform"),
        drops_early_(is_uniform_ || policy.entry->info.name == "babcock"),
        taken_(network.nodes_.size()) {
    for (const Query& query : job_.queries) {
      leaves_.push_back(
          {Aggregate(query.statistics, query.windows),
           drops_early_ ? nullptr
                        : job_.make_aggregate(query, policy, share_, derive_seed(seed, leaves_.size()))});
    }
  }

  NetworkOutcome play() {
    const std::int64_t start = thread_cpu_ns();
    std::size_t row = 0;
    std::vector<char> passed;
    for (const Stretch& stretch : network_.stretches_) {
      const std::vector<double> rates = plan(stretch);
      for (; row < stretch.end_row; ++row)
        network_.count_filters(row, draw(row, job_.trace->events[row].time), rates, passed, taken_);
      for (std::size_t query = 0; query < leaves_.size(); ++query)
        feed(query, stretch.end_tuples[query], rates[network_.leaves_[query]]);
    }
    for (Leaf& leaf : leaves_)
      drops_early_ ? leaf.plain.finish(leaf.log.answers) : leaf.sampled->finish(leaf.log);
    return outcome(static_cast<double>(thread_cpu_ns() - start) / static_cast<double>(row));
  }

 private:
  struct Leaf {
    Aggregate plain;
    std::unique_ptr<BatchAggregate> sampled;
    AggregateLog log{.wants_kept = true};
    std::size_t next = 0;
  };

  // One draw serves every drop on a tuple's way, which is the same as drawing at each with the ratio of
  // rates.
  [[nodiscard]] double draw(std::size_t row, Time time) const {
    return Random(derive_seed(seed_, row + 1) ^ static_cast<std::uint64_t>(time)).unit();
  }

  std::vector<double> plan(const Stretch& stretch) {
    const std::size_t nodes = stretch.work.size();
    const bool has_past = &stretch != &network_.stretches_.front();
    std::vector<double> rates(nodes, share_);
    if (has_past && !is_uniform_ && share_ < 1) {
      const double share = std::clamp(share_ - debt_ / (4 * std::max(last_work_, 1.0)), share_ / 4, 1.0);
      rates = plan_drops(stretch.known, share, drops_early_ ? DropPlace::AtSplits : DropPlace::AtQueries);
    }
    for (std::size_t at = 0; at < nodes; ++at) {
      if (!drops_early_ && !network_.nodes_[at].query) rates[at] = 1;
      debt_ += stretch.work[at] * (rates[at] - share_);
    }
    last_work_ = sum_of(stretch.work);
    return rates;
  }

  void feed(std::size_t query, std::size_t end, double rate) {
    Leaf& leaf = leaves_[query];
    const Readings& readings = job_.queries[query].readings;
    if (!drops_early_) {
      leaf.sampled->set_rate(rate);
      leaf.sampled->push(std::span(readings.tuples).subspan(leaf.next, end - leaf.next), leaf.log);
      leaf.next = end;
    }
    for (; leaf.next < end; ++leaf.next) {
      const Reading& reading = readings.tuples[leaf.next];
      if (draw(readings.rows[leaf.next], reading.time) >= rate) continue;
      leaf.plain.advance(reading.time, leaf.log.answers);
      leaf.plain.add(reading, 1 / rate);
      leaf.log.kept.push_back({leaf.next, 1 / rate});
    }
  }

  NetworkOutcome outcome(double ns_per_row) {
    NetworkOutcome outcome;
    double done = 0;
    double whole = 0;
    for (std::size_t at = 0; at < taken_.size(); ++at) {
      const NetworkNode& node = network_.nodes_[at];
      if (node.query) taken_[at] = static_cast<double>(leaves_[*node.query].log.kept.size());
      done += taken_[at] * network_.cost_of(node);
      whole += static_cast<double>(node.tuples) * network_.cost_of(node);
      outcome.rates.push_back(taken_[at] / static_cast<double>(node.tuples));
    }
    for (std::size_t query = 0; query < leaves_.size(); ++query) {
      AggregateLog& log = leaves_[query].log;
      for (AnswerScore& score : score_answers(job_.queries[query], log, log.kept.size(), policy_)) {
        score.scores.set("work", done / whole);
        score.scores.set("ns_per_event", ns_per_row);
        outcome.scores.push_back(std::move(score));
      }
    }
    return outcome;
  }

  const QueryNetwork& network_;
  const AggregateJob& job_;
  const SamplerChoice& policy_;
  double share_;
  std::uint64_t seed_;
  bool is_uniform_;
  bool drops_early_;
  std::vector<Leaf> leaves_;
  std::vector<double> taken_;  // by node
  double debt_ = 0;            // in work
  double last_work_ = 0;
};

QueryNetwork::QueryNetwork(const AggregateJob& job) : job_(job) {
  grow_tree();
  survey();
}

NetworkOutcome QueryNetwork::run(const SamplerChoice& policy, double load, std::uint64_t seed) const {
  return Run(*this, policy, load, seed).play();
}

// The conditions that most queries have come first, so that they are shared whatever order they were given
// in.
void QueryNetwork::grow_tree() {
  const AggregateRoles& roles = job_.roles;
  const std::vector<ColumnRequest>& columns = job_.trace->roles.columns;
  std::vector<std::ptrdiff_t> users(columns.size());
  for (const auto& query : roles.queries) {
    for (const std::size_t condition : std::set(query.conditions.begin(), query.conditions.end()))
      ++users[condition];
  }
  for (std::size_t query = 0; query < roles.queries.size(); ++query) {
    std::set<std::pair<std::ptrdiff_t, std::size_t>> path;
    for (const std::size_t condition : roles.queries[query].conditions)
      path.emplace(-users[condition], condition);
    std::optional<std::size_t> parent;
    for (const auto& step : path) {
      const auto found = std::ranges::find_if(nodes_, [&](const NetworkNode& node) {
        return node.parent == parent && node.condition == step.second;
      });
      const auto place = static_cast<std::size_t>(found - nodes_.begin());
      if (found == nodes_.end())
        nodes_.push_back({parent, step.second, {}, columns[step.second].condition.text});
      parent = place;
    }
    leaves_.push_back(nodes_.size());
    nodes_.push_back({parent, {}, query, job_.queries[query].spec.name});
  }
}

void QueryNetwork::count_filters(std::size_t row, double draw, std::span<const double> rates,
                                 std::vector<char>& passed, std::vector<double>& counts) const {
  passed.assign(nodes_.size(), 0);
  for (std::size_t at = 0; at < nodes_.size(); ++at) {
    const NetworkNode& node = nodes_[at];
    if (!node.condition || (node.parent && passed[*node.parent] == 0) || draw >= rates[at]) continue;
    ++counts[at];
    passed[at] = static_cast<char>(job_.trace->columns[*node.condition].numbers[row] != 0);
  }
}

void QueryNetwork::survey() {
  const std::size_t rows = job_.trace->events.size();
  const std::vector<double> all(nodes_.size(), 1);
  std::vector<QueryStatistics> statistics(leaves_.size());
  std::vector<std::size_t> next(leaves_.size());
  std::vector<char> passed;
  for (std::size_t row = 0; row < rows;) {
    Stretch stretch{std::min(rows, row + std::clamp(row / 8, kShortestStretch, kLongestStretch)),
                    {},
                    {},
                    std::vector<double>(nodes_.size())};
    for (const NetworkNode& node : nodes_) {
      PlanNode& known =
          stretch.known.emplace_back(PlanNode{node.parent, static_cast<double>(node.tuples) * cost_of(node)});
      if (node.query) known.score = statistics[*node.query].score(job_.queries[*node.query]);
    }
    for (; row < stretch.end_row; ++row) count_filters(row, 0, all, passed, stretch.work);
    for (std::size_t query = 0; query < leaves_.size(); ++query) {
      const Readings& readings = job_.queries[query].readings;
      for (std::size_t& at = next[query]; at < readings.rows.size() && readings.rows[at] < row; ++at) {
        statistics[query].add(readings.tuples[at], job_.queries[query].windows);
        ++stretch.work[leaves_[query]];
      }
    }
    for (std::size_t at = 0; at < nodes_.size(); ++at) {
      nodes_[at].tuples += static_cast<std::uint64_t>(stretch.work[at]);
      stretch.work[at] *= cost_of(nodes_[at]);
    }
    stretch.end_tuples = next;
    stretches_.push_back(std::move(stretch));
  }
}

}  // namespace spillway
