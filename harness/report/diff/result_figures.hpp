#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/experiment/measures.hpp>
#include <spillway/harness/pipeline/estimate.hpp>
#include <spillway/harness/report/diff/speed_change.hpp>
#include <spillway/harness/report/model/report.hpp>
#include <spillway/harness/support/statistics.hpp>

namespace spillway {

// What tells a run from the others in its file, and finds it again in another file.
struct RunIdentity {
  std::string key;
  std::string label;  // for people
  std::shared_ptr<const Json> fields;
};

enum class Evidence {
  Repeatable,   // the same input and seed give the same value
  Repetitions,  // timed several times
  OneTiming,    // timed once, so that a change proves nothing
};

// Repetitions that a speed needs to be judged by the reference loop.
inline constexpr std::size_t kFewestReferenced = 4;

struct MeasuredFigure {
  std::string measure;
  Better better = Better::More;
  Evidence evidence = Evidence::Repeatable;
  std::vector<double> values;  // never empty
  // Of repetitions, where the result has them.
  std::vector<double> references{};
  std::optional<double> core_to_core_ns{};
  bool loads_the_queue = false;
  bool waits_for_source = false;
  std::optional<SpeedRatio> ratio{};  // then that is the figure, and the values are only the run's own speeds

  [[nodiscard]] double value() const { return ratio ? ratio->whole.value : median(values); }
};

// A run, a bound, a replay or a size found for a target recall.
struct RunFigures {
  RunIdentity identity;
  std::vector<MeasuredFigure> figures;
};

// Something that should be alike in two results for them to be comparable.
struct Circumstance {
  std::string topic;  // "machines", "builds", "inputs" or "settings"
  std::string name;
  std::string value;
};

// The result of one command: a whole file, or one point of a sweep.
struct ResultPart {
  enum class Status { Done, Failed, Pending };

  RunIdentity identity;
  Status status = Status::Done;
  std::string error{};
  bool is_partial = false;
  bool sheds_by_wall_clock = false;
  std::vector<Circumstance> circumstances{};
  std::vector<RunFigures> runs{};
};

// The figures that can be compared between files. One of the wrong type counts as absent.
std::vector<ResultPart> result_figures(const ResultFile& file);

}  // namespace spillway
