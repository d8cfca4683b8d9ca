// The margins on counts are five standard deviations.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/workloads/sensors.hpp>
#include <spillway/harness/workloads/shuffle.hpp>
#include <spillway/harness/workloads/stations.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {
namespace {

using Events = std::vector<GeneratedEvent>;
using Counts = std::map<std::uint64_t, double>;

Events events_of(const std::string& workload, std::uint64_t seed = 1) {
  Events all;
  generate(parse_named_options(workload), seed, [&](std::span<const GeneratedEvent> events) {
    all.insert(all.end(), events.begin(), events.end());
  });
  return all;
}

bool same(const Events& one, const Events& two) {
  return std::ranges::equal(one, two, [](const GeneratedEvent& a, const GeneratedEvent& b) {
    return a.time == b.time && a.key == b.key && a.side == b.side;
  });
}

Counts count_keys(std::span<const GeneratedEvent> events, Side side) {
  Counts counts;
  for (const GeneratedEvent& event : events) {
    if (event.side == side) ++counts[event.key];
  }
  return counts;
}

std::uint64_t hottest(const Counts& counts) {
  return std::ranges::max_element(counts, {}, &Counts::value_type::second)->first;
}

// The counts under the keys 1, 2, ... from the highest down.
Counts by_rank(const Counts& counts) {
  std::multiset<double, std::greater<>> sorted;
  for (const auto& entry : counts) sorted.insert(entry.second);
  Counts ranked;
  for (const double count : sorted) ranked.emplace(ranked.size() + 1, count);
  return ranked;
}

void expect_binomial(double count, double trials, double chance) {
  EXPECT_NEAR(count, trials * chance, 5 * std::sqrt(trials * chance * (1 - chance)) + 1);
}

void expect_zipf(Counts counts, std::uint64_t domain, double skew) {
  double draws = 0;
  for (const auto& entry : counts) draws += entry.second;
  double weights = 0;
  for (std::uint64_t rank = 1; rank <= domain; ++rank) weights += std::pow(rank, -skew);
  for (std::uint64_t rank = 1; rank <= domain; ++rank)
    expect_binomial(counts[rank], draws, std::pow(rank, -skew) / weights);
  EXPECT_EQ(counts.size(), domain) << "a key is outside the domain";
}

TEST(EveryWorkload, StreamsAsManyEventsAsAskedInTimeOrder) {
  for (const Workload& workload : all_workloads()) {
    if (workload.name == kStationsName || workload.name == kSensorsName) continue;
    for (const std::size_t count : {0U, 1U, 4096U, 30'001U}) {
      const Events events = events_of(std::string(workload.name) + ":events=" + std::to_string(count));
      EXPECT_EQ(events.size(), count) << workload.name;
      EXPECT_TRUE(std::ranges::is_sorted(events, {}, &GeneratedEvent::time)) << workload.name;
    }
  }
}

TEST(EveryWorkload, MakesAMillionEventsByDefaultInSmallBatches) {
  for (const Workload& workload : all_workloads()) {
    if (workload.name == kStationsName || workload.name == kSensorsName) continue;
    std::size_t count = 0;
    generate(parse_named_options(workload.name), 1, [&](std::span<const GeneratedEvent> events) {
      EXPECT_LT(events.size(), 10'000U);
      count += events.size();
    });
    EXPECT_EQ(count, 1'000'000U) << workload.name;
  }
}

TEST(EveryWorkload, DependsOnItsSeedAlone) {
  for (const Workload& workload : all_workloads()) {
    if (workload.name == kStationsName || workload.name == kSensorsName) continue;
    const std::string call = std::string(workload.name) + ":events=5k";
    EXPECT_TRUE(same(events_of(call, 7), events_of(call, 7))) << call;
    EXPECT_FALSE(same(events_of(call, 7), events_of(call, 8))) << call;
  }
}

TEST(EveryWorkload, HasTheDefaultsThatItLists) {
  for (const Workload& workload : all_workloads()) {
    if (workload.name == kStationsName || workload.name == kSensorsName) continue;
    const std::string call = std::string(workload.name) + ":events=30k";
    std::string spelled_out = call;
    for (const WorkloadParameter& parameter : workload.parameters) {
      if (parameter.name == "events" || parameter.otherwise == "skew") continue;
      spelled_out += fmt::format(":{}={}", parameter.name, parameter.otherwise);
    }
    EXPECT_TRUE(same(events_of(call), events_of(spelled_out))) << spelled_out;
  }
}

TEST(Generate, NamesWhatIsWrongBeforeMakingAnyEvent) {
  const std::map<std::string, std::string> mentions{{"zipff", "'zipf'"},
                                                    {"zipf:domian=5", "'domain'"},
                                                    {"zipf:domain=0", "zipf:domain"},
                                                    {"zipf:right-skew=-1", "zipf:right-skew"},
                                                    {"zipf:ranks=same", "correlated"},
                                                    {"drift:period=0", "drift:period"},
                                                    {"lag:spread=2", "lag:spread"},
                                                    {"lag:events=many", "lag:events"},
                                                    {"bursty:period=10", "bursty:length"},
                                                    {"bursty:rate=0", "bursty:rate"}};
  for (const auto& [call, mention] : mentions) {
    try {
      generate(parse_named_options(call), 1, [](std::span<const GeneratedEvent> /*events*/) { FAIL(); });
      ADD_FAILURE() << call << " was accepted";
    } catch (const UserError& error) {
      EXPECT_NE(std::string(error.what()).find(mention), std::string::npos) << error.what();
    }
  }
}

TEST(Shuffle, IsAPermutationOfAnySize) {
  for (const std::uint64_t count : {1U, 2U, 3U, 4U, 15U, 16U, 17U, 1000U}) {
    std::vector<std::uint64_t> ranks(count);
    std::iota(ranks.begin(), ranks.end(), 1U);
    std::vector<std::uint64_t> keys(count);
    std::ranges::transform(ranks, keys.begin(), Shuffle(count, 1));
    std::ranges::sort(keys);
    EXPECT_EQ(keys, ranks);
  }
}

TEST(Zipf, HasOneEventPerSideAndTimeUnit) {
  const Events events = events_of("zipf:events=100");
  for (std::size_t at = 0; at < events.size(); ++at) {
    EXPECT_EQ(events[at].time, static_cast<Time>(at / 2));
    EXPECT_EQ(events[at].side, kSides.at(at % 2));
  }
}

TEST(Zipf, FollowsItsFormulaAtAnySkew) {
  for (const double skew : {0.0, 0.5, 1.0, 1.000000001, 2.0, 10.0}) {
    for (const std::uint64_t domain : {1U, 2U, 50U}) {
      const std::string call =
          fmt::format("zipf:events=100k:ranks=correlated:domain={}:skew={}", domain, skew);
      SCOPED_TRACE(call);
      const Events events = events_of(call);
      for (const Side side : kSides) expect_zipf(count_keys(events, side), domain, skew);
    }
  }
}

TEST(Zipf, LetsEachSideHaveItsOwnSkew) {
  const Events left_set = events_of("zipf:events=100k:domain=20:ranks=correlated:skew=0.5:left-skew=2");
  expect_zipf(count_keys(left_set, Side::Left), 20, 2);
  expect_zipf(count_keys(left_set, Side::Right), 20, 0.5);
  expect_zipf(count_keys(events_of("zipf:events=100k:domain=20:ranks=correlated:right-skew=0"), Side::Right),
              20, 0);
}

TEST(Zipf, ReversesTheRightSidesRanks) {
  Events events = events_of("zipf:events=100k:domain=20:ranks=reversed");
  for (GeneratedEvent& event : events) event.key = 21 - event.key;
  expect_zipf(count_keys(events, Side::Right), 20, 1);
}

TEST(Zipf, PutsAnUncorrelatedHotKeyAnywhere) {
  expect_zipf(by_rank(count_keys(events_of("zipf:events=100k:domain=20"), Side::Right)), 20, 1);
  Counts hot_keys;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    ++hot_keys[hottest(count_keys(events_of("zipf:events=10:domain=10:skew=10", seed), Side::Right))];
  }
  expect_zipf(hot_keys, 10, 0);
}

TEST(Zipf, TakesADomainTooLargeForATable) {
  const Counts counts = count_keys(events_of("zipf:events=200k:domain=1e12"), Side::Left);
  expect_binomial(counts.at(1), 100'000, 1 / (std::log(1e12) + 0.5772));
  EXPECT_GT(counts.rbegin()->first, 900'000'000'000U);
}

TEST(Drift, GivesBothSidesNewHotKeysEachPeriod) {
  const Events events = events_of("drift:events=200k:domain=100:skew=1.5:period=10k");
  std::set<std::uint64_t> hot_keys;
  for (std::size_t start = 0; start < events.size(); start += 20'000) {
    const auto period = std::span(events).subspan(start, 20'000);
    const Counts left = count_keys(period, Side::Left);
    expect_zipf(by_rank(left), 100, 1.5);
    EXPECT_EQ(hottest(left), hottest(count_keys(period, Side::Right)));
    hot_keys.insert(hottest(left));
  }
  EXPECT_GE(hot_keys.size(), 7U);
}

TEST(Lag, GivesAShareOfUniqueKeysOnePartnerAfterAUniformDelay) {
  std::map<std::uint64_t, Time> waiting;
  Counts delays;
  double lefts = 0;
  double rights = 0;
  for (const GeneratedEvent& event : events_of("lag:events=100k:delay=50:spread=20%:matched=30%")) {
    if (event.side == Side::Left) {
      ASSERT_EQ(event.key, static_cast<std::uint64_t>(++lefts));
      waiting[event.key] = event.time;
    } else {
      ++rights;
      ++delays[static_cast<std::uint64_t>(event.time - waiting.at(event.key) -
                                          39)];  // 40 to 60 become 1 to 21
      waiting.erase(event.key);
    }
  }
  expect_binomial(rights, lefts - 50, 0.3);
  expect_zipf(delays, 21, 0);
}

TEST(Lag, PutsAPartnerWithNoDelayAfterItsLeftEvent) {
  EXPECT_TRUE(same(events_of("lag:events=4:delay=0"),
                   {{0, 1, Side::Left}, {0, 1, Side::Right}, {1, 2, Side::Left}, {1, 2, Side::Right}}));
}

TEST(Lag, DrawsKeysUniformlyFromADomain) {
  expect_zipf(count_keys(events_of("lag:events=50k:domain=10"), Side::Left), 10, 0);
}

TEST(Bursty, HasOneFastBurstOnOneKeyInEachPeriod) {
  constexpr std::size_t kPerPeriod = 2 * (900 + 100 * 8);
  const Events events =
      events_of("bursty:events=34k:domain=1M:skew=0:period=1000:length=100:rate=8:focus=25%");
  std::set<Time> offsets;
  std::set<std::uint64_t> hot_keys;
  for (std::size_t start = 0; start < events.size(); start += kPerPeriod) {
    const auto period = std::span(events).subspan(start, kPerPeriod);
    std::map<Time, int> per_time;
    for (const GeneratedEvent& event : period) ++per_time[event.time];
    EXPECT_EQ(per_time.size(), 1000U);
    std::erase_if(per_time, [](const auto& entry) { return entry.second == 2; });
    ASSERT_EQ(per_time.size(), 100U);
    EXPECT_EQ(per_time.rbegin()->first - per_time.begin()->first, 99);
    offsets.insert(per_time.begin()->first % 1000);

    const std::uint64_t hot_key = hottest(count_keys(period, Side::Left));
    for (const Side side : kSides) expect_binomial(count_keys(period, side)[hot_key], 800, 0.25);
    hot_keys.insert(hot_key);
  }
  EXPECT_GE(offsets.size(), 8U);
  EXPECT_EQ(hot_keys.size(), 10U);
}

TEST(Rare, MatchesItsRepeatingKeysFarMoreThanTheRest) {
  const Events events = events_of("rare:events=100k:domain=10:repeating=10%:matched=50%:stray=2%:delay=20");
  PerSide<double> repeating;
  PerSide<double> others;
  for (const GeneratedEvent& event : events) ++(event.key <= 10 ? repeating : others)[event.side];
  EXPECT_NEAR(repeating[Side::Left] / (repeating[Side::Left] + others[Side::Left]), 0.1, 0.005);
  EXPECT_NEAR(repeating[Side::Right] / repeating[Side::Left], 0.5, 0.026);
  EXPECT_NEAR(others[Side::Right] / others[Side::Left], 0.02, 0.0025);
  EXPECT_EQ(static_cast<double>(count_keys(events, Side::Left).size()), others[Side::Left] + 10);
}

TEST(Sessions, GiveOneKeyInNThatManyEvents) {
  std::map<std::uint64_t, std::vector<Time>> times;
  for (const GeneratedEvent& event : events_of("sessions:events=100k:gap=5:longest=8"))
    times[event.key].push_back(event.time);
  double long_ones = 0;
  double gaps = 0;
  double time = 0;
  for (const auto& [key, own] : times) {
    ASSERT_LE(own.size(), 8U);
    long_ones += own.size() >= 4 ? 1 : 0;
    gaps += static_cast<double>(own.size() - 1);
    time += static_cast<double>(own.back() - own.front());
  }
  EXPECT_NEAR(long_ones / static_cast<double>(times.size()), 0.25, 0.012);
  EXPECT_NEAR(time / gaps, 5, 0.1);
}

TEST(Regime, TurnsFromSkewedKeysToRepliesHalfway) {
  for (const GeneratedEvent& event : events_of("regime:events=4000:domain=50:delay=7")) {
    if (event.time < 1000) {
      ASSERT_LE(event.key, 50U);
    } else {
      ASSERT_EQ(static_cast<Time>(event.key), 51 + event.time - (event.side == Side::Right ? 7 : 0));
    }
  }
}

}  // namespace
}  // namespace spillway
