// Policies that break their contracts.
#include <array>
#include <limits>

#include <spillway/plugin.hpp>

namespace {
using namespace spillway;

struct Stray : JoinHooks {
  static constexpr JoinPolicyInfo kInfo{.name = "stray", .summary = "names a slot that holds nothing"};

  static Slot victim(Pool /*pool*/, const HeldTuples& /*held*/) { return 1'000'000; }
};

class BadVerdict {
 public:
  static constexpr std::array kParameters{ParameterInfo{"fault", ParameterKind::Number, "from 0 to 3"}};
  static constexpr SamplerInfo kInfo{"bad-verdict", "gives a verdict that cannot be used", kParameters};

  explicit BadVerdict(const SamplerSetup& setup) {
    using Limits = std::numeric_limits<double>;
    constexpr std::array kFaults{Verdict{-1}, Verdict{Limits::quiet_NaN()}, Verdict{Limits::infinity()},
                                 Verdict{.weight = 1, .line = kLines}};
    const double fault = setup.parameters.number("fault", 0);
    if (fault < 0 || fault > 3) throw std::invalid_argument("fault must be from 0 to 3");
    verdict_ = kFaults.at(static_cast<std::size_t>(fault));
  }
  [[nodiscard]] Verdict offer(const Reading& /*reading*/, Pane /*pane*/) const { return verdict_; }
  static void set_rate(double /*rate*/) {}

 private:
  Verdict verdict_;
};

}  // namespace

SPILLWAY_PLUGIN(Stray, BadVerdict)
