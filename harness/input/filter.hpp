#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <spillway/harness/input/calendar.hpp>
#include <spillway/harness/input/numbers.hpp>

namespace spillway {

// One --where: origin=JFK, temp>30, time>=2013-06-01.
class Filter {
 public:
  // Throws UserError if the text is no condition. `zone` is for a date without an offset.
  Filter(std::string_view text, absl::TimeZone zone);

  [[nodiscard]] const std::string& column() const { return column_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool compares_numbers() const { return number_.has_value(); }
  [[nodiscard]] bool compares_dates() const { return date_.has_value(); }

  // A missing value is neither less nor greater than anything. Gives nothing if the cell has to be
  // ordered and is of the wrong kind.
  [[nodiscard]] std::optional<bool> passes(std::string_view cell, DecimalMark mark,
                                           const MissingValues& missing, const CalendarStyle& style) const;

 private:
  std::string text_;
  std::string column_;
  std::string value_;
  bool if_less_ = false;
  bool if_equal_ = false;
  bool if_greater_ = false;
  std::optional<double> number_;
  std::optional<Decimal> exact_;  // since doubles cannot tell large whole numbers apart
  std::optional<Time> date_;
};

}  // namespace spillway
