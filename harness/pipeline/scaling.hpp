#pragma once

#include <cstddef>
#include <optional>

#include <spillway/harness/pipeline/layout.hpp>

namespace spillway {

// A run's throughput beside that of the same work on fewer partitions.
struct Scaling {
  std::size_t baseline_partitions = 1;
  bool had_cores = false;  // a real, physical one for each thread; without them nothing is claimed
  std::optional<double> speed_up{};
  std::optional<double> efficiency{};  // the speed-up over the growth in workers
};

struct RateOnLayout {
  Layout layout;
  double events_per_second = 0;
};

inline Scaling scaling_of(const RateOnLayout& run, const RateOnLayout& baseline, const Topology& topology) {
  const std::size_t fewest = baseline.layout.workers;
  if (!topology.has_cores_for(run.layout.threads())) return {fewest};
  const double speed_up = run.events_per_second / baseline.events_per_second;
  return {fewest, true, speed_up,
          speed_up * static_cast<double>(fewest) / static_cast<double>(run.layout.workers)};
}

}  // namespace spillway
