#pragma once

#include <functional>
#include <memory>

#include <spillway/core/aggregate/series_aggregate.hpp>

namespace spillway {

template <Sampler Type>
[[gnu::cold]] std::unique_ptr<BatchAggregate> make_batch_aggregate(const SamplerSetup& setup) {
  if constexpr (rebuilds_series(Type::kInfo.design)) {
    return std::make_unique<SeriesAggregate<Type>>(setup);
  } else {
    return std::make_unique<WeightedAggregate<Type>>(setup);
  }
}

// All that the harness needs to know of a sampler.
struct SamplerEntry {
  SamplerInfo info;
  std::function<std::unique_ptr<BatchAggregate>(const SamplerSetup&)> make;
  bool saves_state = false;
  bool is_interpreted = false;  // so its time says nothing of its idea
};

template <Sampler Type>
SamplerEntry sampler_entry() {
  return {Type::kInfo, &make_batch_aggregate<Type>, SavesState<Type>};
}

}  // namespace spillway
