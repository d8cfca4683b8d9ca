#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include <spillway/baselines/offline/best_exits.hpp>
#include <spillway/baselines/offline/lagrangian_bound.hpp>
#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/baselines/offline/step_prices.hpp>

namespace spillway::offline {
namespace {

// Small enough that a block's prices stay in the second-level cache.
constexpr std::size_t kMinBlockSteps = 1U << 14U;
// No sum of costs within a block may pass this.
constexpr double kMaxCost = 0x1p61;

// The best place to leave among some partners.
struct Exit {
  std::int64_t value;
  std::uint32_t step;
};

constexpr Exit kNoExit{INT64_MIN, 0};

Exit better(Exit a, Exit b) {
  const bool is_second = b.value > a.value;
  return {is_second ? b.value : a.value,
          a.step ^ ((a.step ^ b.step) & (0U - static_cast<std::uint32_t>(is_second)))};
}

// Counts the stay if it pays, and returns its surplus.
std::int64_t add_stay(std::span<std::int32_t> changes, std::uint32_t arrival, std::uint32_t exit,
                      std::int64_t surplus, std::int32_t demand = 1) {
  const std::int32_t stays = static_cast<std::int32_t>(surplus > 0) * demand;
  changes[arrival] += stays;
  changes[exit] -= stays;
  return std::max<std::int64_t>(surplus, 0);
}

}  // namespace

LagrangianBound::LagrangianBound(const Problem& problem, const Piece& piece)
    : memory_(piece.memory),
      pair_worth_(problem.pair_worth),
      prices_(piece.steps()),
      momentum_(piece.steps()),
      mean_square_(piece.steps()) {
  for (const Candidate& candidate : piece.candidates) {
    longest_stay_ = std::max<std::size_t>(longest_stay_,
                                          piece.position_at[candidate.partners.end - 1] - candidate.position);
  }
  block_steps_ = std::max(kMinBlockSteps, 4 * longest_stay_);
  blocks_.resize((prices_.size() + block_steps_ - 1) / block_steps_);
  for (const Candidate& candidate : piece.candidates) add(problem, piece, candidate);
  for (Block& block : blocks_) {
    block.tuples.shrink_to_fit();
    block.partner_steps.shrink_to_fit();
    if (problem.is_weighted() && !problem.is_sized()) find_crowds(block);
  }
  if (problem.is_sized()) choose_size_scales(problem, piece);
  set_first_prices(problem, piece);
}

void LagrangianBound::choose_size_scales(const Problem& problem, const Piece& piece) {
  Uint128 total = 0;
  for (const Candidate& candidate : piece.candidates) total += problem.least_size_at[candidate.place];
  size_shift_ =
      static_cast<unsigned>(std::bit_width(static_cast<std::size_t>(total / piece.candidates.size())));
  grain_ = static_cast<std::size_t>(total >> 29U) + 1;
}

void LagrangianBound::add(const Problem& problem, const Piece& piece, const Candidate& candidate) {
  const std::size_t index = (candidate.position - piece.first) / block_steps_;
  const auto origin = static_cast<Position>(piece.first + index * block_steps_);
  Block& block = blocks_[index];
  const auto [first, end] = candidate.partners;
  PlaceRange& copied = block.last_copied;
  if (first < copied.first || first >= copied.end || end < copied.end) copied = {first, first};
  for (; copied.end < end; ++copied.end) {
    block.partner_steps.push_back(piece.position_at[copied.end] - origin);
    if (problem.is_weighted()) block.partner_weights.push_back(problem.weight_at[copied.end]);
  }
  copied.first = first;
  const auto end_partner = static_cast<std::uint32_t>(block.partner_steps.size());
  block.tuples.push_back({candidate.position - origin, end_partner - candidate.partners.size(), end_partner});
  if (problem.is_weighted()) block.tuple_weights.push_back(problem.weight_at[candidate.place]);
  if (problem.is_sized()) block.tuple_sizes.push_back(problem.least_size_at[candidate.place]);
}

void LagrangianBound::find_crowds(Block& block) {
  std::uint32_t end = 0;
  for (std::uint32_t at = 0; at < block.tuples.size(); ++at) {
    const Tuple& tuple = block.tuples[at];
    if (tuple.end_partner - tuple.first_partner <= kManyPartners) continue;
    if (tuple.first_partner >= end) block.crowds.push_back({end = tuple.first_partner});
    Crowd& crowd = block.crowds.back();
    crowd.tuples.push_back(at);
    for (; end < tuple.end_partner; ++end) crowd.partners.push_back(end - crowd.first_partner);
  }
  for (Crowd& crowd : block.crowds) {
    std::ranges::sort(crowd.tuples, {}, [&](std::uint32_t at) { return block.tuple_weights[at]; });
    std::ranges::sort(crowd.partners, {},
                      [&](std::uint32_t at) { return block.partner_weights[crowd.first_partner + at]; });
  }
}

// Prices start at what a slot earns per step when every tuple stays to its last partner.
void LagrangianBound::set_first_prices(const Problem& problem, const Piece& piece) {
  double total_gain = 0;
  double total_steps = 0;
  double most_gain = 1;
  for (const Candidate& candidate : piece.candidates) {
    const auto gain = static_cast<double>(problem.gain(candidate.place, candidate.partners));
    total_gain += gain;
    most_gain = std::max(most_gain, gain);
    const double slots = problem.is_sized()
                             ? std::ldexp(static_cast<double>(problem.least_size_at[candidate.place] + 1),
                                          -static_cast<int>(size_shift_))
                             : 1;
    total_steps += slots * (piece.position_at[candidate.partners.end - 1] - candidate.position);
  }
  const double most_price = kMaxCost / static_cast<double>(block_steps_ + longest_stay_);
  // A crowd's tree sums the gains of all of its partners.
  double unit = std::clamp(std::floor(most_price / most_gain), 1.0, 0x1p28);
  for (const Block& block : blocks_) {
    for (const Crowd& crowd : block.crowds) {
      const double heaviest = 1.0 + block.tuple_weights[crowd.tuples.back()] +
                              block.partner_weights[crowd.first_partner + crowd.partners.back()];
      unit = std::clamp(std::floor(kMaxCost / 2 / heaviest / static_cast<double>(crowd.partners.size())), 1.0,
                        unit);
    }
  }
  const double first_price = std::min(total_gain / total_steps * unit, most_price);
  unit_ = static_cast<Cost>(unit);
  most_price_ = static_cast<float>(most_price);
  least_price_ = static_cast<float>(first_price * 1e-4);

  // A step that none of these candidates needs is free for good.
  for_each_in_parallel(blocks_.size(), [&](std::size_t index) { choose_stays(index); });
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const std::size_t first = index * block_steps_;
    const std::vector<std::int32_t>& staying = blocks_[index].staying;
    for (std::size_t step = 0; step + 1 < staying.size(); ++step) {
      if (staying[step] > 0) prices_[first + step] = static_cast<float>(first_price);
    }
  }
}

