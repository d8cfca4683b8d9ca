// Static MAX-subset: keep k tuples of relations that are joined on one key, so that the join is largest.
// It is the dynamic program of Das, Gehrke and Riedewald (SIGMOD 2003), for any number of relations.
// docs/bounds.md shows why most keys can be skipped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace spillway::offline {

// How many tuples of one key each relation has.
using Component = std::vector<std::uint32_t>;

// The best way to keep `tuples` of a component: as evenly as its relations allow.
Component spread_evenly(const Component& component, std::uint64_t tuples);

// Throws std::overflow_error at 2^62 results; the functions below need fewer.
std::uint64_t join_size(std::span<const Component> components);

// The largest join for each k from 0 to `most`.
std::vector<std::uint64_t> static_curve(std::span<const Component> components, std::size_t most);

// The tuples to keep for the largest join: `keep` of them, or all if there are no more. It needs memory for
// the components and for `keep`, not for their product.
std::vector<Component> best_subset(std::span<const Component> components, std::size_t keep);

// The joins that two simple rules keep, for each k from 0 to `most`. One takes whole keys in order of their
// results per tuple, and the other takes tuples at random.
std::vector<std::uint64_t> greedy_curve(std::span<const Component> components, std::size_t most);
std::vector<std::uint64_t> random_curve(std::span<const Component> components, std::size_t most,
                                        std::uint64_t seed);

}  // namespace spillway::offline
