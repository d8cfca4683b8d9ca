// What the user asks of an aggregate, before any file is read.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spillway/core/aggregate/model.hpp>
#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/quality/meter.hpp>
#include <spillway/core/quality/theta.hpp>
#include <spillway/harness/query/query_spec.hpp>
#include <spillway/harness/query/source_settings.hpp>
#include <spillway/harness/support/context.hpp>

namespace spillway {

// One dimension of quality: a column, or else constant + share × |value|.
struct QualityInput {
  ColumnSelector column{};
  double constant = 0;
  double share = 0;
};

struct QualitySpec {
  std::optional<QualityInput> accuracy{};
  std::optional<QualityInput> confidence{};    // by default from each quality window's variance
  std::optional<QualityInput> completeness{};  // by default from gaps and empty cells
  std::vector<ColumnSelector> named{};
  QualityScale scale{};
  std::optional<Duration> cadence{};
  std::size_t window = kUsualQualityWindow;
  bool fills = false;

  [[nodiscard]] bool is_given() const {
    return accuracy || confidence || completeness || cadence || !named.empty();
  }
};

struct AggregateSpec {
  TraceSpec trace{};  // whose sources have only a time; roles_of() adds what the rest names
  std::vector<QuerySpec> queries{};
  bool has_query_file = false;
  double filter_cost = 0;  // of testing a tuple, as a share of aggregating one
  ColumnSelector source{};
  QualitySpec quality{};
  std::vector<double> loads{};
  std::vector<std::string> policies{};
  std::uint64_t seed = 1;
  std::size_t seeds = 1;      // of a comparison: seed, seed + 1, ...
  PolicyRegistry registry{};  // where `policies` are looked up
  ColumnSelector prior_weight{};
  std::optional<double> target_error{};  // of a comparison
};

// Once the first table's header is known; see settle_columns() of a query.
void settle_columns(AggregateSpec& spec, std::span<const std::string> header);

// What a sampler for one of its queries is constructed from.
SamplerSetup setup_of(const AggregateSpec& spec, const QuerySpec& query, const Windows& windows, double rate,
                      std::uint64_t seed, const Parameters& parameters);

// Whether a swinging door with a tolerance is asked for, which needs times and no load.
bool has_tolerance(const Options& settings);

// Sets the queries and the filter cost from a TOML file.
void read_query_file(const std::string& path, AggregateSpec& spec, const Context& context);

// The query, its quality and the reader's settings.
std::vector<SettingGroup> aggregate_settings();
SettingGroup sampling_settings(std::string_view usual_loads);
AggregateSpec read_aggregate_spec(const Request& request, std::string_view usual_loads,
                                  const Context& context);

std::vector<SettingGroup> compare_aggregate_settings();
AggregateSpec read_compare_aggregate_spec(const Request& request, const Context& context);

}  // namespace spillway
