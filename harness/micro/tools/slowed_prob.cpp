// A plug-in for repeatability.py: prob, which idles for the share of its time that SPILLWAY_SLOWDOWN gives.
#include <algorithm>
#include <chrono>
#include <cstdlib>

#include <spillway/baselines/join/prob.hpp>
#include <spillway/plugin.hpp>

namespace {
using namespace spillway;

class SlowedProb : public Prob {
 public:
  static constexpr JoinPolicyInfo kInfo{.name = "slowed-prob", .summary = "prob, with a planted slowdown"};
  static constexpr StoreFor<SlowedProb> kStore{StoreKind::Statistics};

  explicit SlowedProb(const JoinSetup& setup) : Prob(setup) {
    if (const char* share = std::getenv("SPILLWAY_SLOWDOWN")) slowdown_ = std::strtod(share, nullptr);
  }

  void step_ended(const HeldSides& /*held*/) {
    if (++steps_ % 4096 != 0) return;
    const Clock::time_point now = Clock::now();
    // A long gap is a wait for input, or a stall.
    const auto worked = std::min<Clock::duration>(now - resumed_, std::chrono::microseconds(400));
    for (resumed_ = now; resumed_ - now < worked * slowdown_ / (1 - slowdown_);) resumed_ = Clock::now();
  }

 private:
  using Clock = std::chrono::steady_clock;

  double slowdown_ = 0;
  std::uint64_t steps_ = 0;
  Clock::time_point resumed_ = Clock::now();
};

}  // namespace

SPILLWAY_PLUGIN(SlowedProb)
