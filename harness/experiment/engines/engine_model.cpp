#include <algorithm>

#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/harness/experiment/engines/engine_model.hpp>
#include <spillway/harness/experiment/engines/engine_rules.hpp>
#include <spillway/harness/trace/file_clock.hpp>

namespace spillway {
namespace {

constexpr std::int64_t kMillisecond = 1'000'000;

EngineView view_of(const EngineJoin& join) {
  EngineView view{.has_two_inputs = join.traces.front()->names.size() == 2};
  for (const Trace* trace : join.traces) {
    if (!trace->axis.is_whole || (trace->events.empty() && trace->arrivals.empty())) continue;
    view.tick_ns =
        unit_by_size(trace->events.empty() ? trace->arrivals.front().time : trace->events.front().time);
  }
  return view;
}

// How long a row must wait for its first partner.
Time gap_of(Interval interval) { return std::max({Time{0}, interval.lower, -interval.upper}); }

EngineRun run_engine(Engine engine, const EngineRows& rows, Interval interval, Time lateness) {
  return (engine == Engine::Flink ? run_flink : run_kafka_streams)(rows, interval, lateness);
}

}  // namespace

EngineModel::EngineModel(const EngineJoin& join)
    : view_(view_of(join)),
      scale_(1 / join.traces.front()->sample.share / static_cast<double>(join.traces.size())),
      widest_{in_milliseconds(join.interval.lower, TimeAxis::Round::Up),
              in_milliseconds(join.interval.upper, TimeAxis::Round::Down)},
      lateness_(in_milliseconds(join.traces.front()->lateness, TimeAxis::Round::Up)),
      rows_(merged_arrivals(join), view_.has_two_inputs,
            join.counted_from == kEarliest ? kNoClock
                                           : in_milliseconds(join.counted_from, TimeAxis::Round::Down)),
      results_(join.results) {
  // Cutting times moves a delay by under a millisecond, which only a far wider interval can bear.
  constexpr Time kNarrowestIfCut = 100;
  if (widest_.upper - widest_.lower < (view_.is_cut_to_milliseconds ? kNarrowestIfCut : 0))
    obstacle_ = obstacle_.value_or(NoSetting::TooFine);
  if (obstacle_) return;
  all_ = rows_.results(widest_, 2 * kFarthest);
  results_ = std::max(results_, results_in(all_));
}

Time EngineModel::in_milliseconds(Int128 ticks, TimeAxis::Round round) const {
  return static_cast<Time>(
      std::clamp<Int128>(divide(ticks * view_.tick_ns, kMillisecond, round), -kFarthest, kFarthest));
}

// Kafka Streams keeps rows for the interval's width, so its grace must cover the wait before the interval
// too.
Time EngineModel::lateness_for(Engine engine, Time lateness) const {
  return lateness + (engine == Engine::KafkaStreams ? gap_of(widest_) : 0);
}

// Of several files, an engine takes the next row from the one that is furthest behind.
std::vector<ArrivedRow> EngineModel::merged_arrivals(const EngineJoin& join) {
  std::vector<ArrivedRow> rows;
  std::uint32_t keys_before = 0;
  for (const Trace* trace : join.traces) {
    const std::size_t first = rows.size();
    rows.insert(rows.end(), trace->arrivals.begin(), trace->arrivals.end());
    const RoleSlot size = trace->roles.size_slot();
    for (std::size_t at = 0; trace->arrivals.empty() && at < trace->events.size(); ++at) {
      const auto& [time, key, side] = trace->events[at];
      rows.push_back(
          {time, time, size ? whole_bytes(trace->columns[*size].numbers[at]) : 0, key, side, false});
    }
    for (ArrivedRow& row : std::span(rows).subspan(first)) row.key += keys_before;
    keys_before += static_cast<std::uint32_t>(trace->keys.size());
  }
  sort_arrivals(rows, &ArrivedRow::latest);
  for (ArrivedRow& row : rows) {
    const Int128 nanoseconds = Int128{row.time} * view_.tick_ns;
    row.time = in_milliseconds(row.time, TimeAxis::Round::Down);
    row.latest = in_milliseconds(row.latest, TimeAxis::Round::Down);
    if (join.row_bytes > 0) row.size = join.row_bytes;
    if (nanoseconds != Int128{row.time} * kMillisecond) view_.is_cut_to_milliseconds = true;
    if (row.time < 0) view_.starts_before_1970 = true;
    if (std::abs(row.time) == kFarthest) obstacle_ = NoSetting::TooFar;
  }
  return rows;
}

EngineOutcome EngineModel::outcome_of(const EngineRun& run) const {
  return {share(results_in(run.results), results_).value_or(0), worst_tenth(run.results, all_),
          rounded(static_cast<double>(run.peak.rows) * scale_),
          rounded(static_cast<double>(run.peak.bytes) * scale_)};
}

EngineOutcome EngineModel::unnarrowed(Engine engine, Age lateness) const {
  return outcome_of(run_engine(engine, rows_, widest_,
                               lateness_for(engine, in_milliseconds(lateness, TimeAxis::Round::Up))));
}

// Where the pairs are a sample, an interval may fall short. The search then asks for more, and at last for
// all.
EngineModel::Tried EngineModel::narrow(Engine engine, double target, const Sample& sample,
                                       const std::function<bool()>& has_time) const {
  const std::uint64_t all = sample.tenths == kTenths ? results_ : results_in(all_, sample.tenths);
  const auto needed = static_cast<std::uint64_t>(results_for(target, static_cast<double>(all)));
  IntervalSearch search{rows_,
                        rows_.rows_in(sample.tenths),
                        sample.pairs,
                        std::max<std::size_t>(needed / sample.stride, 1),
                        widest_,
                        lateness_for(engine, lateness_),
                        in_milliseconds(1, TimeAxis::Round::Up),
                        has_time};
  for (std::uint64_t caution = 2;; caution *= 2) {
    const std::optional<Interval> found =
        (engine == Engine::Flink ? search_flink : search_kafka_streams)(search);
    const EngineRun run = run_engine(engine, rows_, found.value_or(widest_), search.lateness);
    const std::uint64_t made = results_in(run.results, sample.tenths);
    if (made >= needed || !found) return {found.value_or(widest_), run, made >= needed};
    search.needed += caution * ((needed - made) / sample.stride + 1);
  }
}

std::vector<EngineSetting> EngineModel::advise(std::span<const double> targets,
                                               const std::function<bool()>& has_time) const {
  constexpr std::uint64_t kMaxPairs = 1'000'000;
  const std::uint64_t stride = results_in(all_) / kMaxPairs + 1;
  const Sample whole{rows_.pairs(widest_, stride), stride, kTenths};
  Sample half{whole.pairs, stride, kFirstHalf};
  std::erase_if(half.pairs, [&](const EnginePair& pair) { return pair.second >= rows_.rows_in(kFirstHalf); });

  std::vector<EngineSetting> settings(targets.size() * kEngines.size());
  for_each_in_parallel(settings.size(), [&](std::size_t at) {
    const Engine engine = kEngines[at % kEngines.size()];
    const double target = targets[at / kEngines.size()];
    const auto& [interval, run, is_enough] = narrow(engine, target, whole, has_time);
    const auto in_ticks = [&](Time milliseconds) {
      return static_cast<Time>(Int128{milliseconds} * kMillisecond / view_.tick_ns);
    };
    settings[at] = {engine,
                    target,
                    std::nullopt,
                    {in_ticks(interval.lower), in_ticks(interval.upper)},
                    interval,
                    engine_delay(lateness_for(engine, lateness_)),
                    engine == Engine::KafkaStreams && gap_of(interval) > gap_of(widest_),
                    outcome_of(run)};
    const bool would_be_enough =
        static_cast<double>(results_in(all_)) >= results_for(target, static_cast<double>(results_));
    if (!is_enough) settings[at].obstacle = would_be_enough ? NoSetting::LateRows : NoSetting::TooFine;
    if (is_enough && !half.pairs.empty())
      settings[at].second_half = second_half(narrow(engine, target, half, has_time).run.results, all_);
  });
  return settings;
}

}  // namespace spillway
