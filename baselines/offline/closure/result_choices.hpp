// The results of a join of two streams or more, as gains.
#pragma once

#include <spillway/baselines/offline/bracket.hpp>
#include <spillway/baselines/offline/closure/choices.hpp>
#include <spillway/core/multi/multi_join.hpp>

namespace spillway::offline {

// The events must be in time order, and at most kMaxEvents. Their exact join must have fewer than
// kTooManyResults.
struct StreamsJoin {
  std::span<const TraceEvent> events;
  StreamLinks links;
  Time counted_from = kEarliest;  // results made before this count nowhere
};

// Gives the operator every event, and returns the results that count. `check` may throw to cancel.
std::uint64_t run_streams(const StreamsJoin& join, MultiJoin& on, MultiListener& listener,
                          const std::function<void()>& check);

// What a result needs of its members.
enum class Needs : std::uint8_t {
  Holding,     // that all but the last are held until it comes
  Processing,  // that all are processed
};

struct ResultChoices {
  Choices choices;
  // Of each arrival that has any. A key that is too hot even to split its results has them among the unpriced
  // too.
  std::vector<std::uint64_t> results{};
  std::vector<std::uint64_t> unpriced{};
  bool lists_all = true;
};

// A test may lower the needs that are listed, and with them the work that is spent on splitting.
ResultChoices result_choices(const StreamsJoin& join, Needs needs, const StopRule& stop,
                             std::optional<std::uint64_t> most_listed = {});

}  // namespace spillway::offline
