// Some queries on a loaded trace, with their exact answers: all that the runs share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/query/aggregate_roles.hpp>
#include <spillway/harness/query/policy_choice.hpp>
#include <spillway/harness/trace/trace.hpp>

namespace spillway {

// One query's tuples in time order, with their quality.
struct Readings {
  std::vector<Reading> tuples{};
  GrowingArray<Quality> qualities{};  // that the tuples point to
  std::vector<double> cells{};        // likewise
  std::vector<std::size_t> rows{};    // by tuple: the event whose labels it has
  std::uint64_t empty_label = 0;      // rows that have no group or source
  std::uint64_t empty_value = 0;      // rows that have no value and were not filled
  std::uint64_t filled = 0;
};

// Quality is derived from each source's whole series, and the query's own filters come after that.
Readings readings_of(const Trace& trace, const AggregateSpec& spec, const AggregateRoles& roles,
                     std::size_t query);

struct Query {
  QuerySpec spec;
  Windows windows;
  Readings readings;
  const KeyTable* group_names = nullptr;  // null without groups
  std::vector<Statistic> statistics{};
  // Each by window, then by group, and then by statistic.
  std::vector<Answer> exact{};
  std::vector<Answer> exact_by_time{};  // if a sampler weights by time
  std::vector<Answer> truth{};          // from the true values, if they are given
  std::optional<Theta> theta{};         // by the moments of all its tuples, where they have quality

  [[nodiscard]] std::string group_name(std::uint32_t group) const {
    return group_names != nullptr ? format_group(group_names->text(group)) : "";
  }
};

struct AggregateJob {
  AggregateSpec spec;
  AggregateRoles roles;
  std::unique_ptr<Trace> trace;
  std::vector<Query> queries{};
  std::vector<SamplerChoice> policies{};

  [[nodiscard]] std::unique_ptr<BatchAggregate> make_aggregate(const Query& query,
                                                               const SamplerChoice& policy, double rate,
                                                               std::uint64_t seed) const;
  // What tells a statistic's runs from the others', which is nothing if there are none.
  [[nodiscard]] std::string name_of(std::size_t query, std::size_t statistic) const;
};

AggregateJob prepare_aggregate(const AggregateSpec& asked_for, Context& context);

bool weights_by_time(const SamplerChoice& policy);

void sort_answers(std::vector<Answer>& answers);

}  // namespace spillway
