#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include <absl/strings/ascii.h>
#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <spillway/harness/formats/values/numbers.hpp>
#include <spillway/harness/support/message.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const auto count = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

// digits × 10^exponent
struct Digits {
  bool is_negative = false;
  std::string digits;
  std::int64_t exponent = 0;
};

// The groups after the first. The last has three digits; those before may have two, as in India.
bool take_thousands(std::string_view& text, bool has_decimal_comma, std::string& digits) {
  // The wide ones are the no-break space, its narrow form, and the apostrophe.
  const std::array<std::string_view, 6> separators{
      has_decimal_comma ? "." : ",", " ", "'", "\u00A0", "\u202F", "\u2019"};
  const auto* separator = std::ranges::find_if(separators, [&](auto mark) { return text.starts_with(mark); });
  if (separator == separators.end()) return true;
  if (digits.empty() || digits.size() > 3 || digits.front() == '0') return false;
  std::size_t last_group = 0;
  while (take(text, *separator)) {
    const std::string_view group = take_digits(text);
    last_group = group.size();
    if (last_group != 3 && (last_group != 2 || *separator != ",")) return false;
    digits += group;
  }
  return last_group == 3;
}

std::optional<Digits> digits_with(std::string_view text, bool has_decimal_comma) {
  Digits number;
  text = trimmed(text);
  number.is_negative = take(text, "-") || take(text, "\u2212");
  if (!number.is_negative) take(text, "+");
  number.digits = take_digits(text);
  if (!take_thousands(text, has_decimal_comma, number.digits)) return std::nullopt;
  if (take(text, has_decimal_comma ? "," : ".")) {
    const std::string_view fraction = take_digits(text);
    number.digits += fraction;
    number.exponent = -static_cast<std::int64_t>(fraction.size());
  }
  if (take(text, "e") || take(text, "E")) {
    const bool is_down = take(text, "-");
    if (!is_down) take(text, "+");
    const std::string_view digits = take_digits(text);
    std::int16_t exponent = 0;
    if (std::from_chars(digits.begin(), digits.end(), exponent).ec != std::errc{}) return std::nullopt;
    number.exponent += is_down ? -exponent : exponent;
  }
  if (number.digits.empty() || !text.empty()) return std::nullopt;
  return number;
}

std::optional<Digits> digits_of(std::string_view text, DecimalMark mark) {
  if (mark == DecimalMark::Point || mark == DecimalMark::Comma)
    return digits_with(text, mark == DecimalMark::Comma);
  std::optional<Digits> with_point = digits_with(text, false);
  std::optional<Digits> with_comma = digits_with(text, true);
  if (!with_point || !with_comma) return with_point ? with_point : with_comma;
  const bool is_settled = with_point->exponent == with_comma->exponent ||
                          (mark == DecimalMark::ProbablyPoint && text.find(',') == std::string_view::npos);
  return is_settled ? with_point : std::nullopt;
}

std::optional<double> plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<Decimal> to_decimal(const Digits& number) {
  constexpr Int128 kTooLarge = (Int128{1} << 64U) * kBillion;
  const auto size = static_cast<std::int64_t>(number.digits.size());
  const std::int64_t kept = size + number.exponent + 9;
  const auto digit = [&](std::int64_t at) {
    return at >= 0 && at < size ? number.digits[static_cast<std::size_t>(at)] - '0' : 0;
  };
  Int128 billionths = 0;
  for (std::int64_t at = 0; at < kept && billionths < kTooLarge; ++at)
    billionths = billionths * 10 + digit(at);
  if (digit(kept) >= 5) ++billionths;
  if (number.is_negative) billionths = -billionths;

  const Int128 fraction = (billionths % kBillion + kBillion) % kBillion;
  const Int128 whole = (billionths - fraction) / kBillion;
  if (whole < INT64_MIN || whole > INT64_MAX) return std::nullopt;
  return Decimal{static_cast<std::int64_t>(whole), static_cast<std::int32_t>(fraction)};
}

// Digits, a point and up to nine more.
std::optional<Decimal> plain_decimal(std::string_view text) {
  const std::size_t point = text.find('.');
  if (point == std::string_view::npos || text.size() - point > 10) return std::nullopt;
  const std::int64_t whole = parse_digits(text.substr(0, point));
  std::int64_t fraction = parse_digits(text.substr(point + 1));
  if (whole < 0 || fraction < 0) return std::nullopt;
  for (std::size_t digits = text.size() - point; digits < 10; ++digits) fraction *= 10;
  return Decimal{whole, static_cast<std::int32_t>(fraction)};
}

bool point_is_decimal(DecimalMark mark) {
  return mark == DecimalMark::Point || mark == DecimalMark::ProbablyPoint;
}

}  // namespace

