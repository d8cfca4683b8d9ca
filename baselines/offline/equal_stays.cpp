#include <algorithm>

#include <spillway/baselines/offline/equal_stays.hpp>

namespace spillway::offline {

void EqualStays::end_those_at(std::uint32_t moment) {
  held_ -= ending_at_[moment];
  if (heap_.size() <= 2 * held_ + 16) return;
  std::erase_if(heap_, [&](std::uint64_t stay) { return stay >> 32U <= moment; });
  std::ranges::make_heap(heap_);
}

void EqualStays::add_or_drop(std::uint32_t end, std::uint32_t id) {
  const std::uint64_t stay = std::uint64_t{end} << 32U | id;
  if (held_ < memory_) {
    ++held_;
  } else if (held_ == 0 || stay > heap_.front()) {
    return dropped_.push_back(id);
  } else {
    --ending_at_[heap_.front() >> 32U];
    dropped_.push_back(static_cast<std::uint32_t>(heap_.front()));
    std::ranges::pop_heap(heap_);
    heap_.pop_back();
  }
  ++ending_at_[end];
  heap_.push_back(stay);
  std::ranges::push_heap(heap_);
}

bool has_equal_stays(const Problem& problem, const Piece& piece) {
  return !problem.is_weighted() && !problem.is_sized() &&
         std::ranges::all_of(piece.candidates,
                             [](const Candidate& each) { return each.partners.size() == 1; });
}

Solution solve_equal_stays(const Piece& piece) {
  const std::vector<std::uint32_t> order = in_order_of_arrival(piece);
  EqualStays stays(std::size_t{piece.steps()} + 1, piece.memory);
  auto next = order.begin();
  for (Position position = piece.first; position < piece.end; ++position) {
    stays.end_those_at(position - piece.first);
    for (; next != order.end() && piece.candidates[*next].position == position; ++next)
      stays.add_or_drop(piece.position_at[piece.candidates[*next].partners.first] - piece.first, *next);
  }
  Solution solution{order.size() - stays.dropped().size(), Stays(order.size(), 1)};
  for (const std::uint32_t candidate : stays.dropped()) solution.stays[candidate] = 0;
  return solution;
}

}  // namespace spillway::offline
