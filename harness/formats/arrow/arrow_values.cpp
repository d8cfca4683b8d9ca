#include <algorithm>
#include <array>
#include <cmath>

#include <absl/time/civil_time.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <spillway/core/support/wide.hpp>
#include <spillway/harness/formats/arrow/arrow_values.hpp>
#include <spillway/harness/formats/text_writer.hpp>
#include <spillway/harness/table/decimal.hpp>

namespace spillway {
namespace {

// A whole one is written as an integer is, so that the two are one key.
void append_number(auto number, std::string& text) {
  const bool is_whole = std::abs(number) < 0x1p63 && std::trunc(number) == number;
  text += is_whole ? std::to_string(static_cast<std::int64_t>(number)) : fmt::format("{}", number);
}

void append_half(std::uint16_t bits, std::string& text) {
  const int exponent = (bits >> 10U) & 31;
  const int fraction = bits & 1023;
  const float size = exponent == 31
                         ? (fraction == 0 ? INFINITY : NAN)
                         : std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024),
                                      std::max(exponent, 1) - 25);
  if (!std::isnan(size)) append_number(bits >= 0x8000 ? -size : size, text);
}

// Two's complement of any width, with the lowest byte first.
void append_decimal(std::string_view bytes, int scale, std::string& text) {
  const bool is_negative = (bytes.back() & 0x80) != 0;
  std::vector<std::uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  for (bool carries = true; std::uint32_t & word : words) {
    if (is_negative) word = ~word + (carries ? 1 : 0);
    carries = carries && word == 0;
  }
  std::string digits;  // the last first
  while (std::ranges::any_of(words, std::identity()) || std::ssize(digits) <= std::max(scale, 0)) {
    std::uint64_t rest = 0;
    for (std::size_t at = words.size(); at-- > 0;) {
      rest = rest << 32U | words[at];
      words[at] = static_cast<std::uint32_t>(rest / 10);
      rest %= 10;
    }
    digits += static_cast<char>('0' + rest);
  }
  if (scale > 0) digits.insert(static_cast<std::size_t>(scale), 1, '.');
  if (is_negative) text += '-';
  text.append(digits.rbegin(), digits.rend()).append(static_cast<std::size_t>(std::max(-scale, 0)), '0');
}

// With a prefix, as PostgreSQL writes them, so that they never pass for a number.
void append_hex(std::string_view bytes, bool is_uuid, std::string& text) {
  if (!is_uuid) text += "\\x";
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (is_uuid && at >= 4 && at <= 10 && at % 2 == 0) text += '-';
    const auto byte = static_cast<unsigned char>(bytes[at]);
    for (const unsigned digit : {byte / 16U, byte % 16U}) text += "0123456789abcdef"[digit];
  }
}

