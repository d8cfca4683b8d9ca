// What Flink and Kafka Streams would make of a join, and the interval to give each for a recall.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <spillway/harness/experiment/engines/engine_rows.hpp>

namespace spillway {

enum class Engine : std::uint8_t { Flink, KafkaStreams };
inline constexpr std::array kEngines{Engine::Flink, Engine::KafkaStreams};

// Why no interval will do.
enum class NoSetting : std::uint8_t { LateRows, Outer, FirstMatch, NoTimes, TooFine, TooFar, Streams };

// Recalls are of the join of every row.
struct EngineOutcome {
  double recall = 0;
  double worst_tenth = 0;
  std::size_t peak_rows = 0;
  std::size_t peak_bytes = 0;  // of the rows alone
};

struct EngineSetting {
  Engine engine = Engine::Flink;
  double target = 0;
  std::optional<NoSetting> obstacle{};
  Interval interval{};  // in the trace's ticks
  Interval milliseconds{};
  Time delay_ms = 0;                    // of the watermark, or the grace
  bool spends_grace = false;            // it bears less disorder than the lateness
  EngineOutcome outcome{};              // under NoSetting::LateRows, that of the widest interval
  std::optional<double> second_half{};  // the recall there of an interval that was chosen on the first half
};

// How the trace was taken.
struct EngineView {
  std::int64_t tick_ns = 1;
  bool has_two_inputs = false;
  bool is_cut_to_milliseconds = false;
  bool starts_before_1970 = false;
};

struct EngineJoin {
  std::vector<const Trace*> traces{};  // the whole, or samples of its keys
  Interval interval{};
  Time counted_from = kEarliest;
  std::uint64_t results = 0;  // of every row, over all of those
  std::size_t row_bytes = 0;  // or 0 for the rows' own sizes
};

class EngineModel {
 public:
  // Requires a result.
  explicit EngineModel(const EngineJoin& join);

  [[nodiscard]] const EngineView& view() const { return view_; }
  // If there is one, nothing below may be called.
  [[nodiscard]] std::optional<NoSetting> obstacle() const { return obstacle_; }

  // With the join's own interval. The lateness is in ticks.
  [[nodiscard]] EngineOutcome unnarrowed(Engine engine, Age lateness) const;
  // By target, then by engine.
  [[nodiscard]] std::vector<EngineSetting> advise(std::span<const double> targets,
                                                  const std::function<bool()>& has_time) const;

 private:
  struct Sample {
    std::vector<EnginePair> pairs;
    std::uint64_t stride;
    std::size_t tenths;
  };
  struct Tried {
    Interval interval;
    EngineRun run;
    bool is_enough;
  };

  [[nodiscard]] Time in_milliseconds(Int128 ticks, TimeAxis::Round round) const;
  [[nodiscard]] Time lateness_for(Engine engine, Time lateness) const;
  [[nodiscard]] std::vector<ArrivedRow> merged_arrivals(const EngineJoin& join);
  [[nodiscard]] EngineOutcome outcome_of(const EngineRun& run) const;
  [[nodiscard]] Tried narrow(Engine engine, double target, const Sample& sample,
                             const std::function<bool()>& has_time) const;

  EngineView view_;
  std::optional<NoSetting> obstacle_;
  double scale_;
  Interval widest_;
  Time lateness_;
  EngineRows rows_;
  ByTenth all_{};
  std::uint64_t results_;
};

}  // namespace spillway
