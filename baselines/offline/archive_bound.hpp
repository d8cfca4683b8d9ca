// The archive metric counts the tuples that met all of their partners. A tuple must stay until its last
// partner, and its earlier partners must stay for it. Leaving out the second need gives an upper bound: the
// most stays that fit in memory, which dropping the one that ends last finds exactly (Belady's rule).
#pragma once

#include <cstdint>

#include <spillway/baselines/offline/schedule.hpp>

namespace spillway::offline {

std::uint64_t archive_upper_bound(const Problem& problem, const Limits& limits);

}  // namespace spillway::offline
