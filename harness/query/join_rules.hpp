#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <spillway/core/join/model.hpp>
#include <spillway/harness/query/aggregate_spec.hpp>

namespace spillway {

// What a join's limit counts.
enum class LimitOn : std::uint8_t { Tuples, Bytes, Footprint };

// What sets a join apart from an inner one of all pairs, limited in tuples.
struct JoinRules {
  Match match = Match::All;
  Outer outer = Outer::None;
  WeightOf weight_of = WeightOf::Smaller;
  LimitOn limit_on = LimitOn::Tuples;
  std::uint64_t row_bytes = 0;  // every tuple's size, or 0

  [[nodiscard]] bool limits_bytes() const { return limit_on != LimitOn::Tuples; }
  [[nodiscard]] bool knows_bytes() const { return limits_bytes() || row_bytes > 0; }
  // Adds the rules to a configuration, whose `memory` is the limit in their terms.
  [[nodiscard]] JoinConfig apply(JoinConfig config) const;
};

// A column of a join's results.
struct ResultColumn {
  Side side = Side::Left;
  std::size_t slot = 0;
};

// An aggregate that a join feeds.
struct ResultQuery {
  QuerySpec spec{};                     // of one function and one value at most
  std::optional<ResultColumn> value{};  // none to count
  std::vector<ResultColumn> group{};
  double tolerance = 0.05;
  absl::TimeZone zone{};
};

std::vector<SettingGroup> join_rule_settings();

// Both add the columns that they need to the trace's sources.
JoinRules read_join_rules(const Options& settings, TraceSpec& trace);
std::optional<ResultQuery> read_result_query(const Options& settings, TraceSpec& trace);

}  // namespace spillway
