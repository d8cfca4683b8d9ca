// oneTBB's loops behind plain functions, since each use of its templates takes half a second to compile.
#pragma once

#include <cstddef>
#include <functional>

namespace spillway {

// Each index is a task of its own, so that long and short ones even out.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

// Ranges that together cover the indices below `count`. One of `grain` or fewer is not split.
void for_ranges_in_parallel(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work,
                            std::size_t grain = 1);

// For many small tasks, which a thread takes in runs.
template <class Work>
void for_many_in_parallel(std::size_t count, const Work& work) {
  for_ranges_in_parallel(count, [&](std::size_t first, std::size_t end) {
    for (; first < end; ++first) work(first);
  });
}

// One thread alone takes them in this order.
inline void both_in_parallel(const std::function<void()>& first, const std::function<void()>& second) {
  for_each_in_parallel(2, [&](std::size_t which) { which == 0 ? first() : second(); });
}

}  // namespace spillway
