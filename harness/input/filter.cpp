#include <cmath>
#include <compare>

#include <spillway/harness/input/filter.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

Filter::Filter(std::string_view text, absl::TimeZone zone) : text_(text) {
  const std::size_t start = std::min(text.find_first_of("<>=!"), text.size());
  const std::size_t end = std::min(text.find_first_not_of("<>=!", start), text.size());
  const std::string_view sign = text.substr(start, end - start);
  const bool differs = sign == "!=" || sign == "<>";
  if_less_ = differs || sign == "<" || sign == "<=";
  if_greater_ = differs || sign == ">" || sign == ">=";
  if_equal_ = sign == "=" || sign == "==" || sign == "<=" || sign == ">=";
  column_ = trimmed(text.substr(0, start));
  value_ = trimmed(text.substr(end));
  if (column_.empty() || !(if_less_ || if_equal_ || if_greater_)) {
    refuse("--where: {} is not a condition; write COLUMN, one of = != < <= > >=, and a value, all in quotes",
           in_quotes(text));
  }

  const bool orders = if_less_ != if_greater_;
  const bool is_quoted =
      value_.size() >= 2 && (value_[0] == '"' || value_[0] == '\'') && value_.back() == value_[0];
  if (is_quoted) value_ = value_.substr(1, value_.size() - 2);
  const bool is_code =
      is_quoted || (value_.size() > 1 && value_[0] == '0' && is_digit(value_[1]));  // 007 is not 7
  if (orders || !is_code) {
    number_ = parse_number(value_, DecimalMark::ProbablyPoint);
    exact_ = parse_decimal(value_, DecimalMark::ProbablyPoint);
  }
  // An identifier past 64 bits would equal its neighbours as a double.
  if (!orders && !exact_ && std::ranges::all_of(value_, is_digit)) number_.reset();
  if (!orders || number_) return;
  const CalendarTime date = parse_calendar(value_, {.zone = zone});
  if (date.fault != CalendarFault::None) {
    refuse("--where {}: {} compares numbers or dates, and {} is neither; use = or != for text",
           in_quotes(text), sign, in_quotes(value_));
  }
  date_ = date.time;
}

std::optional<bool> Filter::passes(std::string_view cell, DecimalMark mark, const MissingValues& missing,
                                   const CalendarStyle& style) const {
  const auto verdict = [&](std::partial_ordering order) {
    return (if_less_ && std::is_lt(order)) || (if_equal_ && std::is_eq(order)) ||
           (if_greater_ && std::is_gt(order));
  };
  if (date_) {
    if (is_usual_missing(cell)) return false;
    const CalendarTime date = parse_calendar(cell, style);
    return date.fault == CalendarFault::None ? std::optional(verdict(date.time <=> *date_)) : std::nullopt;
  }
  const bool orders = if_less_ != if_greater_;
  if (number_) {
    const std::optional<double> number = parse_cell(cell, mark, missing);
    if (!number && (orders || is_ambiguous_number(cell))) return std::nullopt;
    if (number && (orders || !std::isnan(*number))) {
      const std::optional<Decimal> exact = *number == *number_ ? parse_decimal(cell, mark) : std::nullopt;
      return exact && exact_ ? verdict(exact->in_billionths() <=> exact_->in_billionths())
                             : verdict(*number <=> *number_);
    }
  }
  return (cell == value_) == if_equal_;
}

}  // namespace spillway