Gain LagrangianBound::step() {
  for_each_in_parallel(blocks_.size(), [&](std::size_t index) { choose_stays(index); });
  for_each_in_parallel(blocks_.size(), [&](std::size_t index) { move_prices(index); });
  ++rounds_;
  Int128 value = 0;
  for (const Block& block : blocks_) value += block.value;
  // The optimum is a whole number, so the bound may be rounded down.
  return static_cast<Gain>(std::min<Int128>(value / unit_, INT64_MAX));
}

void LagrangianBound::choose_stays(std::size_t index) {
  Block& block = blocks_[index];
  const auto prices = std::span(prices_).subspan(index * block_steps_);
  const std::size_t steps = std::min(block_steps_ + longest_stay_, prices.size());
  std::vector<Cost> price_before(steps + 1);
  for (std::size_t step = 0; step < steps; ++step)
    price_before[step + 1] = price_before[step] + static_cast<Cost>(prices[step]);

  block.staying.assign(steps + 1, 0);
  block.value =
      (Int128{price_before[std::min(block_steps_, steps)]} * memory_ + (Int128{1} << size_shift_) - 1) >>
      size_shift_;
  if (!block.tuple_sizes.empty()) {
    block.value += choose_by_size(block, price_before);
  } else if (block.tuple_weights.empty()) {
    block.value += choose_by_count(block, price_before);
  } else if (pair_worth_ == PairWorth::Mean) {
    block.value += choose_by_weight(block, price_before, std::plus<>{});
  } else {
    block.value += choose_by_weight(block, price_before, std::ranges::min);
  }
  for (const Crowd& crowd : block.crowds) block.value += choose_in_crowd(block, crowd, price_before);
  std::partial_sum(block.staying.begin(), block.staying.end(), block.staying.begin());
}

// Leaving after partner j is worth j results less the price up to j, give or take a constant for the
// tuple, so each tuple wants the maximum over its partners. Those form a sliding window. Its older part
// has its maxima from each partner on, its newer part a running one, and each partner is seen twice at most.
Int128 LagrangianBound::choose_by_count(Block& block, std::span<const Cost> price_before) const {
  const auto exit_after = [&](std::uint32_t partner) {
    const std::uint32_t step = block.partner_steps[partner];
    return Exit{(partner + 1) * unit_ - price_before[step], step};
  };
  std::vector<Exit> best_from(block.partner_steps.size());
  Exit best_of_newer = kNoExit;
  std::uint32_t newer_first = 0;
  std::uint32_t newer_end = 0;
  Int128 surplus = 0;
  for (const auto& [step, first, end] : block.tuples) {
    if (first >= newer_first) {
      Exit best = best_of_newer = kNoExit;
      for (std::uint32_t partner = end; partner-- > first;)
        best_from[partner] = best = better(exit_after(partner), best);
      newer_first = newer_end = end;
    }
    for (; newer_end < end; ++newer_end) best_of_newer = better(best_of_newer, exit_after(newer_end));
    const Exit best = better(best_from[first], best_of_newer);
    surplus += add_stay(block.staying, step, best.step, best.value - (first * unit_ - price_before[step]));
  }
  return surplus;
}

