// The most results that a join can make if its one worker has time for only some of the events. A result
// needs all of its members processed. Memory is taken to be enough.
#pragma once

#include <spillway/baselines/offline/closure/closure_bracket.hpp>
#include <spillway/baselines/offline/closure/result_choices.hpp>

namespace spillway::offline {

// It depends on neither the load nor the latency.
class SlowCpuProblem {
 public:
  // `most_listed` is as for result_choices.
  explicit SlowCpuProblem(const StreamsJoin& join, const StopRule& stop = {},
                          std::optional<std::uint64_t> most_listed = {});

  [[nodiscard]] ClosureBracket solve(const Worker& worker, const StopRule& stop = {}) const;

 private:
  [[nodiscard]] std::uint64_t replay(const std::vector<bool>& is_made, const Worker& worker,
                                     const StopRule& stop) const;

  StreamsJoin join_;
  ResultChoices gains_;
};

}  // namespace spillway::offline
