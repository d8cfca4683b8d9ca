#include <algorithm>
#include <functional>
#include <numeric>
#include <stdexcept>

#include <spillway/baselines/offline/max_plus.hpp>
#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/baselines/offline/static_join.hpp>
#include <spillway/core/support/random.hpp>

namespace spillway::offline {
namespace {

constexpr std::uint64_t kMaxResults = std::uint64_t{1} << 62U;

std::uint64_t tuples_in(const Component& component) {
  return std::accumulate(component.begin(), component.end(), std::uint64_t{0});
}

// Stops at kMaxResults rather than wrapping.
std::uint64_t results_of(const Component& component) {
  Uint128 product = 1;
  for (const std::uint32_t tuples : component) product = std::min<Uint128>(product * tuples, kMaxResults);
  return static_cast<std::uint64_t>(product);
}

// Adds a tuple to the relation that has the fewest kept and more to give.
void keep_one_more(const Component& component, Component& kept) {
  const auto rank = [&](std::size_t at) { return kept[at] < component[at] ? kept[at] : UINT32_MAX; };
  std::size_t fewest = 0;
  for (std::size_t at = 1; at < kept.size(); ++at) fewest = rank(at) < rank(fewest) ? at : fewest;
  ++kept[fewest];
}

// The results from keeping 0, 1, ... of the component's tuples, up to `most`.
std::vector<std::int64_t> gains_of(const Component& component, std::uint64_t most) {
  std::vector<std::int64_t> gains(std::min(most, tuples_in(component)) + 1);
  Component kept(component.size());
  for (std::size_t tuples = 1; tuples < gains.size(); ++tuples) {
    keep_one_more(component, kept);
    gains[tuples] = static_cast<std::int64_t>(results_of(kept));
  }
  return gains;
}

struct Key {
  Component shape;  // its sizes, from the largest down
  std::size_t index;
};

// The keys that make any results, each after all that dominate it.
std::vector<Key> ordered_keys(std::span<const Component> components) {
  std::vector<Key> keys;
  for (std::size_t index = 0; index < components.size(); ++index) {
    if (results_of(components[index]) == 0) continue;
    keys.push_back({components[index], index});
    std::ranges::sort(keys.back().shape, std::greater{});
  }
  std::ranges::stable_sort(keys, std::greater{}, &Key::shape);
  return keys;
}

// Counts the tuples of the keys so far that are at least as large as a given one in every relation.
class Dominance {
 public:
  std::uint64_t tuples_above(const Component& shape) {
    if (shapes_.empty() || shapes_.back().first != shape) {
      above_last_ = 0;
      for (const auto& [larger, tuples] : shapes_) {
        if (std::ranges::equal(larger, shape, std::greater_equal{})) above_last_ += tuples;
      }
      shapes_.emplace_back(shape, 0);
    }
    const std::uint64_t above = above_last_ + shapes_.back().second;
    shapes_.back().second += tuples_in(shape);
    return above;
  }

