#pragma once

#include <optional>
#include <string>
#include <vector>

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

// part / whole, or nothing where the whole is zero.
std::optional<double> share(double part, double whole);
// 43.1%, or "-". Only a true 0 or 1 is shown as 0.0% or 100.0%.
std::string percent(std::optional<double> share);
// 850 ns, 12.3 us, 4.50 ms
std::string spell_nanoseconds(double nanoseconds);

}  // namespace spillway
