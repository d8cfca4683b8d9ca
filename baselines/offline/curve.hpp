#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <spillway/baselines/offline/optimum.hpp>

namespace spillway::offline {

struct Curve {
  std::vector<Optimum> by_memory;  // from 0 up; without schedules
  std::size_t sizes_solved = 0;    // the others have only what follows from their neighbours
};

// The optimum at every memory size up to `most_memory`. It is exact, by one flow that grows a slot at a
// time, wherever the method allows that and it would take no more than a minute or two. Otherwise some sizes
// are bracketed, and bound the rest. `progress` gets the sizes done and to do.
Curve trace_curve(const Problem& problem, Split split, std::size_t most_memory, const SolveOptions& options,
                  const std::function<void(std::size_t, std::size_t)>& progress = {});

}  // namespace spillway::offline
