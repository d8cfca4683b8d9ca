// The join of several streams and its policies, against their definitions and against the join of two.
#include <gtest/gtest.h>

#include <spillway/baselines/multi/by_shares.hpp>
#include <spillway/core/multi/multi_join.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/tests/support/run_policy.hpp>
#include <spillway/tests/support/streams_scenario.hpp>

namespace spillway::test {
namespace {

std::unique_ptr<BatchJoin> streams_join(std::string_view policy, const StreamLinks& links, JoinConfig config,
                                        const Parameters& parameters = {}) {
  return find_join_policy(policy, kMaxStreams)->make({config, parameters, nullptr, &links});
}

struct StreamsRun {
  std::vector<Members> results;
  std::vector<std::uint64_t> gone_before;  // by event
  JoinCounts counts;
};

StreamsRun run_streams_policy(std::string_view policy, const StreamsScenario& scenario,
                              std::uint64_t seed = 1) {
  const auto join =
      streams_join(policy, scenario.links(), {.interval = {}, .memory = scenario.memory, .seed = seed});
  JoinLog log{.wants_pairs = true};
  join->push(hashed(scenario.events), &log);
  StreamsRun run{{}, std::vector<std::uint64_t>(scenario.events.size(), UINT64_MAX), join->counts()};
  for (auto member = log.members.begin(); member != log.members.end();
       member += std::ssize(run.results.back()))
    run.results.emplace_back(member, member + static_cast<std::ptrdiff_t>(scenario.streams));
  std::ranges::sort(run.results);
  for (const JoinLog::Exit& exit : log.exits) run.gone_before[exit.event] = exit.seen;
  return run;
}

// By event, as in StreamsRun. It scans for the lowest rank, and takes the oldest on a tie.
std::vector<std::uint64_t> scan_for_victims(std::string_view policy, const StreamsScenario& scenario) {
  std::vector<std::uint64_t> gone_before(scenario.events.size(), UINT64_MAX);
  std::map<std::pair<std::uint32_t, std::size_t>, std::int64_t> counts;
  PerStream<std::int64_t> totals{};
  std::vector<std::size_t> held;
  for (std::size_t now = 0; now < scenario.events.size(); ++now) {
    ++counts[{scenario.events[now].key, scenario.stream_of(now)}];
    ++totals[scenario.stream_of(now)];
    held.push_back(now);
    const auto life_left = [&](std::size_t tuple) {
      return scenario.events[tuple].time + scenario.reach(scenario.stream_of(tuple)) -
             scenario.events[now].time + 1;
    };
    std::erase_if(held, [&](std::size_t tuple) {
      if (life_left(tuple) <= 0) gone_before[tuple] = std::max(now, tuple + 1);
      return life_left(tuple) <= 0;
    });
    // Times the product of all streams' totals.
    const auto rank = [&](std::size_t tuple) {
      if (policy == "fifo" || policy == "drop-newest")
        return static_cast<std::int64_t>(tuple) * (policy == "fifo" ? 1 : -1);
      std::int64_t product = policy == "life" ? life_left(tuple) : 1;
      for (std::size_t stream = 0; stream < scenario.streams; ++stream)
        product *= stream == scenario.stream_of(tuple) ? totals[stream]
                                                       : counts[{scenario.events[tuple].key, stream}];
      return product;
    };
    if (held.size() <= scenario.memory) continue;
    const auto victim = std::ranges::min_element(held, {}, rank);
    gone_before[*victim] = now + 1;
    held.erase(victim);
  }
  return gone_before;
}

TEST(Streams, EveryPolicyMakesTheResultsWhoseEarlierMembersItHeld) {
  std::size_t results = 0;
  EXPECT_TRUE(rc::check([&] {
    const StreamsScenario scenario = any_streams(5, {.events = 70, .keys = 3, .reach = 20, .memory = 40});
    const std::vector<Members> exact = scenario.results();
    for (const JoinPolicyEntry& policy : multi_policies()) {
      const StreamsRun run = run_streams_policy(policy.info.name, scenario);
      std::vector<Members> expected = exact;
      std::erase_if(expected, [&](const Members& members) {
        return std::ranges::any_of(members, [&](std::uint64_t member) {
          return run.gone_before[member] <= std::ranges::max(members);
        });
      });
      RC_ASSERT(run.results == expected);
      RC_ASSERT(run.counts.results == expected.size());
      RC_ASSERT(run.counts.peak_memory <= scenario.memory);
      results += expected.size();
    }
    for (const char* policy : {"fifo", "drop-newest", "prob", "life"})
      RC_ASSERT(run_streams_policy(policy, scenario).gone_before == scan_for_victims(policy, scenario));
  }));
  EXPECT_GT(results, 10'000U);
}

TEST(Streams, CountingAgreesWithListingOnHotKeys) {
  EXPECT_TRUE(rc::check([] {
    const StreamsScenario scenario = any_streams(3, {.events = 300, .keys = 2, .reach = 140, .memory = 200});
    const std::vector<JoinEvent> events = hashed(scenario.events);
    for (const char* policy : {"fifo", "random"}) {
      std::uint64_t listed = 0;
      JoinLog log{.wants_pairs = true, .wants_exits = false};
      log.drain = [&] { listed += std::exchange(log.members, {}).size() / scenario.streams; };
      const auto listing =
          streams_join(policy, scenario.links(), {.interval = {}, .memory = scenario.memory});
      const auto counting =
          streams_join(policy, scenario.links(), {.interval = {}, .memory = scenario.memory});
      listing->push(events, &log);
      log.drain();
      // Part of the way, the counter of fifo must hand over.
      const auto part = static_cast<std::size_t>(any_between(0, static_cast<int>(events.size())));
      JoinLog exits;
      counting->push(std::span(events).first(part), nullptr);
      counting->push(std::span(events).subspan(part), any_between(0, 1) == 0 ? nullptr : &exits);
      const auto figures = [](const JoinCounts& counts) {
        return std::vector{counts.events, counts.results, counts.shed, counts.held_over_steps,
                           counts.peak_memory};
      };
      RC_ASSERT(listing->counts().results == listed);
      RC_ASSERT(figures(counting->counts()) == figures(listing->counts()));
    }
  }));
}

TEST(Streams, TwoThroughTheGeneralCodeGiveTheResultsOfTheirOwnOperator) {
  EXPECT_TRUE(rc::check([] {
    Scenario two = any_scenario();
    log_case("two streams", two);
    for (const char* policy : {"fifo", "drop-newest", "random", "prob", "life", "universe", "ttl"}) {
      Parameters ages;
      if (policy == std::string_view("ttl")) {
        two.parameters.durations = {{"left", 3}, {"right", 7}};
        ages.durations = {{"stream1", 3}, {"stream2", 7}};
      }
      const auto join = streams_join(policy, StreamLinks::between({two.config.interval}), two.config, ages);
      JoinLog log{.wants_pairs = true};
      join->push(hashed(two.events), &log);
      Pairs pairs;
      for (std::size_t at = 0; at < log.members.size(); at += 2)
        pairs.emplace_back(log.members[at], log.members[at + 1]);
      std::ranges::sort(pairs);
      const Outcome own = run_policy(*find_join_policy(policy), two);
      RC_LOG() << policy << '\n';
      RC_ASSERT(pairs == own.pairs);
      RC_ASSERT(join->counts().shed == own.counts.shed);
      RC_ASSERT(join->counts().peak_memory == own.counts.peak_memory);
    }
  }));
}

// Each of `streams` has that many events of one key, at times 0, 1, 2 and so on.
std::vector<JoinEvent> one_hot_key(std::size_t streams, Time each) {
  std::vector<JoinEvent> events;
  for (Time time = 0; time < each; ++time) {
    for (std::size_t stream = 0; stream < streams; ++stream)
      events.push_back({time, 1, nullptr, 0, side_for(stream)});
  }
  return events;
}

TEST(Streams, VeryManyResultsAreCountedAndNeverWrap) {
  const auto count = [](const StreamLinks& links, Time each) {
    const auto join = streams_join("fifo", links, {});
    join->push(one_hot_key(links.streams(), each), nullptr);
    return join->counts().results;
  };
  // The rising triples of n times are C(n + 2, 3), and the quadruples C(n + 3, 4).
  EXPECT_EQ(count(StreamLinks::between({{0, 99'999}, {0, 99'999}}), 20'000), 20'002ULL * 20'001 * 20'000 / 6);
  EXPECT_EQ(count(StreamLinks::between({{0, 999}, {0, 999}, {0, 999}}), 300), 303ULL * 302 * 301 * 300 / 24);
  constexpr std::uint64_t kFourth = 255ULL * 255 * 255 * 255;
  EXPECT_EQ(count(StreamLinks::window(8, 999), 255), kFourth * kFourth);
  EXPECT_EQ(count(StreamLinks::window(8, 999), 256), kTooManyResults);
  EXPECT_EQ(count(StreamLinks::between(std::vector<Interval>(7, {-300, 300})), 330), kTooManyResults);
}

TEST(Streams, LifeStillTellsKeysApartWhenTheirProductsPassAWord) {
  const MultiJoinConfig config{StreamLinks::window(8, 1'000'000'000), 64};
  MultiJoin join(config, make_multi_policy<MultiLife>(config));
  MultiListener nobody;
  for (Time time = 0; time < 3000; ++time) {
    // Key 0 has two thirds of the events.
    const std::uint32_t key = time % 3 == 2 ? 1 : 0;
    for (std::size_t stream = 0; stream < 8; ++stream)
      join.push({time, key, nullptr, key, side_for(stream)}, nobody);
  }
  EXPECT_EQ(join.held().size_of_key(join.held().find_key(0)), 64U);
}

TEST(Streams, AdaptiveKeepsOnlyTheFunnelsThatCanStillBeCompleted) {
  // A key's second event comes 5 after its first, and its third 40 after that. So a result takes 85 steps of
  // a slot.
  StreamsScenario scenario{.between = {{0, 50}, {0, 100}}, .memory = 17};
  for (std::uint32_t time = 0; time < 6000; ++time) {
    for (const auto& [stream, delay] : {std::pair{0U, 0U}, {1U, 5U}, {2U, 45U}}) {
      if (time >= delay) scenario.events.push_back({time, time - delay, side_for(stream)});
    }
  }
  EXPECT_GT(run_streams_policy("adaptive", scenario).counts.results, 0.85 * 6000 * 17 / 85);
  EXPECT_LT(run_streams_policy("drop-newest", scenario).counts.results, 0.5 * 6000 * 17 / 85);
}

TEST(Streams, AdaptiveDoesNotCountOnMorePartnersThanItCanHold) {
  const auto results_of = [](const char* policy) {
    const auto join = streams_join(policy, StreamLinks::between({{0, 1'000'000}, {0, 1'000'000}}),
                                   {.interval = {}, .memory = 200});
    join->push(one_hot_key(3, 1000), nullptr);
    return join->counts().results;
  };
  EXPECT_GT(results_of("adaptive"), results_of("fifo"));
}

}  // namespace
}  // namespace spillway::test
