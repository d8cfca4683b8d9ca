#include <algorithm>
#include <cmath>
#include <numeric>

#include <spillway/baselines/offline/closure/closure_bracket.hpp>
#include <spillway/baselines/offline/closure/gain_shares.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/random.hpp>

namespace spillway::offline {
namespace {

// Makes the choices of one gain after another, wherever all of them still fit.
class Packer {
 public:
  Packer(const Choices& choices, Scarcity& scarcity)
      : choices_(choices),
        scarcity_(scarcity),
        is_made_(choices.all.size()),
        is_blocked_(choices.all.size()) {
    scarcity.vacate();
  }

  // A gain is as favoured as the least favoured of its choices.
  std::vector<bool> pack(std::span<const float> favour) && {
    std::vector<float> scores(choices_.gains(), HUGE_VALF);
    for (std::size_t gain = 0; gain < choices_.gains(); ++gain) {
      for (const std::uint32_t need : choices_.needs_of(gain))
        scores[gain] = std::min(scores[gain], favour[need]);
    }
    std::vector<std::uint32_t> earning_alone;
    for (std::uint32_t choice = 0; choice < favour.size(); ++choice) {
      if (choices_.all[choice].worth == 0) continue;
      append(earning_alone, choice);
      append(scores, favour[choice]);
    }
    for (const std::uint32_t at : highest_first(scores))
      try_all(at < choices_.gains() ? choices_.needs_of(at)
                                    : std::span(earning_alone).subspan(at - choices_.gains(), 1));
    return std::move(is_made_);
  }

 private:
  void try_all(std::span<const std::uint32_t> needs) {
    if (std::ranges::any_of(needs, [&](std::uint32_t need) { return is_blocked_[need]; })) return;
    taken_.clear();
    if (std::ranges::all_of(needs, [&](std::uint32_t need) { return try_chain(need); })) return;
    for (const std::uint32_t choice : taken_) {
      scarcity_.give_back(choice);
      is_made_[choice] = false;
    }
  }

  bool try_chain(std::uint32_t last) {
    const bool is_alone = taken_.empty();
    for (std::uint32_t choice = last; !is_made_[choice]; --choice) {
      if (is_blocked_[choice] || !scarcity_.take(choice)) {
        // Room only gets less, so what does not fit by itself never will.
        is_blocked_[last] = is_alone;
        return false;
      }
      is_made_[choice] = true;
      append(taken_, choice);
      if (choices_.starts_chain(choice)) break;
    }
    return true;
  }

  const Choices& choices_;
  Scarcity& scarcity_;
  std::vector<bool> is_made_;
  std::vector<bool> is_blocked_;
  std::vector<std::uint32_t> taken_;  // for the present gain
};

class PriceSearch {
 public:
  PriceSearch(const Choices& choices, Scarcity& scarcity, std::uint64_t unpriced)
      : choices_(choices),
        scarcity_(scarcity),
        granted_(Int128{choices.free_gains} + unpriced),
        shares_(choices),
        costs_(choices.all.size()),
        made_(costs_.size()),
        favour_(costs_.size()),
        settled_costs_(costs_.size()) {}

  void take_round(std::size_t round) {
    // A choice that nearly pays is made in part, so that prices settle rather than swing.
    const float sharpness = 4 + 3 * static_cast<float>(round);
    // It orders the choices that are always made, and those that never are.
    constexpr float kGrade = 0.02F;
    scarcity_.find_costs(costs_);
    shares_.respond(costs_);
    const std::span<const float> ratios = shares_.cost_ratios();
    for (std::size_t choice = 0; choice < ratios.size(); ++choice) {
      const float appeal = 1 / (1 + ratios[choice]);
      made_[choice] = std::min(std::max(0.5F + (appeal - 0.5F) * sharpness, 0.0F), 1.0F);
      favour_[choice] += made_[choice] + kGrade * appeal;
    }
    scarcity_.move_prices(made_, round);
    ++rounds_in_stage_;
  }

