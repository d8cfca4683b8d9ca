#include <oneapi/tbb/parallel_for.h>

#include <spillway/baselines/offline/parallel.hpp>

namespace spillway {

void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  tbb::parallel_for(std::size_t{0}, count, std::cref(work), tbb::simple_partitioner());
}

void for_ranges_in_parallel(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work,
                            std::size_t grain) {
  using Range = tbb::blocked_range<std::size_t>;
  tbb::parallel_for(Range(0, count, grain), [&](const Range& range) { work(range.begin(), range.end()); });
}

}  // namespace spillway
