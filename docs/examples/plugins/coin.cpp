#include <spillway/plugin.hpp>

namespace {
using namespace spillway;

class Coin {
 public:
  static constexpr SamplerInfo kInfo{"coin", "tosses a biased coin for each reading"};

  explicit Coin(const SamplerSetup& setup) : rate_(setup.rate), random_(setup.seed) {}
  Verdict offer(const Reading& /*reading*/, Pane /*pane*/) { return by_chance(rate_, random_.unit()); }
  void set_rate(double rate) { rate_ = rate; }
  void serialize(StateArchive& archive) { archive(rate_, random_); }

 private:
  double rate_;
  Random random_;
};

}  // namespace

SPILLWAY_PLUGIN(Coin)
