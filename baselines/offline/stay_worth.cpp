#include <algorithm>
#include <numeric>

#include <spillway/baselines/offline/stay_worth.hpp>

namespace spillway::offline {
namespace {

// Sums the weights added so far over any range of places. It is a tree, since a difference of running sums
// would lose small weights that follow a huge one.
class RangeSums {
 public:
  struct Sum {
    double weight = 0;
    Place count = 0;

    void operator+=(const Sum& added) {
      weight += added.weight;
      count += added.count;
    }
  };

  explicit RangeSums(std::size_t places) : nodes_(2 * places) {}

  void add(Place place, double weight) {
    for (std::size_t at = nodes_.size() / 2 + place; at > 0; at /= 2) nodes_[at] += {weight, 1};
  }

  // The nodes near the leaves are too many for any cache.
  void prefetch(Place place) const {
    for (unsigned level = 0; level < 6; ++level)
      __builtin_prefetch(&nodes_[(nodes_.size() / 2 + place - 1) >> level]);
  }

  Sum operator()(PlaceRange range) const {
    Sum sum;
    // The node at 0 is empty, and spares a branch that is hard to predict.
    for (std::size_t from = nodes_.size() / 2 + range.first, to = nodes_.size() / 2 + range.end; from < to;
         from = (from + 1) / 2, to /= 2) {
      sum += nodes_[from % 2 * from];
      sum += nodes_[to % 2 * (to - 1)];
    }
    return sum;
  }

 private:
  std::vector<Sum> nodes_;  // a binary tree from 1
};

}  // namespace

StayWorth::StayWorth(std::span<const TraceEvent> events, Interval interval, Time counted_from,
                     std::span<const double> weights, PairWorth pair_worth)
    : problem_(make_problem(events, interval, StepRule::Tuple, counted_from)),
      pair_worth_(pair_worth),
      by_weight_(problem_.event_at.size()) {
  weight_at_.reserve(events.size());
  for (const std::uint32_t event : problem_.event_at) weight_at_.push_back(weights[event]);
  std::iota(by_weight_.begin(), by_weight_.end(), Place{0});
  if (pair_worth == PairWorth::Smaller)
    std::ranges::stable_sort(by_weight_, {}, [&](Place place) { return weight_at_[place]; });
}

long double StayWorth::operator()(std::span<const std::uint32_t> shed_before) const {
  const std::span<const std::uint32_t> event_at = problem_.event_at;
  std::vector<PlaceRange> met(event_at.size());
  RangeSums sums(event_at.size());
  for (Place place = 0; place < event_at.size(); ++place) {
    const Place first = problem_.partners[place].first;
    const auto partners = event_at.subspan(first, problem_.partners[place].size());
    const auto count = std::ranges::lower_bound(partners, shed_before[event_at[place]]) - partners.begin();
    met[place] = {first, first + static_cast<Place>(count)};
    if (pair_worth_ == PairWorth::Mean) sums.add(place, weight_at_[place]);
  }
  long double worth = 0;
  for (std::size_t at = 0; at < by_weight_.size(); ++at) {
    const auto ahead = [&](std::size_t count) {
      return by_weight_[std::min(at + count, by_weight_.size() - 1)];
    };
    __builtin_prefetch(&met[ahead(8)]);
    __builtin_prefetch(&weight_at_[ahead(8)]);
    for (const Place soon : {ahead(4), met[ahead(4)].first, met[ahead(4)].end}) sums.prefetch(soon);
    const Place place = by_weight_[at];
    const long double own = weight_at_[place];
    const auto [weight, count] = sums(met[place]);
    if (pair_worth_ == PairWorth::Mean) {
      worth += (own * count + weight) / 2;
    } else {
      // Only lighter partners have been added, and the others are worth its own weight.
      worth += weight + own * (met[place].size() - count);
      sums.add(place, weight_at_[place]);
    }
  }
  return worth;
}

}  // namespace spillway::offline
