#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

// What kinds of value a column holds.
struct ColumnProfile {
  std::string name;
  std::uint64_t whole_numbers = 0;
  std::uint64_t fractions = 0;
  std::uint64_t dates = 0;
  std::uint64_t texts = 0;
  std::vector<std::string> first_values{};  // distinct ones, and three at most

  [[nodiscard]] bool wants_examples() const { return first_values.size() < 3; }
  void add_example(std::string_view value) {
    if (wants_examples() && std::ranges::find(first_values, value) == first_values.end())
      first_values.emplace_back(value);
  }

  void merge(const ColumnProfile& later) {
    whole_numbers += later.whole_numbers;
    fractions += later.fractions;
    dates += later.dates;
    texts += later.texts;
    for (const std::string& value : later.first_values) add_example(value);
  }

  [[nodiscard]] std::uint64_t present() const { return whole_numbers + fractions + dates + texts; }
  [[nodiscard]] std::string example() const { return first_values.empty() ? "" : first_values.front(); }
  [[nodiscard]] std::string_view type() const {
    if (present() == 0) return "empty";
    if (dates == present()) return "time";
    if (texts + dates > 0) return "text";
    return fractions > 0 ? "number" : "integer";
  }
};

}  // namespace spillway
