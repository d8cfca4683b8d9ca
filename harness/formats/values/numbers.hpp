// Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, -.31, 2e9.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/harness/table/decimal.hpp>

namespace spillway {

enum class DecimalMark : std::uint8_t {
  Point,
  Comma,
  // Not settled: each number must show its own mark, but 1.234 is taken to have a point...
  ProbablyPoint,
  // ...or not even that, as in a file that is separated by semicolons.
  Unknown,
};

// Of eight bytes from 0 to 9, the first in the lowest; negative if any is larger.
inline std::int64_t value_of_digits(std::uint64_t word) {
  constexpr std::uint64_t kEach = 0x0101'0101'0101'0101;
  const bool is_bad = ((word | (word + 0x76 * kEach)) & 0x80 * kEach) != 0;
  word = (word * 10 + (word >> 8U)) & 0x00FF'00FF'00FF'00FF;
  word = (word * 100 + (word >> 16U)) & 0x0000'FFFF'0000'FFFF;
  return is_bad ? -1 : std::int64_t{static_cast<std::uint32_t>(word * 10'000 + (word >> 32U))};
}

// The value of nothing but digits, as nearly every numeric time is; otherwise negative.
inline std::int64_t parse_digits(std::string_view text) {
  std::uint64_t value = 0;
  bool is_bad = text.empty() || text.size() > 19;
  // Four to eight digits at a time, in one word with zeros in front.
  for (std::size_t count = 0; text.size() >= 4 && !is_bad; text.remove_prefix(count)) {
    static constexpr std::array<std::uint64_t, 5> kScales{10'000, 100'000, 1'000'000, 10'000'000,
                                                          100'000'000};
    count = text.size() < 8 ? text.size() : 8;
    std::array<std::uint32_t, 2> ends{};
    std::memcpy(ends.data(), text.data(), 4);
    std::memcpy(&ends[1], text.data() + count - 4, 4);
    const std::int64_t part = value_of_digits((std::uint64_t{ends[0] ^ 0x3030'3030U} << (64 - 8 * count)) |
                                              std::uint64_t{ends[1] ^ 0x3030'3030U} << 32U);
    is_bad = part < 0;
    value = value * kScales[count - 4] + static_cast<std::uint64_t>(part);
  }
  for (const char c : text) {
    const auto digit = static_cast<unsigned char>(c - '0');
    is_bad |= digit > 9;
    value = value * 10 + digit;
  }
  return is_bad ? -1 : static_cast<std::int64_t>(value);
}

// The same for a column, most of whose texts lie in `buffer`. False if any value is negative.
bool parse_digits(std::span<const std::string_view> texts, std::string_view buffer,
                  std::span<std::int64_t> values);

// Both give nothing for what is not a finite number under this mark, or is out of their range.
std::optional<double> parse_number(std::string_view text, DecimalMark mark = DecimalMark::Point);
std::optional<Decimal> parse_decimal(std::string_view text, DecimalMark mark = DecimalMark::Point);

// The mark that this text alone proves, if any: 1,5 does, while 1,500 and 15 do not.
std::optional<DecimalMark> mark_shown_by(std::string_view text);
// Whether it is a number under either mark, with different values.
bool is_ambiguous_number(std::string_view text);
// What follows the number in "20.5 °C" or "5%". Empty if the text is not of that form.
std::string_view unit_of(std::string_view text);
// The text without this unit, or as it is if it has another or none.
std::string_view without_unit(std::string_view text, std::string_view unit);
// Why `parse_number` refused the text, and what to do.
std::string number_fault(std::string_view text, DecimalMark mark);

// The user's own markers for a missing value.
class MissingValues {
 public:
  explicit MissingValues(std::span<const std::string> markers = {});

  [[nodiscard]] bool empty() const { return texts_.empty(); }
  [[nodiscard]] bool has_text(std::string_view text) const;
  [[nodiscard]] bool has_number(double number) const;

 private:
  std::vector<std::string> texts_;
  std::vector<double> numbers_;
};

// Empty, NA, NaN, null and their like, in any case.
bool is_usual_missing(std::string_view text);

// pandas and Kafka have markers of their own.
inline bool is_missing_time(std::string_view text) {
  return is_usual_missing(text) || text == "NaT" || text == "NO_TIMESTAMP" || text == "CreateTime:-1";
}

// NaN for a missing value, and nothing for text that is neither that nor a number.
std::optional<double> parse_cell(std::string_view text, DecimalMark mark, const MissingValues& missing);

}  // namespace spillway
