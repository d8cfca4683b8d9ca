// The answer that a comparison opens with.
#pragma once

#include <string>
#include <vector>

#include <spillway/harness/report/render/reports.hpp>

namespace spillway {

struct Opening {
  std::vector<std::string> sentences{};  // messages
  std::string policy{};                  // empty if there is none to deploy
  double level = 0;                      // its memory, or its load
  std::string command{};                 // which the last sentence introduces
};

// The caller adds the command, and its sentence.
Opening join_opening(const Comparison& comparison);
Opening aggregate_opening(const AggregateJob& job, const AggregateComparison& comparison);

// Puts it before the text, and in the field "advice".
Report with_opening(Report report, const Opening& opening, SettingStyle style);

}  // namespace spillway
