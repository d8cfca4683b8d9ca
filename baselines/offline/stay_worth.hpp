#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <spillway/baselines/offline/problem.hpp>

namespace spillway::offline {

// What a run's results are worth, from how long it held each tuple. It visits no pair, so it is for joins
// that have many more pairs than events. The events and weights must outlive it.
class StayWorth {
 public:
  StayWorth(std::span<const TraceEvent> events, Interval interval, Time counted_from,
            std::span<const double> weights, PairWorth pair_worth);

  // By event, the first event that its tuple could no longer meet, or kNoEvent.
  [[nodiscard]] long double operator()(std::span<const std::uint32_t> shed_before) const;

 private:
  Problem problem_;
  PairWorth pair_worth_;
  std::vector<double> weight_at_;  // by place
  std::vector<Place> by_weight_;   // from the lightest up, where a pair is worth its smaller weight
};

}  // namespace spillway::offline
