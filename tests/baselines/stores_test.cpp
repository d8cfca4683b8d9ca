// Each specialised store against the general one: the same pairs, departures and counts, in the same order.
#include <algorithm>
#include <array>
#include <string_view>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/harness/policies/built_in.hpp>
#include <spillway/tests/support/run_policy.hpp>

namespace spillway::test {
namespace {

enum class KeyHashes { Own, Few, Same };

// Long enough for rings to slide and tables to be swept and grown. Some events are late.
std::vector<JoinEvent> any_stream(Random& random, KeyHashes hashes) {
  const std::uint64_t keys = std::uint64_t{2} << random.below(14);
  const std::uint64_t longest_gap = 1 + random.below(3);
  std::vector<JoinEvent> events(random.below(3000));
  Time time = -50;
  for (JoinEvent& event : events) {
    time += static_cast<Time>(random.below(random.below(500) == 0 ? 2000 : longest_gap + 1));
    const auto key = static_cast<std::uint32_t>(random.below(1 + random.below(1 + random.below(keys))));
    const std::uint64_t hash = hashes == KeyHashes::Own ? key : hashes == KeyHashes::Few ? key % 5 : 0;
    event = {time - (random.below(400) == 0 ? 9 : 0), mix(hash), nullptr, key,
             static_cast<Side>(random.below(2))};
  }
  return events;
}

JoinSetup any_setup(Random& random) {
  const auto near = static_cast<Time>(random.below(1 + random.below(200)));
  const auto far = near + static_cast<Time>(random.below(1 + random.below(600)));
  const std::array<Interval, 5> intervals{{{-far, far}, {-near, far}, {0, far}, {near, far}, {-far, -near}}};
  return {{.interval = intervals[random.below(intervals.size())],
           .memory = random.below(9) == 0 ? kUnlimited : random.below(1 + random.below(150)),
           .seed = random.next()},
          {.durations = {{"left", random.below(300)}, {"half-life", 1 + random.below(4)}}}};
}

using Story = std::vector<std::tuple<char, std::uint64_t, std::uint64_t>>;

// `script` decides where batches end, when the limit changes and when pairs begin to be wanted.
Story tell(BatchJoin& join, std::span<const JoinEvent> events, Random script) {
  Story story;
  const std::uint64_t first_with_pairs = script.below(2 * events.size() + 1);
  for (bool is_done = false; !is_done;) {
    JoinLog log{.wants_pairs = join.counts().events >= first_with_pairs, .wants_exits = script.below(4) != 0};
    const std::size_t count = std::min<std::size_t>(script.below(1 + script.below(900)), events.size());
    join.push(events.first(count), &log);
    events = events.subspan(count);
    if (script.below(8) == 0) join.resize(script.below(100), &log);
    is_done = events.empty();
    if (is_done) join.finish(&log);

    for (const auto& [left, right] : log.pairs) story.emplace_back('p', left, right);
    for (const auto& [event, seen, why] : log.exits)
      story.emplace_back(why == Departure::Shed ? 's' : 'e', event, seen);
    const JoinCounts& counts = join.counts();
    story.insert(story.end(), {{'1', counts.events, counts.results},
                               {'2', counts.shed, counts.late},
                               {'3', counts.steps, counts.held_over_steps},
                               {'4', counts.peak_memory, counts.unmatched}});
  }
  return story;
}

TEST(EveryStore, DoesWhatTheGeneralOneDoes) {
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    Random random(seed);
    const std::vector<JoinEvent> events =
        any_stream(random, static_cast<KeyHashes>(seed % 2 == 0 ? 0 : seed % 3));
    const KeyCounts future = key_counts(events);
    JoinSetup plain = any_setup(random);
    plain.future = &future;
    // Counting bytes, with no limit on them, changes nothing but the store.
    JoinSetup general = plain;
    general.config.row_bytes = 1;
    ASSERT_TRUE(plain.config.is_plain() && !general.config.is_plain());
    for (const JoinPolicyEntry& policy : join_policies()) {
      ASSERT_EQ(tell(*policy.make(plain), events, random), tell(*policy.make(general), events, random))
          << policy.info.name << ", seed " << seed;
    }
  }
}

// Were a search to pass every held key, each of these would take some 10^10 steps.
std::uint64_t results_with(std::string_view policy, const std::vector<JoinEvent>& lefts,
                           std::size_t row_bytes) {
  const auto join = find_join_policy(policy)->make({{.interval = {0, 1}, .row_bytes = row_bytes}});
  std::vector<JoinEvent> rights = lefts;
  for (JoinEvent& event : rights) event.side = Side::Right;
  join->push(lefts, nullptr);
  join->push(rights, nullptr);
  join->finish(nullptr);
  return join->counts().results;
}

TEST(EveryStore, CopesWithKeysThatCollideOnPurpose) {
  constexpr std::uint32_t kKeys = 100'000;
  std::vector<JoinEvent> same_hash;
  std::vector<JoinEvent> same_low_bits;
  std::vector<JoinEvent> same_home;
  for (std::uint32_t key = 0; key < kKeys; ++key) {
    same_hash.push_back({0, 7, nullptr, key, Side::Left});
    same_low_bits.push_back({0, std::uint64_t{key} << 44U, nullptr, key, Side::Left});
  }
  for (std::uint32_t key = 0; same_home.size() < kKeys; ++key) {
    if ((key + 1) * 0x9e3779b97f4a7c15U >> 58U == 0)
      same_home.push_back({0, mix(key), nullptr, key, Side::Left});
  }
  for (const auto& events : {same_hash, same_low_bits, same_home}) {
    for (const char* policy : {"fifo", "random", "prob"})
      EXPECT_EQ(results_with(policy, events, 0), kKeys) << policy;
    EXPECT_EQ(results_with("prob", events, 1), kKeys);
  }
}

}  // namespace
}  // namespace spillway::test
