#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/baselines/offline/pieces.hpp>

namespace spillway::offline {

// Stays that are each worth the same, and only if they last to their end. Dropping the one that ends last,
// whenever there are too many, keeps the most: this is interval scheduling on several machines.
class EqualStays {
 public:
  // Moments are below `moments`.
  EqualStays(std::size_t moments, std::size_t memory) : ending_at_(moments), memory_(memory) {}

  // Each moment in turn.
  void end_those_at(std::uint32_t moment);
  void add_or_drop(std::uint32_t end, std::uint32_t id);

  [[nodiscard]] const std::vector<std::uint32_t>& dropped() const { return dropped_; }

 private:
  std::vector<std::uint64_t> heap_;  // of ends above ids, the latest on top; stays that are over sink
  std::vector<std::uint32_t> ending_at_;
  std::vector<std::uint32_t> dropped_;
  std::size_t memory_;
  std::size_t held_ = 0;
};

// Whether each candidate has one partner, of one worth, as where keys do not repeat.
bool has_equal_stays(const Problem& problem, const Piece& piece);
// The optimum of such a piece, in n log n.
Solution solve_equal_stays(const Piece& piece);

}  // namespace spillway::offline
