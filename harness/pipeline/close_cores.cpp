#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>

#include <spillway/harness/pipeline/close_cores.hpp>
#include <spillway/harness/pipeline/schedule.hpp>

namespace spillway {
namespace {

double seconds_since(std::int64_t then) {
  return static_cast<double>(now_ns() - then) / kNanosecondsPerSecond;
}

}  // namespace

CloseCores::CloseCores(Probe probe, double patience) : probe_(std::move(probe)), patience_(patience) {
  if (probe_ && patience_ > 0 && probe_()) least_ns_ = look([](double /*ns*/) { return false; });
}

double CloseCores::wait() {
  // Busy neighbours double the time, and two threads of one core are closer than any pipeline should be.
  constexpr double kMostFactor = 3;
  constexpr double kSurelyCloseNs = 100;
  if (!least_ns_) return 0;
  const std::int64_t began = now_ns();
  const double bar = std::max(kMostFactor * *least_ns_, kSurelyCloseNs);
  const double seen = look([&](double ns) { return ns <= bar; });
  if (seen > bar || seen < *least_ns_) least_ns_ = seen;
  return seconds_since(began);
}

double CloseCores::look(const std::function<bool(double)>& is_done) const {
  const std::int64_t began = now_ns();
  for (double least = INFINITY;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    least = std::min(least, probe_().value_or(0));
    if (is_done(least) || seconds_since(began) >= patience_) return least;
  }
}

}  // namespace spillway
