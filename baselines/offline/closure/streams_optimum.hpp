// The most results that a join of several streams can make in a given memory. A result needs all of its
// earlier members held until the last comes.
#pragma once

#include <spillway/baselines/offline/closure/result_choices.hpp>
#include <spillway/baselines/offline/optimum.hpp>

namespace spillway::offline {

// It does not depend on the memory.
class StreamsProblem {
 public:
  // Only the sizes and the key's bytes of the variant apply. `most_listed` is as for result_choices.
  explicit StreamsProblem(const StreamsJoin& join, Variant variant = {}, const StopRule& stop = {},
                          std::optional<std::uint64_t> most_listed = {});

  [[nodiscard]] Optimum solve(std::size_t memory, const StopRule& stop = {}) const;

  // Runs the real operator on the schedule, and returns its results. Throws Overfull.
  [[nodiscard]] std::uint64_t replay(std::span<const std::uint32_t> schedule, std::size_t memory,
                                     const StopRule& stop = {}) const;

 private:
  [[nodiscard]] std::size_t size_of(std::size_t event) const {
    return variant_.sizes.empty() ? 1 : variant_.sizes[event];
  }
  [[nodiscard]] std::uint64_t most_results(std::span<const std::uint64_t> by_arrival,
                                           std::size_t memory) const;
  [[nodiscard]] Schedule schedule_of_prob(std::size_t memory, const StopRule& stop) const;
  void count_sharers();

  StreamsJoin join_;
  Variant variant_;
  ResultChoices gains_;
  std::vector<std::uint32_t> sharers_;  // by key: the most tuples that can share its bytes
};

}  // namespace spillway::offline
