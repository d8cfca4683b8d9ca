#pragma once

#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/report/diff/result_figures.hpp>
#include <spillway/harness/report/model/report.hpp>
#include <spillway/harness/support/context.hpp>

namespace spillway {

// What became of one figure, or of a whole run, from the old result to the new.
struct Change {
  enum class Kind {
    Same,
    Better,
    Worse,
    NotSignificant,
    TooFewRepetitions,
    NotTested,
    Added,
    Vanished,
    Failed,
    Pending
  };

  RunIdentity run;
  Kind kind = Kind::Same;
  std::string measure{};  // empty where the change is of the whole run
  std::optional<double> before{};
  std::optional<double> after{};
  std::optional<double> relative{};  // absent for a change from zero
  std::optional<double> p_value{};
  std::optional<double> adjusted{};  // the part of a change in speed that the machine cannot explain
  std::string error{};
  bool fails = false;
};

struct ResultDiff {
  std::optional<double> fail_on;  // the share by which a figure may get worse; without it nothing fails
  std::size_t matched_runs = 0;
  std::vector<Change> changes{};

  // Why the new result does not pass, or "" if it does.
  [[nodiscard]] std::string failure() const;
};

// Warns of what makes the two less comparable. Throws UserError where they cannot be compared at all.
ResultDiff diff_results(const ResultFile& before, const ResultFile& after, std::optional<double> fail_on,
                        Context& context);

// The table leaves out the figures that stayed the same; JSON and CSV have them all.
Report diff_report(const ResultDiff& diff);

}  // namespace spillway
