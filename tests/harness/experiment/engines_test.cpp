// The engines' models against plain copies of their rules, which scan lists, and against every interval.
#include <map>
#include <set>

#include <gmock/gmock.h>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/experiment/engines/engine_model.hpp>
#include <spillway/harness/experiment/engines/engine_rules.hpp>
#include <spillway/harness/report/render/engine_syntax.hpp>

namespace spillway::testing {
namespace {

using Arrivals = std::vector<ArrivedRow>;

struct PlainRun {
  std::uint64_t results = 0;
  std::size_t peak = 0;
};

bool are_partners(const ArrivedRow& a, const ArrivedRow& b, Interval interval) {
  const Time delay = a.side == Side::Left ? b.time - a.time : a.time - b.time;
  return a.key == b.key && a.side != b.side && delay >= interval.lower && delay <= interval.upper;
}

// After TimeIntervalJoin: `delay` is the watermark's.
class PlainFlink {
 public:
  PlainFlink(const Arrivals& rows, Interval interval, Time delay) : interval_(interval) {
    for (const ArrivedRow& row : rows) {
      take(row);
      run.peak = std::max(run.peak, stored_.size());
      watermark_ = row.latest - delay;
      for (const auto& [group, due] : std::map(timers_)) {
        if (due <= watermark_) fire(group);
      }
    }
  }

  PlainRun run;

 private:
  using Group = std::pair<std::uint32_t, Side>;

  [[nodiscard]] Time size_of(Side side) const {
    return side == Side::Left ? interval_.upper : -interval_.lower;
  }

  void clean(Group group) {
    const Time expired = expired_[group.second] = watermark_ - size_of(group.second) - 1;
    std::erase_if(stored_, [&](const ArrivedRow& row) {
      return Group{row.key, row.side} == group && row.time <= expired;
    });
  }

  void fire(Group group) {
    timers_.erase(group);
    clean(group);
    for (const ArrivedRow& row : stored_) {
      if (Group{row.key, row.side} != group) continue;
      const Time due = row.time + size_of(row.side) + 1;
      timers_[group] = timers_.contains(group) ? std::min(timers_[group], due) : due;
    }
  }

  void take(const ArrivedRow& row) {
    const Time bound = row.time + size_of(row.side);
    if (expired_[other(row.side)] < bound) {
      for (const ArrivedRow& held : stored_) run.results += are_partners(held, row, interval_) ? 1U : 0U;
      clean({row.key, other(row.side)});
    }
    if (watermark_ >= bound) return;
    stored_.push_back(row);
    timers_.emplace(Group{row.key, row.side}, bound + 1);
  }