template <class PairGain>
Int128 LagrangianBound::choose_by_weight(Block& block, std::span<const Cost> price_before,
                                         PairGain pair_gain) const {
  Int128 surplus = 0;
  for (std::size_t at = 0; at < block.tuples.size(); ++at) {
    const auto& [step, first, end] = block.tuples[at];
    if (end - first > kManyPartners) continue;
    Exit best = kNoExit;
    Cost gain = 0;
    for (std::uint32_t partner = first; partner < end; ++partner) {
      gain += pair_gain(block.tuple_weights[at], block.partner_weights[partner]) * unit_;
      best = better(best, {gain - price_before[block.partner_steps[partner]], block.partner_steps[partner]});
    }
    surplus += add_stay(block.staying, step, best.step, best.value + price_before[step]);
  }
  return surplus;
}

Int128 LagrangianBound::choose_in_crowd(Block& block, const Crowd& crowd,
                                        std::span<const Cost> price_before) const {
  const auto steps = std::span(block.partner_steps).subspan(crowd.first_partner, crowd.partners.size());
  std::vector<Cost> prices(steps.size());
  std::ranges::transform(steps, prices.begin(), [&](std::uint32_t step) { return price_before[step]; });
  BestExits exits(std::span(block.partner_weights).subspan(crowd.first_partner, steps.size()), crowd.partners,
                  prices, pair_worth_, unit_);
  Int128 surplus = 0;
  for (const std::uint32_t at : crowd.tuples) {
    const auto& [step, first, end] = block.tuples[at];
    const auto [value, partner] =
        exits.best(block.tuple_weights[at], first - crowd.first_partner, end - crowd.first_partner);
    surplus += add_stay(block.staying, step, steps[partner], value + price_before[step]);
  }
  return surplus;
}

// What a stay costs is rounded down, which can only raise the bound.
Int128 LagrangianBound::choose_by_size(Block& block, std::span<const Cost> price_before) const {
  Int128 surplus = 0;
  for (std::size_t at = 0; at < block.tuples.size(); ++at) {
    const auto& [step, first, end] = block.tuples[at];
    const std::size_t size = block.tuple_sizes[at];
    Exit best = kNoExit;
    Cost gain = 0;
    for (std::uint32_t partner = first; partner < end; ++partner) {
      const std::uint32_t own = block.tuple_weights.empty() ? 1 : block.tuple_weights[at];
      const std::uint32_t other = block.tuple_weights.empty() ? 1 : block.partner_weights[partner];
      gain += (pair_worth_ == PairWorth::Mean ? own + other : std::min(own, other)) * unit_;
      const Int128 cost =
          Int128{price_before[block.partner_steps[partner]] - price_before[step]} * size >> size_shift_;
      best = better(
          best, {gain - static_cast<Cost>(std::min<Int128>(cost, INT64_MAX)), block.partner_steps[partner]});
    }
    surplus += add_stay(block.staying, step, best.step, best.value,
                        static_cast<std::int32_t>((size + grain_ - 1) / grain_));
  }
  return surplus;
}

void LagrangianBound::move_prices(std::size_t index) {
  const std::size_t first = index * block_steps_;
  const std::size_t steps = std::min(block_steps_, prices_.size() - first);
  const auto staying = std::span(blocks_[index].staying).first(steps);
  if (index > 0) {
    const auto from_before = std::span<const std::int32_t>(blocks_[index - 1].staying).subspan(block_steps_);
    for (std::size_t step = 0; step < std::min(steps, from_before.size()); ++step)
      staying[step] += from_before[step];
  }
  const float memory = static_cast<float>(std::max<std::size_t>(memory_, 1)) / static_cast<float>(grain_);
  const float per_slot = 1 / memory;
  const float rate = price_rate(rounds_);
  const auto prices = std::span(prices_).subspan(first, steps);
  const auto momentum = std::span(momentum_).subspan(first, steps);
  const auto mean_square = std::span(mean_square_).subspan(first, steps);
  const float least = least_price_;
  const float most = most_price_;
  for (std::size_t step = 0; step < steps; ++step) {
    const float excess = (static_cast<float>(staying[step]) - memory) * per_slot;
    const float price =
        changed_price(prices[step], price_change(excess, rate, momentum[step], mean_square[step]));
    prices[step] = std::min(std::max(price, std::min(least, prices[step])), most);
  }
}

void LagrangianBound::prices_so_far(std::vector<double>& sums) const {
  sums.resize(prices_.size() + 1);
  const double per_unit = std::ldexp(1 / static_cast<double>(unit_), -static_cast<int>(size_shift_));
  for (std::size_t step = 0; step < prices_.size(); ++step)
    sums[step + 1] = sums[step] + prices_[step] * per_unit;
}

}  // namespace spillway::offline
