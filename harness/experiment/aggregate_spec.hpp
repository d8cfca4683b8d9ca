// What the user asks of an aggregate, before any file is read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spillway/core/aggregate/model.hpp>
#include <spillway/core/quality/meter.hpp>
#include <spillway/core/quality/theta.hpp>
#include <spillway/harness/input/load_trace.hpp>
#include <spillway/harness/policies/registry.hpp>
#include <spillway/harness/support/options.hpp>

namespace spillway {

// One dimension of quality: a column, or else constant + share × |value|.
struct QualityInput {
  Wanted column{};
  double constant = 0;
  double share = 0;
};

struct QualitySpec {
  std::optional<QualityInput> accuracy{};
  std::optional<QualityInput> confidence{};    // by default from each quality window's variance
  std::optional<QualityInput> completeness{};  // by default from gaps and empty cells
  std::vector<Wanted> named{};
  QualityScale scale{};
  std::optional<Duration> cadence{};
  std::size_t window = kUsualQualityWindow;
  bool fills = false;

  [[nodiscard]] bool is_given() const {
    return accuracy || confidence || completeness || cadence || !named.empty();
  }
};

struct QuerySpec {
  std::string name{};
  Function function = Function::Avg;
  Wanted value{};  // a count may have none
  Wanted group{};
  std::optional<Duration> every{};
  std::optional<Duration> over{};
  std::vector<Filter> where{};  // beside the trace's own, which every query shares
};

struct AggregateSpec {
  TraceSpec trace{};  // without the columns that the rest names
  std::vector<QuerySpec> queries{};
  bool has_query_file = false;
  double filter_cost = 0;  // of testing a tuple, as a share of aggregating one
  Wanted source{};
  QualitySpec quality{};
  std::vector<double> loads{};
  std::vector<std::string> policies{};
  std::uint64_t seed = 1;
  PolicyRegistry registry{};  // where `policies` are looked up
};

const char* name_of(Function function);

// From the options function, value, group, every and over, be they flags or the keys of a file.
QuerySpec read_query(const Options& options);

// Sets the queries and the filter cost from a TOML file.
void read_query_file(const std::string& path, AggregateSpec& spec);

}  // namespace spillway
