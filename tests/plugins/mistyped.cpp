// Hooks that would never be called. A test compiles it, to read the warnings.
#include <spillway/plugin.hpp>

namespace {
using namespace spillway;

struct ShortMatched : JoinHooks {
  static constexpr JoinPolicyInfo kInfo{"short-matched", "leaves out a parameter"};

  static void matched(Slot /*slot*/) {}
  static void observe(const Arrival& /*arrival*/, const HeldSides& /*held*/) {}
  static Slot victim(Pool pool, const HeldTuples& held) { return held.oldest(pool); }

  int statistics_growth = 0;
};

class PrivateForget {
 public:
  static constexpr SamplerInfo kInfo{"private-forget", "hides a hook"};

  explicit PrivateForget(const SamplerSetup& /*setup*/) {}
  static Verdict offer(const Reading& /*reading*/, Pane /*pane*/) { return {1}; }
  static void set_rate(double /*rate*/) { forget(0); }

 private:
  static void forget(std::uint32_t /*group*/) {}
};

}  // namespace

SPILLWAY_PLUGIN(ShortMatched, PrivateForget)