 private:
  std::vector<std::pair<Component, std::uint64_t>> shapes_;
  std::uint64_t above_last_ = 0;
};

// best[j] is the largest join from exactly j tuples of the keys so far. This lets one more key in, but only
// on top of at least `least` tuples of the others.
void add_key(std::vector<std::int64_t>& best, std::size_t least, std::span<const std::int64_t> gains,
             std::size_t most) {
  constexpr std::int64_t kImpossible = -static_cast<std::int64_t>(kMaxResults);
  constexpr std::size_t kWorkPerTask = 1U << 18U;
  const std::size_t known = best.size() - least;
  std::vector<std::int64_t> padded(known + 2 * gains.size() + kMaxPlusMargin, kImpossible);
  std::int64_t* table = padded.data() + gains.size();
  std::copy_n(&best[least], known, table);
  best.resize(std::min(best.size() + gains.size() - 1, most + 1));

  const auto out = std::span(best).subspan(least);
  const std::size_t grain = std::max(kMaxPlusMargin, kWorkPerTask / gains.size());
  const auto fill = [&](std::size_t first, std::size_t end) {
    // Only these amounts from the new key leave a possible amount for the others.
    const std::size_t fewest = first < known ? 0 : first - known + 1;
    max_plus(table + first - fewest, gains.subspan(fewest, std::min(gains.size(), end) - fewest),
             out.subspan(first, end - first));
  };
  for_ranges_in_parallel(out.size(), fill, grain);
}

// Shorter than most + 1 if the keys have fewer tuples.
std::vector<std::int64_t> best_by_tuples(std::span<const Key> keys, std::size_t most) {
  std::vector<std::int64_t> best{0};
  Dominance dominance;
  for (const Key& key : keys) {
    const std::uint64_t least = dominance.tuples_above(key.shape);
    if (least < most) add_key(best, least, gains_of(key.shape, most - least), most);
  }
  return best;
}

// Hirschberg's method: find how the best choice divides `keep` between two halves of the keys, and recurse.
void allot(std::span<const Key> keys, std::size_t keep, std::vector<std::uint64_t>& tuples_by_key) {
  if (keep == 0) return;
  std::uint64_t all = 0;
  for (const Key& key : keys) all += tuples_in(key.shape);
  if (keys.size() == 1 || all <= keep) {
    for (const Key& key : keys)
      tuples_by_key[key.index] = std::min<std::uint64_t>(keep, tuples_in(key.shape));
    return;
  }
  const auto first = keys.first(keys.size() / 2);
  const auto second = keys.subspan(first.size());
  std::size_t for_first = 0;
  {
    const std::vector<std::int64_t> from_first = best_by_tuples(first, keep);
    const std::vector<std::int64_t> from_second = best_by_tuples(second, keep);
    const auto total = [&](std::size_t share) { return from_first[share] + from_second[keep - share]; };
    for_first = keep + 1 - from_second.size();
    for (std::size_t share = for_first; share < from_first.size(); ++share) {
      if (total(share) > total(for_first)) for_first = share;
    }
  }
  allot(first, for_first, tuples_by_key);
  allot(second, keep - for_first, tuples_by_key);
}

std::vector<std::uint64_t> lengthened(std::vector<std::uint64_t> curve, std::size_t most) {
  const std::uint64_t last = curve.back();
  curve.resize(most + 1, last);
  return curve;
}

}  // namespace

Component spread_evenly(const Component& component, std::uint64_t tuples) {
  Component kept(component.size());
  for (std::uint64_t left = std::min(tuples, tuples_in(component)); left > 0; --left)
    keep_one_more(component, kept);
  return kept;
}

std::uint64_t join_size(std::span<const Component> components) {
  std::uint64_t size = 0;
  for (const Component& component : components) {
    size += results_of(component);
    if (size >= kMaxResults) throw std::overflow_error("the join has 2^62 results or more");
  }
  return size;
}

std::vector<std::uint64_t> static_curve(std::span<const Component> components, std::size_t most) {
  const std::vector<std::int64_t> best = best_by_tuples(ordered_keys(components), most);
  return lengthened({best.begin(), best.end()}, most);
}

std::vector<Component> best_subset(std::span<const Component> components, std::size_t keep) {
  std::vector<std::uint64_t> tuples_by_key(components.size());
  allot(ordered_keys(components), keep, tuples_by_key);
  std::uint64_t spare = keep - std::accumulate(tuples_by_key.begin(), tuples_by_key.end(), std::uint64_t{0});
  std::vector<Component> kept;
  kept.reserve(components.size());
  for (std::size_t index = 0; index < components.size(); ++index) {
    const std::uint64_t useless = std::min(spare, tuples_in(components[index]) - tuples_by_key[index]);
    spare -= useless;
    kept.push_back(spread_evenly(components[index], tuples_by_key[index] + useless));
  }
  return kept;
}

std::vector<std::uint64_t> greedy_curve(std::span<const Component> components, std::size_t most) {
  std::vector<Key> keys = ordered_keys(components);
  std::ranges::stable_sort(keys, [](const Key& a, const Key& b) {
    return Uint128{results_of(a.shape)} * tuples_in(b.shape) >
           Uint128{results_of(b.shape)} * tuples_in(a.shape);
  });
  std::vector<std::uint64_t> curve{0};
  for (const Key& key : keys) {
    const std::uint64_t before = curve.back();
    const std::vector<std::int64_t> gains = gains_of(key.shape, most + 1 - curve.size());
    for (const std::int64_t gain : std::span(gains).subspan(1))
      curve.push_back(before + static_cast<std::uint64_t>(gain));
  }
  return lengthened(std::move(curve), most);
}

std::vector<std::uint64_t> random_curve(std::span<const Component> components, std::size_t most,
                                        std::uint64_t seed) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> tuples;  // key, relation
  std::vector<Component> kept;
  for (std::uint32_t key = 0; key < components.size(); ++key) {
    const Component& component = components[key];
    kept.emplace_back(component.size());
    for (std::uint32_t at = 0; at < component.size(); ++at)
      tuples.insert(tuples.end(), component[at], {key, at});
  }
  Random random(seed);
  std::vector<std::uint64_t> curve{0};
  for (std::size_t drawn = 0; drawn < std::min(most, tuples.size()); ++drawn) {
    std::swap(tuples[drawn], tuples[drawn + random.below(tuples.size() - drawn)]);
    Component& component = kept[tuples[drawn].first];
    const std::uint64_t others = curve.back() - results_of(component);
    ++component[tuples[drawn].second];
    curve.push_back(others + results_of(component));
  }
  return lengthened(std::move(curve), most);
}

}  // namespace spillway::offline
