// The containers against the standard ones, and the arithmetic against known values.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <gtest/gtest.h>

#include <spillway/core/support/hash_table.hpp>
#include <spillway/core/support/indexed_heap.hpp>
#include <spillway/core/support/pairing_heaps.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/random_block.hpp>
#include <spillway/core/support/staged_heap.hpp>
#include <spillway/core/support/wide.hpp>
#include <spillway/core/time.hpp>

namespace spillway {
namespace {

TEST(HashTable, CountsAsAMapDoesThroughGrowthAndClustering) {
  HashTable<int> table;
  std::map<std::uint64_t, int> expected;
  Random random(1);
  for (int step = 0; step < 20'000; ++step) {
    // Half of the hashes share their low bits, and zero is among them.
    const std::uint64_t hash = step % 2 == 0 ? mix(random.below(3000)) : random.below(50) << 40U;
    ASSERT_EQ(++table[hash], ++expected[hash]);
  }
  EXPECT_EQ(table.size(), expected.size());
  for (const auto& [hash, count] : expected) ASSERT_EQ(table.get(hash), count);
  EXPECT_EQ(table.get(mix(3000)), 0);
}

TEST(HashTable, RetainChangesWhatItKeepsAndFreesTheRest) {
  HashTable<std::uint64_t> table;
  for (std::uint64_t key = 0; key < 1000; ++key) table[mix(key)] = key;
  const std::size_t bytes = table.bytes();
  table.retain([](std::uint64_t& value) { return ++value <= 10; });
  EXPECT_EQ(table.size(), 10U);
  EXPECT_LT(table.bytes(), bytes / 10);
  for (std::uint64_t key = 0; key < 1000; ++key) ASSERT_EQ(table.get(mix(key)), key < 10 ? key + 1 : 0);
}

TEST(IndexedHeap, KeepsTheLowestRankOnTop) {
  IndexedHeap<std::uint64_t> heap;
  std::map<std::uint32_t, std::uint64_t> ranks;
  Random random(1);
  for (int step = 0; step < 20'000; ++step) {
    const bool takes_top = !heap.empty() && random.below(4) == 0;
    const auto id = takes_top ? heap.top().id : static_cast<std::uint32_t>(random.below(100));
    if (step % 500 == 0) {
      heap.rerank([&](std::uint32_t each) { return ranks.at(each) = random.below(200); });
    } else if (!ranks.contains(id)) {
      heap.push(id, ranks[id] = random.below(200));
    } else if (random.below(2) == 0) {
      heap.update(id, ranks[id] = random.below(200));
    } else {
      heap.erase(id);
      ranks.erase(id);
    }
    ASSERT_EQ(heap.empty(), ranks.empty());
    if (ranks.empty()) continue;
    ASSERT_EQ(heap.top().rank, ranks.at(heap.top().id));
    ASSERT_TRUE(
        std::ranges::none_of(ranks, [&](const auto& entry) { return entry.second < heap.top().rank; }));
  }
}

TEST(StagedHeap, KeepsTheLowestRankOnTop) {
  StagedHeap<std::uint64_t> heap(UINT64_MAX);
  std::map<std::uint32_t, std::uint64_t> ranks;
  Random random(1);
  for (std::uint64_t step = 0; step < 20'000; ++step) {
    const bool takes_top = !heap.empty() && random.below(4) == 0;
    const auto id = takes_top ? heap.top().id : static_cast<std::uint32_t>(random.below(200));
    if (step % 2000 == 0) {
      heap.rerank([&](std::uint32_t each) { return ranks.at(each) = 1000 + random.below(1000); });
    } else if (!ranks.contains(id)) {
      heap.push(id, ranks[id] = random.below(2000 - step % 2000));
    } else {
      heap.erase(id);
      ranks.erase(id);
    }
    std::uint64_t lowest = UINT64_MAX;
    for (const auto& [each, rank] : ranks) lowest = std::min(lowest, rank);
    ASSERT_EQ(heap.top().rank, lowest);
    ASSERT_TRUE(heap.empty() ? ranks.empty() : ranks.at(heap.top().id) == lowest);
  }
}

TEST(RandomBlock, GivesTheDrawsOfRandom) {
  Random plain(5);
  RandomBlock block(5);
  for (std::uint64_t most = 1; most < 200; ++most) {
    for (const std::uint64_t draw : block.take(most)) ASSERT_EQ(draw, plain.next());
    ASSERT_EQ(block.below(most), plain.below(most));
  }
}

TEST(Random, GivesSplitMix64sSequence) {
  Random random(0);
  EXPECT_EQ(random.next(), 0xe220a8397b1dcdafU);
  EXPECT_EQ(random.next(), 0x6e789e6aa1b965f4U);
  EXPECT_EQ(random.next(), 0x06c45d188009454fU);
}

TEST(Random, DrawsUniformly) {
  Random random(1);
  std::array<int, 7> wholes{};
  std::array<int, 7> fractions{};
  for (int draw = 0; draw < 70'000; ++draw) {
    ++wholes.at(random.below(7));
    ++fractions.at(static_cast<std::size_t>(random.unit() * 7));
  }
  for (const int count : wholes) EXPECT_NEAR(count, 10'000, 460);  // five standard deviations
  for (const int count : fractions) EXPECT_NEAR(count, 10'000, 460);
}

TEST(Random, DerivesADifferentSeedForEachStream) {
  EXPECT_EQ(derive_seed(5, 0), 5U);
  EXPECT_NE(derive_seed(5, 1), derive_seed(5, 2));
  EXPECT_NE(derive_seed(5, 2), derive_seed(6, 1));
}

TEST(Wide, ComparesProductsBeyond128Bits) {
  constexpr Uint128 kHuge = Uint128{1} << 125U;
  constexpr std::uint64_t kLarge = std::uint64_t{1} << 60U;
  EXPECT_TRUE(std::is_eq(compare_products(3 * kHuge, 2 * kLarge, 2 * kHuge, 3 * kLarge)));
  EXPECT_TRUE(std::is_gt(compare_products(3 * kHuge + 1, 2 * kLarge, 2 * kHuge, 3 * kLarge)));
  EXPECT_TRUE(std::is_lt(compare_products(~Uint128{0}, UINT64_MAX - 1, ~Uint128{0} - 1, UINT64_MAX)));
  EXPECT_TRUE(std::is_eq(compare_products(UINT64_MAX, 4, Uint128{UINT64_MAX} * 2, 2)));
  EXPECT_TRUE(std::is_lt(compare_products(2, 3, 7, 1)));
}

TEST(Time, SpansTheWholeRangeWithoutWrapping) {
  EXPECT_EQ(elapsed(kEarliest, kLatest), UINT64_MAX);
  EXPECT_EQ(after(-3, 5), 2);
  EXPECT_EQ(after(kEarliest, Age{1} << 63U), 0);
  EXPECT_EQ(after(kLatest - 1, 2), kLatest);
  EXPECT_EQ(after(0, kForever), kLatest);
}

TEST(PairingHeaps, EachTopIsItsSetsLeast) {
  PairingHeaps<std::pair<std::uint64_t, std::uint32_t>> heaps;
  std::array<std::uint32_t, 3> tops{};
  std::array<std::set<std::pair<std::uint64_t, std::uint32_t>>, 3> sets;
  std::vector<bool> is_in(300);
  Random random(1);
  for (int step = 0; step < 20'000; ++step) {
    const auto id = static_cast<std::uint32_t>(1 + random.below(is_in.size() - 1));
    std::uint32_t& top = tops.at(id % 3);
    auto& set = sets.at(id % 3);
    if (is_in[id]) {
      set.erase(heaps.rank(id));
      top = heaps.erase(top, id);
    } else {
      top = heaps.push(top, id, *set.emplace(random.below(50), id).first);
    }
    is_in[id] = !is_in[id];
    ASSERT_EQ(top, set.empty() ? 0 : set.begin()->second);
  }
}

}  // namespace
}  // namespace spillway