  Interval interval_;
  Arrivals stored_;
  std::map<Group, Time> timers_;
  Time watermark_ = -1'000'000'000;
  PerSide<Time> expired_{{watermark_, watermark_}};
};

// After KStreamKStreamJoin and the segmented RocksDB store. Times must be above the retention.
PlainRun plain_kafka_streams(const Arrivals& rows, Interval interval, Time grace) {
  const Time retention = interval.upper - interval.lower + grace;
  const Time segment = std::max<Time>(retention / 2, 60'000);
  PlainRun run;
  PerSide<Time> observed;
  Arrivals stored;
  for (const ArrivedRow& row : rows) {
    for (const ArrivedRow& held : stored) {
      if (are_partners(held, row, interval) && held.time >= observed[held.side] - retention + 1)
        ++run.results;
    }
    observed[row.side] = std::max(observed[row.side], row.time);
    stored.push_back(row);
    std::erase_if(stored, [&](const ArrivedRow& held) {
      return held.time / segment < (observed[held.side] - retention) / segment;
    });
    run.peak = std::max(run.peak, stored.size());
  }
  return run;
}

PlainRun plain_run(Engine engine, const Arrivals& rows, Interval interval, Time lateness) {
  return engine == Engine::Flink ? PlainFlink(rows, interval, lateness + 1).run
                                 : plain_kafka_streams(rows, interval, lateness + 1);
}

Time draw(Random& random, Time below) {
  return static_cast<Time>(random.below(static_cast<std::uint64_t>(below)));
}

Arrivals random_arrivals(Random& random, Time disorder, Time grain) {
  Arrivals rows(80);
  const std::uint64_t keys = 1 + random.below(8);
  Time now = 1000;
  Time latest = 0;
  for (ArrivedRow& row : rows) {
    now += draw(random, 3);
    const Time time = (now - draw(random, disorder + 1)) * grain;
    latest = std::max(latest, time);
    row = {time, latest, 0, static_cast<std::uint32_t>(random.below(keys)), kSides.at(random.below(2)),
           false};
  }
  return rows;
}

TEST(Engines, FollowPlainCopiesOfTheirRules) {
  Random random(1);
  std::size_t with_losses = 0;
  for (int trial = 0; trial < 400; ++trial) {
    // Steps of 20 s reach past Kafka Streams' shortest segment.
    const Time grain = trial % 2 == 0 ? 1 : 20'000;
    const Arrivals arrivals = random_arrivals(random, draw(random, 20), grain);
    const Time lower = (draw(random, 24) - 16) * grain;
    const Interval interval{lower, lower + draw(random, 20) * grain};
    const Time lateness = draw(random, 8) * grain;
    const EngineRows rows(arrivals, false, kNoClock);
    for (const Engine engine : kEngines) {
      const EngineRun run =
          (engine == Engine::Flink ? run_flink : run_kafka_streams)(rows, interval, lateness);
      const PlainRun plain = plain_run(engine, arrivals, interval, lateness);
      ASSERT_EQ(results_in(run.results), plain.results) << trial;
      ASSERT_EQ(run.peak.rows, plain.peak) << trial;
      with_losses += plain.results < results_in(rows.results(interval, kFarthest)) ? 1U : 0U;
    }
  }
  EXPECT_GT(with_losses, 200U);
}

// In whole seconds.
Trace trace_of(const Arrivals& milliseconds, Time lateness) {
  Trace trace{.lateness = static_cast<Age>(lateness)};
  for (ArrivedRow row : milliseconds) {
    row.time /= 1000;
    row.latest /= 1000;
    trace.arrivals.push_back(row);
  }
  return trace;
}

// Of every interval of whole seconds that makes enough: Flink's least peak, or Kafka Streams' least width.
std::optional<Time> least_cost(Engine engine, const Arrivals& rows, Interval widest, Time lateness,
                               double needed) {
  std::set<Time> costs;
  for (Time lower = widest.lower; lower <= widest.upper; ++lower) {
    for (Time upper = lower; upper <= widest.upper; ++upper) {
      const PlainRun run = plain_run(engine, rows, {lower * 1000, upper * 1000}, lateness * 1000);
      if (static_cast<double>(run.results) >= needed)
        costs.insert(engine == Engine::Flink ? static_cast<Time>(run.peak) : upper - lower);
    }
  }
  return costs.empty() ? std::nullopt : std::optional(*costs.begin());
}

void expect_sound(const EngineSetting& setting, const Arrivals& rows, Interval widest, Time lateness,
                  std::uint64_t all, bool is_in_order) {
  // The grace covers the wait before the interval too.
  if (setting.engine == Engine::KafkaStreams) lateness += std::max({Time{0}, widest.lower, -widest.upper});
  const double needed = results_for(setting.target, static_cast<double>(all));
  const std::optional<Time> least = least_cost(setting.engine, rows, widest, lateness, needed);
  if (setting.obstacle) {
    EXPECT_FALSE(least);
    return;
  }
  const auto [lower, upper] = setting.interval;
  const PlainRun run = plain_run(setting.engine, rows, {lower * 1000, upper * 1000}, lateness * 1000);
  EXPECT_TRUE(widest.lower <= lower && upper <= widest.upper);
  EXPECT_GE(static_cast<double>(run.results), needed);
  EXPECT_EQ(setting.outcome.recall, share(run.results, all));
  EXPECT_EQ(setting.outcome.peak_rows, run.peak);
  // Out of order, Flink may meet rows that outstay their time, which the search does not count on.
  if (setting.engine == Engine::KafkaStreams || is_in_order) {
    EXPECT_EQ(setting.engine == Engine::Flink ? static_cast<Time>(run.peak) : upper - lower, least);
  }
}

TEST(Engines, NoIntervalBeatsTheAdvice) {
  Random random(2);
  std::size_t unreachable = 0;
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    const Time disorder = trial % 2 == 0 ? 0 : 12;
    const Arrivals rows = random_arrivals(random, disorder, 1000);
    const Time lower = draw(random, 12) - 9;
    const Interval widest{lower, lower + 8};
    const Time lateness = draw(random, 5);
    const Trace trace = trace_of(rows, lateness);
    const std::uint64_t all =
        PlainFlink(rows, {widest.lower * 1000, widest.upper * 1000}, 500'000).run.results;
    const EngineModel model({{&trace}, widest, kEarliest, all});
    for (const EngineSetting& setting : model.advise(std::array{0.5, 0.95}, [] { return true; })) {
      expect_sound(setting, rows, widest, lateness, all, disorder == 0);
      unreachable += setting.obstacle ? 1U : 0U;
    }
  }
  EXPECT_GT(unreachable, 0U);
  EXPECT_LT(unreachable, 60U);
}

TEST(Engines, TwoInputsWaitForTheSlowerUntilItEnds) {
  Arrivals rows;
  for (Time time = 0; time < 100; ++time) {
    if (time == 0 || time == 30) rows.push_back({time * 1000, time * 1000, 0, 0, Side::Left, false});
    rows.push_back({time * 1000, time * 1000, 0, 1, Side::Right, false});
  }
  // Both left rows, and the right ones from 0 to 29; or with one watermark, those of two seconds and a left
  // one.
  EXPECT_EQ(run_flink({rows, true, kNoClock}, {0, 0}, 0).peak.rows, 32U);
  EXPECT_EQ(run_flink({rows, false, kNoClock}, {0, 0}, 0).peak.rows, 3U);
}

TEST(Engines, TakeTheirIntervalsInTheirOwnSyntax) {
  const std::array names{JoinColumns{{"placed"}, {"a`b", "n\n"}}, JoinColumns{{"Date", "Time"}, {"c", "d"}}};
  EXPECT_EQ(flink_predicate({-600'000, 1'450'000}, names),
            "l.`a``b` = r.`c` AND l.`n\\x0a` = r.`d` AND r.`Date_Time` BETWEEN l.`placed` - INTERVAL '10' "
            "MINUTE AND "
            "l.`placed` + INTERVAL '0 00:24:10' DAY TO SECOND");
  const auto delay = [](Time length) { return flink_watermark(length, {}, Side::Left).substr(33); };
  EXPECT_EQ(delay(1), "INTERVAL '0.001' SECOND");
  EXPECT_EQ(delay(8'640'001'001), "INTERVAL '100 00:00:01.001' DAY(3) TO SECOND");
  EXPECT_EQ(delay(86'400'000'000), "(INTERVAL '1' DAY * 1000 + INTERVAL '0' SECOND)");
  EXPECT_EQ(kafka_join_windows({-60'000, 60'000}, 1),
            "JoinWindows.ofTimeDifferenceAndGrace(Duration.ofMinutes(1), Duration.ofMillis(1))");
  EXPECT_EQ(kafka_join_windows({-5000, -2000}, 3'000'000'001),
            "JoinWindows.ofTimeDifferenceAndGrace(Duration.ofSeconds(5), "
            "Duration.ofMillis(3000000001L)).after(Duration.ofSeconds(-2))");
}

}  // namespace
}  // namespace spillway::testing
