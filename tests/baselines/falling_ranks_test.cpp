#include <map>
#include <utility>

#include <gtest/gtest.h>

#include <spillway/baselines/join/falling_ranks.hpp>
#include <spillway/core/support/random.hpp>

namespace spillway {
namespace {

struct Scale {
  Time start;
  Age lifetime;
  std::uint64_t slopes;
  std::uint64_t least_slope = 0;
};

// The number of lines swells and ebbs, so that the tree is made again at many sizes.
void check_against_a_scan(const Scale& scale) {
  Random random(1);
  FallingRanks ranks(scale.lifetime);
  std::map<KeySlot, FallingRanks::Line> lines;
  Time now = scale.start;
  for (std::uint64_t step = 0; step < 6000; ++step) {
    if (random.below(3) == 0) now += static_cast<Time>(random.below(scale.lifetime / 400 + 2));
    std::erase_if(lines, [&](const auto& entry) {
      const bool is_over = elapsed(entry.second.start, now) > scale.lifetime;
      if (is_over) ranks.erase(entry.first);
      return is_over;
    });
    const auto id = static_cast<KeySlot>(1 + random.below(150));
    const FallingRanks::Line line{scale.least_slope + random.below(scale.slopes), now, step};
    if (step / 500 % 2 == 0) {
      lines.contains(id) ? ranks.change(id, line) : ranks.add(id, line);
      lines[id] = line;
    } else if (lines.erase(id) == 1) {
      ranks.erase(id);
    }
    if (random.below(4) == 0) continue;
    std::map<std::pair<Uint128, std::uint64_t>, KeySlot> by_rank;
    for (const auto& [key, held] : lines)
      by_rank[{Uint128{held.slope} * (scale.lifetime - elapsed(held.start, now)), held.sequence}] = key;
    ASSERT_EQ(ranks.lowest(now).id, lines.empty() ? kNoSlot : by_rank.begin()->second) << step;
  }
}

TEST(FallingRanks, BreaksTiesAsAScanDoes) { check_against_a_scan({-500, 120, 5}); }
TEST(FallingRanks, AgreesWithAScanAtTheTopOfOneWord) {
  check_against_a_scan({kEarliest, INT32_MAX, UINT32_MAX});
}
TEST(FallingRanks, AgreesWithAScanOnWideRanks) { check_against_a_scan({0, Age{1} << 58U, UINT64_MAX}); }
TEST(FallingRanks, TellsApartSlopesThatDoublesCannot) {
  check_against_a_scan({kLatest - 9000, 120, 5, std::uint64_t{1} << 62U});
}

}  // namespace
}  // namespace spillway
