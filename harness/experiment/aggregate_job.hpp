// Some queries on a loaded trace, with their exact answers: all that the runs share.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <spillway/core/aggregate/sampler_entry.hpp>
#include <spillway/harness/experiment/readings.hpp>

namespace spillway {

struct SamplerChoice {
  std::string label;  // as the user wrote it, with its parameters
  const SamplerEntry* entry = nullptr;
  Parameters parameters{};
};

struct Query {
  QuerySpec spec;
  Windows windows;
  Readings readings;
  const KeyTable* group_names = nullptr;  // null without groups
  std::vector<Answer> exact{};            // by window, and then by group
  std::optional<Theta> theta{};           // by the moments of all its tuples, where they have quality

  [[nodiscard]] std::string group_name(std::uint32_t group) const;
};

struct AggregateJob {
  AggregateSpec spec;
  AggregateColumns columns;
  std::unique_ptr<Trace> trace;
  std::vector<Query> queries{};
  std::vector<SamplerChoice> policies{};

  [[nodiscard]] std::unique_ptr<BatchAggregate> make_aggregate(const Query& query,
                                                               const SamplerChoice& policy, double rate,
                                                               std::uint64_t seed) const;
};

// Throws UserError for an unknown sampler, or one that needs quality where there is none.
std::vector<SamplerChoice> choose_samplers(const AggregateSpec& spec, const TimeAxis& axis);

AggregateJob prepare_aggregate(const AggregateSpec& spec, Console& console);

void sort_answers(std::vector<Answer>& answers);

}  // namespace spillway
