// The upper end of the price bracket. Each tight step has a price for one slot, and each tuple alone
// chooses how long to stay. At any prices, the price of the whole memory plus the tuples' surpluses is at
// least the optimum; docs/bounds.md has the argument. Prices then rise where too many stay, and fall
// where too few do.
//
// The bound is summed in whole numbers, so rounding cannot spoil it and threads cannot change it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/baselines/offline/pieces.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway::offline {

class LagrangianBound {
 public:
  LagrangianBound(const Problem& problem, const Piece& piece);

  // Returns the bound at the present prices, and then moves them.
  Gain step();

  // For each position from the piece's first to its end, the price of all steps before it.
  void prices_so_far(std::vector<double>& sums) const;

 private:
  using Cost = std::int64_t;  // a gain of 1 is `unit_`

  // A candidate, in terms of its block.
  struct Tuple {
    std::uint32_t step;
    std::uint32_t first_partner;
    std::uint32_t end_partner;
  };

  // Tuples with weights and many partners, of which they share some.
  struct Crowd {
    std::uint32_t first_partner = 0;
    std::vector<std::uint32_t> partners{};  // from that one, and the lightest first
    std::vector<std::uint32_t> tuples{};    // likewise
  };

  // The candidates that arrive in a run of steps, copied together so that a round reads memory in order.
  // Their stays may run on into the next block, but no further.
  struct Block {
    std::vector<Tuple> tuples;
    std::vector<std::uint32_t> partner_steps;
    std::vector<std::uint32_t> tuple_weights;  // both empty without weights
    std::vector<std::uint32_t> partner_weights;
    std::vector<std::size_t> tuple_sizes;  // empty without sizes
    std::vector<Crowd> crowds;
    std::vector<std::int32_t> staying;  // by step, in the latest round
    PlaceRange last_copied;
    Int128 value = 0;
  };

  void add(const Problem& problem, const Piece& piece, const Candidate& candidate);
  static void find_crowds(Block& block);
  void set_first_prices(const Problem& problem, const Piece& piece);
  void choose_stays(std::size_t index);
  Int128 choose_by_count(Block& block, std::span<const Cost> price_before) const;
  template <class PairGain>
  Int128 choose_by_weight(Block& block, std::span<const Cost> price_before, PairGain pair_gain) const;
  Int128 choose_in_crowd(Block& block, const Crowd& crowd, std::span<const Cost> price_before) const;
  Int128 choose_by_size(Block& block, std::span<const Cost> price_before) const;
  void choose_size_scales(const Problem& problem, const Piece& piece);
  void move_prices(std::size_t index);

  std::size_t memory_;
  // With sizes, a price is that of 2^size_shift_ bytes, and demand is counted in grains so that it fits.
  unsigned size_shift_ = 0;
  std::size_t grain_ = 1;
  PairWorth pair_worth_;
  std::size_t longest_stay_ = 0;
  std::size_t block_steps_ = 0;
  std::vector<Block> blocks_;
  Cost unit_ = 1;
  float least_price_ = 0;
  float most_price_ = 0;
  std::vector<float> prices_;       // by step, in units of Cost
  std::vector<float> momentum_;     // by step
  std::vector<float> mean_square_;  // by step: the sum of its squared excess demands
  std::size_t rounds_ = 0;
};

}  // namespace spillway::offline
