#pragma once

#include <functional>
#include <optional>

namespace spillway {

// A hypervisor may move pinned threads to cores that share no cache, where a queue is far slower. Busy
// threads stay there for seconds, but it places them anew when they wake. So this naps until they are close
// again.
class CloseCores {
 public:
  // Gives the present time from core to core, if the pipeline has one.
  using Probe = std::function<std::optional<double>()>;

  // Looks for `patience` seconds at how close they can be. With none, or no probe, it never waits.
  CloseCores(Probe probe, double patience);

  // Returns the seconds that it took. If patience runs out, the cores count as close where they are.
  double wait();

 private:
  // Probes until `is_done` or patience runs out, and returns the least time that it saw.
  double look(const std::function<bool(double)>& is_done) const;

  Probe probe_;
  double patience_;
  std::optional<double> least_ns_;
};

}  // namespace spillway
