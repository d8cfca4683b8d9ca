#include <spillway/plugin.hpp>

namespace {
using namespace spillway;

class LeastMatched : public JoinHooks {
 public:
  static constexpr std::array kParameters{ParameterInfo{"among", ParameterKind::Number, "default 8"}};
  static constexpr JoinPolicyInfo kInfo{"least-matched", "drops an old tuple that met few", kParameters};

  explicit LeastMatched(const JoinSetup& setup) : among_(setup.parameters.number("among", 8)) {
    if (among_ < 1) throw std::invalid_argument("among must be 1 or more");
  }
  void admitted(Slot slot, const Arrival& /*arrival*/, const HeldTuples& /*held*/) {
    if (slot >= matches_.size()) matches_.resize(slot + 1);
    matches_[slot] = 0;
  }
  void matched(Slot slot, const HeldTuples& /*held*/) { ++matches_[slot]; }
  [[nodiscard]] Slot victim(Pool pool, const HeldTuples& held) const {
    Slot worst = held.oldest(pool);
    Slot slot = worst;
    for (int seen = 0; seen < among_ && slot != kNoSlot; ++seen, slot = held[slot].in_side.newer) {
      if (matches_[slot] < matches_[worst]) worst = slot;
    }
    return worst;
  }
  void serialize(StateArchive& archive) { archive(matches_); }

 private:
  double among_;
  std::vector<std::uint64_t> matches_;  // by slot
};

}  // namespace

SPILLWAY_PLUGIN(LeastMatched)
