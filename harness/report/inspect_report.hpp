#pragma once

#include <string>

#include <spillway/harness/experiment/inspect.hpp>
#include <spillway/harness/report/report.hpp>

namespace spillway {

// A call of `compare join` that would run on what was inspected.
struct NextStep {
  std::string command;
  std::vector<std::string> guessed;  // the flags in it that the user did not give
};

Report inspect_report(const Inspection& inspection, const NextStep& next);

}  // namespace spillway
