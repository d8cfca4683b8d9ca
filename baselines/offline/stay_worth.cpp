#include <algorithm>

#include <spillway/baselines/offline/stay_worth.hpp>

namespace spillway::offline {

StayWorth::StayWorth(std::span<const TraceEvent> events, Interval interval, Time counted_from,
                     std::span<const double> weights, PairWorth pair_worth)
    : problem_(make_problem(events, interval, StepRule::Tuple, counted_from)) {
  weight_at_.reserve(events.size());
  for (const std::uint32_t event : problem_.event_at) weight_at_.push_back(weights[event]);
  if (pair_worth == PairWorth::Smaller) {
    minima_.emplace(weight_at_);
    return;
  }
  weight_before_.push_back(0);
  for (const double weight : weight_at_) weight_before_.push_back(weight_before_.back() + weight);
}

long double StayWorth::operator()(std::span<const std::uint32_t> shed_before) const {
  const std::span<const std::uint32_t> event_at = problem_.event_at;
  long double worth = 0;
  for (Place place = 0; place < event_at.size(); ++place) {
    const Place first = problem_.partners[place].first;
    const auto partners = event_at.subspan(first, problem_.partners[place].size());
    const auto met = static_cast<Place>(std::ranges::lower_bound(partners, shed_before[event_at[place]]) -
                                        partners.begin());
    if (met == 0) continue;
    const long double own = weight_at_[place];
    worth += minima_ ? (*minima_)(weight_at_[place], first, first + met)
                     : (own * met + weight_before_[first + met] - weight_before_[first]) / 2;
  }
  return worth;
}

}  // namespace spillway::offline
