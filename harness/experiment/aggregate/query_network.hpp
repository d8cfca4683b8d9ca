// Several queries that share their common filters, and one budget of work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spillway/baselines/aggregate/drop_plan.hpp>
#include <spillway/harness/experiment/aggregate/answer_score.hpp>

namespace spillway {

// A filter or a query. Parents come before their children.
struct NetworkNode {
  std::optional<std::size_t> parent{};
  std::optional<std::size_t> condition{};
  std::optional<std::size_t> query{};
  std::string label{};
  std::uint64_t tuples = 0;  // that reach it when none is dropped
};

struct NetworkOutcome {
  std::vector<AnswerScore> scores{};  // by query, and then by statistic
  std::vector<double> rates{};        // by node: the share of its tuples that it took
};

class QueryNetwork {
 public:
  explicit QueryNetwork(const AggregateJob& job);

  [[nodiscard]] const std::vector<NetworkNode>& nodes() const { return nodes_; }

  // `uniform` drops once, at the source, and `babcock` there and at the splits. Every other sampler needs its
  // query's values and groups, so it drops just before that query, at Babcock's rate for it.
  [[nodiscard]] NetworkOutcome run(const SamplerChoice& policy, double load, std::uint64_t seed) const;

 private:
  // Rates are planned anew for each stretch of rows, from the stretches before it.
  struct Stretch {
    std::size_t end_row;
    std::vector<std::size_t> end_tuples;  // by query
    std::vector<PlanNode> known;          // the work and the scores so far
    std::vector<double> work;             // by node, in this stretch alone
  };
  class Run;

  void grow_tree();
  void survey();
  [[nodiscard]] double cost_of(const NetworkNode& node) const {
    return node.query ? 1 : job_.spec.filter_cost;
  }
  // Counts a row at each filter that it reaches, given its draw and the nodes' rates.
  void count_filters(std::size_t row, double draw, std::span<const double> rates, std::vector<char>& passed,
                     std::vector<double>& counts) const;

  const AggregateJob& job_;
  std::vector<NetworkNode> nodes_;
  std::vector<std::size_t> leaves_;  // by query
  std::vector<Stretch> stretches_;
};

}  // namespace spillway