  // Where many choices pay equally, each is made in part, and packing them in that order would break up every
  // cluster. `chance` is how far each tied part is favoured by a draw of its own.
  std::vector<bool> pack(float chance) {
    if (chance == 0) return Packer(choices_, scarcity_).pack(favour_);
    std::vector<std::uint32_t> gains(choices_.gains());
    std::iota(gains.begin(), gains.end(), 0U);
    const std::vector<std::uint32_t> part_of = tied_parts(choices_, gains);
    std::vector<float> favour = favour_;
    for (std::size_t choice = 0; choice < favour.size(); ++choice)
      favour[choice] += chance * rounds_in_stage_ * static_cast<float>(Random(part_of[choice]).unit());
    return Packer(choices_, scarcity_).pack(favour);
  }

  void begin_stage() {
    std::ranges::fill(favour_, 0.0F);
    rounds_in_stage_ = 0;
  }

  // At the mean of the stage's prices.
  void settle() {
    price_of_all_ = scarcity_.settle_costs(settled_costs_);
    for (std::size_t choice = 0; choice < costs_.size(); ++choice)
      costs_[choice] = static_cast<float>(settled_costs_[choice]) / kWholeGain;
    constexpr int kRoundsToAdjust = 4;
    for (int round = 0; round < kRoundsToAdjust; ++round) shares_.respond(costs_);
  }

  // The optimum is a whole number, so it may be rounded down.
  [[nodiscard]] std::uint64_t upper_bound(bool cuts) const {
    const Int128 gains = (price_of_all_ + shares_.surplus(settled_costs_, cuts)) / kWholeGain + granted_;
    return static_cast<std::uint64_t>(std::min<Int128>(gains, UINT64_MAX));
  }

 private:
  const Choices& choices_;
  Scarcity& scarcity_;
  Int128 granted_;
  GainShares shares_;
  std::vector<float> costs_;
  std::vector<float> made_;
  std::vector<float> favour_;  // summed over the stage
  float rounds_in_stage_ = 0;
  std::vector<Worth> settled_costs_;
  Int128 price_of_all_ = 0;
};

}  // namespace

double all_gains(const Choices& choices) {
  auto gains = static_cast<double>(choices.gains());
  for (const Choice& choice : choices.all) gains += static_cast<double>(choice.worth) / kWholeGain;
  return gains;
}

ClosureBracket bracket_closure(const Choices& choices, Scarcity& scarcity, const ReplayChoices& replay,
                               const StopRule& stop, ClosureBracket known) {
  // A schedule costs about as much as this many rounds.
  constexpr std::size_t kFirstStage = 20;
  // The relaxation itself may leave a gap, which no prices close. A stage that closes less than this share of
  // the gap, though it is as long as all before it, ends the search.
  constexpr double kLeastProgress = 0.15;
  ClosureBracket bracket = std::move(known);
  const auto gap = [&] { return static_cast<double>(Int128{bracket.upper} - bracket.lower); };
  const auto is_close = [&] { return gap() <= stop.gap * static_cast<double>(bracket.upper); };
  const auto is_late = [&] { return stop.deadline && std::chrono::steady_clock::now() >= *stop.deadline; };
  PriceSearch search(choices, scarcity, bracket.unpriced);
  while (!is_close()) {
    const double gap_before = gap();
    search.begin_stage();
    const std::size_t end = std::min(std::max(kFirstStage, 2 * bracket.rounds), stop.rounds);
    for (; bracket.rounds < end && !is_late(); ++bracket.rounds) {
      stop.check();
      search.take_round(bracket.rounds);
    }
    search.settle();
    bracket.upper = std::min(bracket.upper, search.upper_bound(/*cuts=*/false));
    for (const float chance : {0.0F, 0.5F}) {
      if (is_close() || (chance > 0 && is_late())) break;
      std::vector<bool> is_made = search.pack(chance);
      const std::uint64_t earned = replay(is_made);
      if (earned <= bracket.lower) continue;
      bracket.lower = earned;
      bracket.is_made = std::move(is_made);
    }
    const bool has_stalled = bracket.rounds > 2 * kFirstStage && gap() > (1 - kLeastProgress) * gap_before;
    if (bracket.rounds >= stop.rounds || is_late() || has_stalled) break;
  }
  if (!is_close() && !stop.is_overdue())
    bracket.upper = std::min(bracket.upper, search.upper_bound(/*cuts=*/true));
  if (bracket.lower > bracket.upper) throw std::logic_error("a schedule beat its upper bound");
  return bracket;
}

}  // namespace spillway::offline
