// Each stream here is built so that one kind of knowledge pays, and what that is worth follows from its
// make-up.
#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/algorithms/join/adaptive/key_history.hpp>
#include <spillway/algorithms/join/adaptive/period_finder.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {
namespace {

struct Stream {
  struct Row {
    Time time;
    Side side;
    std::uint64_t key;
    Attributes attributes{};
  };
  std::vector<Row> rows;
  Interval interval;
  JoinConfig config{};  // but for the interval and the memory
  Time counted_from = 0;

  struct Outcome {
    double results = 0;
    double importance = 0;
    double completeness = 0;
    std::size_t statistics_bytes = 0;
  };

  Outcome run(std::string_view policy, std::size_t memory) {
    std::ranges::stable_sort(rows, {}, &Row::time);
    std::vector<JoinEvent> events;
    events.reserve(rows.size());
    for (const Row& row : rows)
      events.push_back(
          {row.time, mix(row.key + 1), &row.attributes, static_cast<std::uint32_t>(row.key), row.side});
    config.interval = interval;
    config.memory = memory;
    const auto join = find_join_policy(policy)->make({config});
    JoinLog log{.wants_pairs = true};
    join->push(events, &log);
    std::erase_if(log.pairs, [&](JoinLog::Pair pair) {
      return std::max(rows[pair.left].time, rows[pair.right].time) < counted_from;
    });
    Outcome outcome{.results = static_cast<double>(log.pairs.size()),
                    .statistics_bytes = join->statistics_bytes()};
    for (const auto [left, right] : log.pairs) {
      outcome.importance += std::min(rows[left].attributes.weight, rows[right].attributes.weight);
      outcome.completeness += (rows[left].attributes.completeness + rows[right].attributes.completeness) / 2;
    }
    return outcome;
  }