void append_time(const ArrowType& type, std::int64_t count, std::string& text) {
  Int128 time = Int128{count} * type.unit;
  if (type.kind == ArrowKind::Duration && time < 0) {
    text += '-';
    time = -time;
  }
  const auto fraction = static_cast<std::int64_t>((time % kBillion + kBillion) % kBillion);
  const auto seconds = static_cast<std::int64_t>((time - fraction) / kBillion);
  const absl::CivilSecond civil = absl::CivilSecond(1970) + seconds;
  if (type.kind == ArrowKind::Date || type.kind == ArrowKind::Timestamp)
    text += fmt::format("{:04}-{:02}-{:02}", civil.year(), civil.month(), civil.day());
  if (type.kind == ArrowKind::Date) return;
  if (type.kind == ArrowKind::Timestamp) text += ' ';
  text += type.kind == ArrowKind::Duration
              ? std::to_string(seconds)
              : fmt::format("{:02}:{:02}:{:02}", civil.hour(), civil.minute(), civil.second());
  if (fraction != 0) {
    text += fmt::format(".{:09}", fraction);
    text.erase(text.find_last_not_of('0') + 1);
  }
  if (type.has_zone) text += 'Z';
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type.
void append_json(const ArrowValues& values, std::int64_t row, std::string& json) {
  using enum ArrowKind;
  std::string text;
  values.append_text(row, text);
  const ArrowKind kind = values.type.kind;
  const bool is_bare = kind == List || kind == Struct || (kind >= Boolean && kind <= Decimal);
  json += values.is_null(row) || (is_bare && text.empty()) ? "null" : is_bare ? text : json_string(text);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type.
void append_nested(const ArrowValues& values, std::int64_t row, std::string& text) {
  const auto& [type, array] = values;
  const bool is_list = type.kind == ArrowKind::List;
  const std::int64_t first = is_list ? values.start(row) : 0;
  text += is_list ? '[' : '{';
  for (std::int64_t item = first; item < (is_list ? values.start(row + 1) : array.n_children); ++item) {
    const std::size_t child = is_list ? 0 : static_cast<std::size_t>(item);
    if (item > first) text += ',';
    if (!is_list) (text += json_string(type.children[child].name)) += ':';
    append_json({type.children[child], *array.children[child]}, is_list ? item : array.offset + row, text);
  }
  text += is_list ? ']' : '}';
}

}  // namespace

std::string_view ArrowValues::bytes(std::int64_t row) const {
  if (type.extent != ArrowExtent::View) {
    const std::int64_t first = start(row);
    return {buffer(type.extent == ArrowExtent::Fixed ? 1 : 2) + first,
            static_cast<std::size_t>(start(row + 1) - first)};
  }
  // A size, and then either the text or its prefix, buffer and offset.
  const auto view = fixed<std::array<std::uint32_t, 4>>(row);
  return {view[0] <= 12 ? buffer(1) + (array.offset + row) * 16 + 4 : buffer(2 + view[2]) + view[3], view[0]};
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type.
void ArrowValues::append_text(std::int64_t row, std::string& text) const {
  if (is_null(row)) return;
  switch (type.kind) {
    case ArrowKind::Boolean:
      text += bit(1, row) ? "true" : "false";
      return;
    case ArrowKind::Signed:
    case ArrowKind::Unsigned: {
      const std::int64_t number = integer(row);
      const fmt::format_int digits = type.kind == ArrowKind::Signed
                                         ? fmt::format_int(number)
                                         : fmt::format_int(static_cast<std::uint64_t>(number));
      text.append(digits.data(), digits.size());
      return;
    }
    case ArrowKind::Float:
      if (type.size == 2) append_half(fixed<std::uint16_t>(row), text);
      if (type.size == 4 && !std::isnan(fixed<float>(row))) append_number(fixed<float>(row), text);
      if (type.size == 8 && !std::isnan(fixed<double>(row))) append_number(fixed<double>(row), text);
      return;
    case ArrowKind::Decimal:
      return append_decimal(bytes(row), type.scale, text);
    case ArrowKind::String:
      text += bytes(row);
      return;
    case ArrowKind::Binary:
    case ArrowKind::Uuid: {
      // Old writers store text as bytes.
      const std::string_view raw = bytes(row);
      const bool is_text = type.kind == ArrowKind::Binary && raw.find('\0') == std::string_view::npos &&
                           simdjson::validate_utf8(raw.data(), raw.size());
      if (!is_text) return append_hex(raw, type.kind == ArrowKind::Uuid, text);
      text += raw;
      return;
    }
    case ArrowKind::List:
    case ArrowKind::Struct:
      return append_nested(*this, row, text);
    case ArrowKind::Dictionary:
      return ArrowValues{type.children[1], *array.dictionary}.append_text(
          ArrowValues{type.children[0], array}.integer(row), text);
    default:
      return append_time(type, integer(row), text);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type.
bool has_text(const ArrowType& type) {
  return type.kind != ArrowKind::Unknown && std::ranges::all_of(type.children, has_text);
}

}  // namespace spillway
