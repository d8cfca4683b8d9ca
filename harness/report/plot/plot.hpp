// The page's charts as a vector figure. Node.js runs the scripts that describe them, and gnuplot draws.
#pragma once

#include <string>

#include <spillway/harness/report/summary/summary.hpp>

namespace spillway {

struct PlotSpec {
  std::string out;
  std::string chart{};  // words of the page's ids, in place of the summary's measure
  double inches = 0;
  std::uint64_t columns = 0;  // 0 for as many as fit
};

SettingGroup plot_settings();
PlotSpec read_plot_spec(const Options& settings);

// Writes the figure, and beside it its data and its script. It marks the summary's runs.
void write_plot(const ResultSummary& summary, const PlotSpec& spec, Context& context);

}  // namespace spillway