  double best_published(std::size_t memory) {
    double best = 0;
    for (const char* policy :
         {"fifo", "drop-newest", "random", "prob", "prob-decayed", "life", "kang", "srivastava", "universe"})
      best = std::max(best, run(policy, memory).results);
    return best;
  }
};

Stream generated(const std::string& workload, Interval interval) {
  Stream stream{{}, interval};
  generate(parse_named_options(workload), 1, [&](std::span<const GeneratedEvent> events) {
    for (const GeneratedEvent& event : events) stream.rows.push_back({event.time, event.side, event.key});
  });
  return stream;
}

constexpr Time kLength = 40'000;

// A request at each time, and its reply after delay(attributes), unless that is zero.
template <class Describe, class Delay>
Stream requests(Describe describe, Delay delay) {
  Stream stream{{}, {0, 400}};
  Random random(1);
  for (Time time = 0; time < kLength; ++time) {
    const Attributes attributes = describe(random);
    stream.rows.push_back({time, Side::Left, static_cast<std::uint64_t>(time), attributes});
    if (const Time wait = delay(attributes); wait > 0)
      stream.rows.push_back({time + wait, Side::Right, static_cast<std::uint64_t>(time), attributes});
  }
  return stream;
}

Attributes plain(Random& /*random*/) { return {}; }
Time after_100(const Attributes& /*attributes*/) { return 100; }

// Each result holds a slot for 100 ticks, so 20 slots make a fifth of them at best.
TEST(Adaptive, HoldsATupleUntilItsReplyAndNoLonger) {
  Stream stream = requests(plain, after_100);
  EXPECT_GT(stream.run("adaptive", 20).results, 0.9 * kLength / 5);
  EXPECT_LT(stream.run("fifo", 20).results, 100);
}

TEST(Adaptive, LearnsWhichClassesAreAnsweredAndIgnoresNoise) {
  const auto one_of_five = [](Random& random) { return Attributes{.class_hash = 1 + random.below(5)}; };
  Stream telling =
      requests(one_of_five, [](const Attributes& tuple) { return tuple.class_hash == 1 ? 100 : 0; });
  // Without the class, four in five of the tuples held would be waiting in vain.
  EXPECT_GT(telling.run("adaptive", 10).results, 0.75 * kLength / 10);

  Stream noisy = generated("rare:events=100k", {0, 20'000});
  const double without = noisy.run("adaptive", 400).results;
  Random random(1);
  for (const std::uint64_t classes : {5U, 100'000U}) {
    for (Stream::Row& row : noisy.rows) row.attributes.class_hash = 1 + random.below(classes);
    EXPECT_EQ(noisy.run("adaptive", 400).results, without) << classes;
  }
}

TEST(Adaptive, SeeksImportanceOrIntegrityWhereTuplesCarryIt) {
  Stream weighted = requests(
      [](Random& random) { return Attributes{.weight = random.below(4) == 0 ? 10.0 : 1.0}; }, after_100);
  EXPECT_GT(weighted.run("adaptive", 10).importance, 0.7 * 10 * kLength / 10);
  Stream gappy = requests(
      [](Random& random) { return Attributes{.completeness = random.below(2) == 0 ? 1.0 : 0.1}; }, after_100);
  const Stream::Outcome outcome = gappy.run("adaptive", 10);
  EXPECT_GT(outcome.completeness / outcome.results, 0.85);
}

TEST(Adaptive, FollowsATimetableOfAnyPeriod) {
  for (const Time period : {997, 2500}) {
    // Every key is as frequent as any other, so only the time within the period tells them apart.
    Stream stream{{}, {0, 100}};
    Random random(2);
    const auto keys = static_cast<std::uint64_t>(period / 25);
    for (Time time = 0; time < kLength; ++time) {
      stream.rows.push_back({time, Side::Left, random.below(keys)});
      const auto slot = static_cast<std::uint64_t>(time % period);
      if (mix(slot) % 8 == 0) stream.rows.push_back({time, Side::Right, mix(slot + 7) % keys});
    }
    EXPECT_GT(stream.run("adaptive", 10).results, 2 * stream.run("prob", 10).results) << period;
  }
}

TEST(Adaptive, StaysNearTheBestPlainPolicyOnSteadyAndOnDriftingKeys) {
  for (const Time drift : {kLength, Time{4000}}) {
    Stream stream{{}, {-100, 100}};
    Random random(3);
    for (Time time = 0; time < kLength; ++time) {
      for (const Side side : kSides)
        stream.rows.push_back({time, side,
                               static_cast<std::uint64_t>(std::pow(2000, random.unit())) +
                                   5000 * static_cast<std::uint64_t>(time / drift)});
    }
    const double best = std::max(stream.run("prob", 40).results, stream.run("prob-decayed", 40).results);
    EXPECT_GT(stream.run("adaptive", 40).results, 0.97 * best) << drift;

    // Long pauses, after a first stray row and midway, change nothing.
    for (Stream::Row& row : stream.rows) row.time += row.time < kLength / 2 ? 1'000'000'000 : 2'000'000'000;
    stream.rows.push_back({0, Side::Left, 0});
    EXPECT_GT(stream.run("adaptive", 40).results, 0.96 * best) << drift;
  }
}

TEST(Adaptive, KeepsItsStatisticsSmallWhateverTheKeysAndTheWindow) {
  Stream stream = requests([](Random& random) { return Attributes{.class_hash = random.next()}; }, after_100);
  stream.interval = {-kLatest, kLatest};
  for (const Split split : {Split::Shared, Split::Even}) {
    stream.config.split = split;
    for (const std::size_t memory : {0U, 1U, 4097U, 20'000U, 25'000U})
      EXPECT_LE(stream.run("adaptive", memory).statistics_bytes, 256 * 1024 + 64 * memory) << memory;
  }
}

TEST(Adaptive, ShrinksItsStatisticsToFitABudget) {
  Stream stream = generated("rare:events=60k:delay=1000:domain=300", {0, 5000});
  stream.config.row_bytes = 50;
  for (const std::size_t budget : {50'000U, 200'000U}) {
    stream.config.budget = budget;
    const Stream::Outcome outcome = stream.run("adaptive", kUnlimited);
    EXPECT_LT(outcome.statistics_bytes, budget * 2 / 5);
    EXPECT_GT(outcome.results, 1.5 * stream.run("fifo", kUnlimited).results) << budget;
  }
}

TEST(Adaptive, IsNotFarBehindWhereMatchesAreRareOrComeInBursts) {
  Stream rare = generated("rare:events=150k", {0, 20'000});
  for (const std::size_t memory : {400U, 2000U})
    EXPECT_GT(rare.run("adaptive", memory).results, 0.97 * rare.best_published(memory)) << memory;
  Stream sessions = generated("sessions:events=100k", {-400, 400});
  EXPECT_GT(sessions.run("adaptive", 100).results, 0.97 * sessions.best_published(100));
}

TEST(Adaptive, LearnsInAWindowFarLongerThanItCanHoldATuple) {
  Stream stream = generated("drift:events=100k:period=10k", {-1'000'000'000'000, 1'000'000'000'000});
  EXPECT_GT(stream.run("adaptive", 20).results, 2 * stream.run("fifo", 20).results);
}

TEST(Adaptive, TellsATuplesOwnReplyFromItsKeysOtherPartners) {
  Stream stream = generated("lag:events=100k:delay=200:domain=100", {-399, 399});
  EXPECT_GT(stream.run("adaptive", 80).results, stream.best_published(80));
}

// From the fifth window after a change to the tenth, against policies that never saw the old regime.
TEST(Adaptive, RecoversWithinAFewWindowsOfAChange) {
  constexpr Time kRegime = 30'000;
  for (const Time change : {kRegime, 2 * kRegime}) {
    Stream stream = generated("regime:events=180k:changes=2", {-999, 999});
    std::erase_if(stream.rows, [&](const Stream::Row& row) { return row.time >= change + 10'000; });
    stream.counted_from = change + 5000;
    const double results = stream.run("adaptive", 100).results;
    std::erase_if(stream.rows, [&](const Stream::Row& row) { return row.time < change; });
    EXPECT_GT(results, 0.93 * stream.run("adaptive", 100).results) << change;
    EXPECT_GT(results, 0.93 * stream.best_published(100)) << change;
  }
}

// Each key's right tuples come in tens, and a left one takes the first. One slot a key makes every pair.
TEST(Adaptive, HoldsOnlyTheTupleThatAFirstMatchWouldTake) {
  Stream stream{{}, {-100, 0}, {.interval = {}, .match = Match::First}};
  for (std::uint64_t key = 0; key < 2000; ++key) {
    const auto start = static_cast<Time>(10 * key);
    for (Time at = 0; at < 10; ++at) stream.rows.push_back({start + at, Side::Right, key});
    stream.rows.push_back({start + 50, Side::Left, key});
  }
  EXPECT_GT(stream.run("adaptive", 8).results, 0.95 * 2000);
}

TEST(KeyHistory, ForgetsAKeyHoweverLongItRuns) {
  adaptive::KeyHistory history;
  history.resize(4096, 4096);
  for (int at = 0; at < 1000; ++at) history.add(mix(1), Side::Right, 0);
  for (int windows = 16; windows <= 4096; windows += 16) {
    history.add(mix(2), Side::Right, windows);
    history.age_records();
  }
  history.set_scales(4096, {});
  // Eight half-lives of 512 windows, against a mean life of 739.
  const adaptive::Spans rates = history.signals(mix(1), Side::Left).partners;
  EXPECT_NEAR(rates[3], 1000.0 / 256 / 739, 0.0005);
  EXPECT_LT(rates[1], 0.001);
}

TEST(KeyTally, KeepsTheSideThatIsWorthMoreThroughAFloodOfTheOther) {
  adaptive::KeyTally tally;
  tally.resize(16'384);
  tally.set_worth({{0.01F, 1}});
  for (std::uint64_t key = 0; key < 1000; ++key) {
    for (std::uint64_t times = 0; times <= key % 3; ++times) tally.add(mix(key + 1), Side::Right);
  }
  for (std::uint64_t key = 1000; key < 200'000; ++key) tally.add(mix(key + 1), Side::Left);
  int right = 0;
  for (std::uint64_t key = 0; key < 1000; ++key)
    right += tally.count(mix(key + 1), Side::Right) == key % 3 + 1 ? 1 : 0;
  // One replacement in 256 is blind, which reaches a tenth of the 8,192 ways.
  EXPECT_GT(right, 870);
}

TEST(PeriodFinder, FindsNoPeriodInChance) {
  adaptive::PeriodFinder finder;
  Random random(4);
  for (Time time = 0; time < 400'000; ++time)
    ASSERT_FALSE(finder.add(mix(random.below(200)), Side::Left, time));
}

}  // namespace
}  // namespace spillway
