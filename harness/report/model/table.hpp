#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/support/statistics.hpp>

namespace spillway {

// Aligned text. Cells are made printable, so they may hold users' text.
class Table {
 public:
  // The first `text_columns` align left, and the rest right.
  explicit Table(std::vector<std::string> heading, std::size_t text_columns = 1);

  void add(std::vector<std::string> row);
  [[nodiscard]] std::string text() const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::size_t text_columns_;
};

// 43.1%, or "-". Only a true 0 or 1 is shown as 0.0% or 100.0%.
std::string percent(std::optional<double> share);
// A share that the user gave, with all its digits.
std::string format_target(double target);
// Rounded down, or up, to as many decimals as `target` has, and one at least.
std::string percent_kept(double share, double target = 1);
std::string percent_lost(double share_kept, double target = 1);
// To four digits, or "-".
std::string format_figure(std::optional<double> figure);
// 850 ns, 12.3 us, 4.50 ms
std::string format_nanoseconds(double nanoseconds);
std::string format_nanoseconds(std::integral auto nanoseconds) {
  return format_nanoseconds(static_cast<double>(nanoseconds));
}

}  // namespace spillway
