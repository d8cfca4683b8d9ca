// Policies that compile and run, each with one flaw for `check` to find.
#include <cstdlib>
#include <ctime>
#include <vector>

#include <spillway/plugin.hpp>

namespace {
using namespace spillway;

// One type with every flaw, since each operator takes seconds to compile.
class Flawed : public JoinHooks {
 public:
  enum Flaw : std::uint8_t {
    kNone,
    kWrongPool,
    kSharedState,
    kEager,
    kHoards,
    kForgets,
    kAborts,
    kHangs,
    kCountsKeys,
    kClockSeed
  };
  static constexpr std::array kParameters{ParameterInfo{"flaw", ParameterKind::Number, "which one"}};
  static constexpr JoinPolicyInfo kInfo{"flawed", "has the flaw that is asked for", kParameters};

  explicit Flawed(const JoinSetup& setup) : flaw_(static_cast<Flaw>(setup.parameters.number("flaw", 0))) {}

  void observe(const Arrival& arrival, const HeldTuples& /*held*/) {
    if (flaw_ == kHoards) seen_.push_back(arrival.hash);
    if (flaw_ == kCountsKeys) keys_.add(arrival.hash, arrival.side);
  }
  [[nodiscard]] Slot early_victim(const HeldTuples& held) const {
    return flaw_ == kEager && held.size() > 2 ? held.oldest(Pool::Both) : kNoSlot;
  }
  Slot victim(Pool pool, const HeldTuples& held) {
    static std::uint64_t of_all_runs = 0;
    if (flaw_ == kAborts && held.size() > 3) std::abort();
    while (flaw_ == kHangs) spins_ = spins_ + 1;
    const std::uint64_t turn = flaw_ == kSharedState ? mix(++of_all_runs)
                               : flaw_ == kForgets   ? ++victims_
                               : flaw_ == kClockSeed ? mix(born_ + ++victims_)
                                                     : 0;
    return turn % 2 == 1 ? held.newest(pool) : held.oldest(flaw_ == kWrongPool ? Pool::Both : pool);
  }
  [[nodiscard]] std::size_t statistics_bytes() const { return seen_.size() * sizeof(std::uint64_t); }
  void serialize(StateArchive& archive) { archive(seen_); }

 private:
  Flaw flaw_;
  std::vector<std::uint64_t> seen_;
  KeyCounts keys_;
  std::uint64_t victims_ = 0;
  std::uint64_t born_ = static_cast<std::uint64_t>(std::time(nullptr));
  volatile std::uint64_t spins_ = 0;
};

class Unseeded {
 public:
  static constexpr SamplerInfo kInfo{
      "unseeded", "shares its coin with other runs, ignores the rate, and gives no weights"};

  explicit Unseeded(const SamplerSetup& /*setup*/) {}
  static Verdict offer(const Reading& /*reading*/, Pane /*pane*/) {
    static Random of_all_runs(1);
    return {of_all_runs.unit() < 0.5 ? 1.0 : 0.0};
  }
  static void set_rate(double /*rate*/) {}
};

}  // namespace

SPILLWAY_PLUGIN(Flawed, Unseeded)
