// The offline solvers on a scenario.
#pragma once

#include <cstddef>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <spillway/baselines/offline/optimum.hpp>
#include <spillway/tests/support/scenario.hpp>

namespace spillway::test {

inline offline::Problem problem_of(const Scenario& scenario) {
  if (scenario.scores_integrity) {
    return offline::make_problem(scenario.events, scenario.config.interval, scenario.config.step,
                                 scenario.counted_from, scenario.completeness, offline::PairWorth::Mean);
  }
  return offline::make_problem(scenario.events, scenario.config.interval, scenario.config.step,
                               scenario.counted_from, scenario.weights, offline::PairWorth::Smaller,
                               {scenario.config.match, scenario.sizes});
}

inline offline::Limits limits_of(const Scenario& scenario) {
  return offline::Limits::of(scenario.config.bytes.value_or(scenario.config.memory), scenario.config.split);
}

inline offline::Optimum solved(const Scenario& scenario, const offline::SolveOptions& options) {
  return offline::solve(problem_of(scenario), limits_of(scenario), options);
}

// On that many threads, even if the machine has fewer cores.
inline offline::Optimum solved_on(int threads, const Scenario& scenario,
                                  const offline::SolveOptions& options) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism,
                                    static_cast<std::size_t>(threads));
  return tbb::task_arena(threads).execute([&] { return solved(scenario, options); });
}

}  // namespace spillway::test