bool parse_digits(std::span<const std::string_view> texts, std::string_view buffer,
                  std::span<std::int64_t> values) {
  std::int64_t signs = 0;
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const std::string_view text = texts[row];
    if (text.size() - 1 >= 8 || !has_room_in(buffer, text, 8)) {
      signs |= values[row] = parse_digits(text);
      continue;
    }
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    signs |= values[row] = value_of_digits((word ^ 0x3030'3030'3030'3030) << (64 - 8 * text.size()));
  }
  return signs >= 0;
}

std::optional<double> parse_number(std::string_view text, DecimalMark mark) {
  if (point_is_decimal(mark) || text.find('.') == std::string_view::npos) {
    if (const auto value = plain_number(text)) return value;
  }
  const std::optional<Digits> number = digits_of(text, mark);
  if (!number) return std::nullopt;
  return plain_number(
      fmt::format("{}{}e{}", number->is_negative ? "-" : "", number->digits, number->exponent));
}

std::optional<Decimal> parse_decimal(std::string_view text, DecimalMark mark) {
  if (const std::int64_t whole = parse_digits(text); whole >= 0) return Decimal{whole};
  if (const auto value = point_is_decimal(mark) ? plain_decimal(text) : std::nullopt) return value;
  const std::optional<Digits> number = digits_of(text, mark);
  return number ? to_decimal(*number) : std::nullopt;
}

std::optional<DecimalMark> mark_shown_by(std::string_view text) {
  if (text.find_first_of(".,") == std::string_view::npos) return std::nullopt;
  const bool with_point = digits_with(text, false).has_value();
  if (with_point == digits_with(text, true).has_value()) return std::nullopt;
  return with_point ? DecimalMark::Point : DecimalMark::Comma;
}

bool is_ambiguous_number(std::string_view text) {
  return text.find_first_of(".,") != std::string_view::npos && digits_with(text, false) &&
         digits_with(text, true);
}

std::string_view unit_of(std::string_view text) {
  constexpr std::size_t kLongestUnit = 16;
  // A unit may end in a power, as m/s2 does, but holds no longer number.
  for (std::size_t at = text.size(); at > 0 && at + kLongestUnit >= text.size(); --at) {
    if (!is_digit(text[at - 1])) continue;
    std::string_view unit = trimmed(text.substr(at));
    if (!take(unit, "\u00A0")) take(unit, "\u202F");
    const auto starts_unit = [](unsigned char c) {
      return c >= 0xC2 || c == '%' || c == '$' || absl::ascii_isalpha(c);
    };
    if (unit.empty() || !starts_unit(static_cast<unsigned char>(unit[0])) ||
        std::ranges::count_if(unit, is_digit) > 1)
      continue;
    if (digits_with(text, false) || digits_with(text, true) || text.starts_with("0x")) break;
    if (digits_with(text.substr(0, at), false) || digits_with(text.substr(0, at), true)) return unit;
  }
  return {};
}

std::string_view without_unit(std::string_view text, std::string_view unit) {
  if (unit.empty() || !trimmed(text).ends_with(unit)) return text;
  std::string_view number = trimmed(text.substr(0, text.rfind(unit)));
  for (const std::string_view space : {"\u00A0", "\u202F"}) {
    if (number.ends_with(space)) number.remove_suffix(space.size());
  }
  return !number.empty() && is_digit(number.back()) ? number : text;
}

std::string number_fault(std::string_view text, DecimalMark mark) {
  if (mark != DecimalMark::Point && mark != DecimalMark::Comma && is_ambiguous_number(text)) {
    return in_quotes(text) +
           message(" may have decimals or thousands; say which with `decimal` point or `decimal` comma");
  }
  if (const auto shown = mark_shown_by(text); shown && shown != mark && parse_number(text, *shown)) {
    return message("{} has a decimal {}, unlike the column's other numbers; fix it, or set `decimal`",
                   in_quotes(text), shown == DecimalMark::Point ? "point" : "comma");
  }
  if (const std::string_view unit = unit_of(text); !unit.empty())
    return message(
        "{} ends in {}, unlike the column's other values; give them all one unit, or name a marker with "
        "`missing`",
        in_quotes(text), in_quotes(unit));
  return in_quotes(text) +
         message(" is not a finite number; if it marks a missing value, name it with `missing`");
}

MissingValues::MissingValues(std::span<const std::string> markers) : texts_(markers.begin(), markers.end()) {
  for (const std::string& marker : markers) {
    if (const auto number = parse_number(marker, DecimalMark::ProbablyPoint)) numbers_.push_back(*number);
  }
}

bool MissingValues::has_text(std::string_view text) const {
  return std::ranges::find(texts_, text) != texts_.end();
}

bool MissingValues::has_number(double number) const {
  return std::ranges::find(numbers_, number) != numbers_.end();
}

bool is_usual_missing(std::string_view text) {
  constexpr std::array<std::string_view, 8> kUsual{"", "na", "nan", "null", "n/a", "#n/a", "none", "\\n"};
  text = trimmed(text);
  return std::ranges::any_of(kUsual, [&](std::string_view marker) { return equal_folded(text, marker); });
}

std::optional<double> parse_cell(std::string_view text, DecimalMark mark, const MissingValues& missing) {
  constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
  if (text.empty()) return kMissing;
  if (const auto number = parse_number(text, mark)) return missing.has_number(*number) ? kMissing : *number;
  if (is_usual_missing(text) || missing.has_text(text)) return kMissing;
  return std::nullopt;
}

}  // namespace spillway
