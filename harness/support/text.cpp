#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/core.h>
#include <utf8proc.h>
#include <xxhash.h>

#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

struct CodePoint {
  char32_t value;
  std::size_t bytes;  // 0 if the text does not start with valid UTF-8
};

CodePoint first_code_point(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::int32_t value = 0;
  const auto size = utf8proc_iterate(bytes, std::ssize(text), &value);
  return size > 0 ? CodePoint{static_cast<char32_t>(value), static_cast<std::size_t>(size)}
                  : CodePoint{bytes[0], 0};
}

bool is_control(char32_t c) {
  const bool reorders_text = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || reorders_text;
}

std::u32string folded_letters(std::string_view text) {
  std::u32string folded;
  while (!text.empty()) {
    const auto [c, bytes] = first_code_point(text);
    std::array<std::int32_t, 16> letters{};
    const bool is_space = c == 0xA0 || c == '\t' || c == 0xFEFF;
    const auto count = utf8proc_decompose_char(
        is_space ? ' ' : static_cast<std::int32_t>(c), letters.data(), letters.size(),
        static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_DECOMPOSE), nullptr);
    folded.append(letters.begin(), letters.begin() + count);
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  folded.erase(folded.find_last_not_of(U' ') + 1);
  return folded.erase(0, folded.find_first_not_of(U' '));
}

std::size_t edit_distance(const std::u32string& a, const std::u32string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0U);
  for (const char32_t from : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t changed = diagonal + (from == b[at - 1] ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({changed, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

constexpr std::size_t kLongestQuote = 60;

}  // namespace

bool equal_folded(std::string_view a, std::string_view b) {
  return a.size() == b.size() && absl::EqualsIgnoreCase({a.data(), a.size()}, {b.data(), b.size()});
}

bool same_name(std::string_view a, std::string_view b) {
  constexpr std::size_t kLongestName = 4096;
  return std::max(a.size(), b.size()) > kLongestName ? a == b : folded_letters(a) == folded_letters(b);
}

std::string folded_name(std::string_view text) {
  std::string name;
  for (const char32_t letter : folded_letters(text)) {
    std::array<std::uint8_t, 4> bytes{};
    name.append(bytes.begin(),
                bytes.begin() + utf8proc_encode_char(static_cast<std::int32_t>(letter), bytes.data()));
  }
  return name;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::string joined(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [value, bytes] = first_code_point(text);
    if (bytes > 0 && !is_control(value)) {
      shown += text.substr(0, bytes);
    } else if (value < 0x100) {
      shown += fmt::format("\\x{:02x}", std::uint32_t{value});
    } else {
      shown += fmt::format("\\u{:04x}", std::uint32_t{value});
    }
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  if (text.size() <= kLongestQuote) return "'" + printable(text) + "'";
  std::size_t cut = kLongestQuote;
  while (cut > kLongestQuote - 3 && (static_cast<unsigned char>(text[cut]) & 0xC0U) == 0x80) --cut;
  return "'" + printable(text.substr(0, cut)) + "...'";
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(static_cast<unsigned char>(c)) ||
           std::string_view("_-+=.,:/%@").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  const bool needs_escapes = printable(text) != text;
  std::string word;
  for (const char c : text) {
    if (c == '\'') {
      word += needs_escapes ? R"(\')" : R"('\'')";
    } else {
      word.append(c == '\\' && needs_escapes ? 2 : 1, c);
    }
  }
  return (needs_escapes ? "$'" : "'") + printable(word) + "'";
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const auto [value, bytes] = first_code_point(text);
    width += static_cast<std::size_t>(utf8proc_charwidth(static_cast<std::int32_t>(value)));
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return width;
}

std::string suggest(std::string_view wrong, std::span<const std::string> known, std::string_view what) {
  constexpr std::size_t kMaxListed = 40;
  if (known.empty()) return fmt::format("there are no {}", what);
  const std::u32string target = folded_letters(wrong.substr(0, kLongestQuote));
  const auto distance = [&](std::string_view name) {
    const std::u32string folded = folded_letters(name.substr(0, kLongestQuote));
    const bool contains = folded.find(target) != std::u32string::npos;
    return contains ? 1 : 2 * edit_distance(target, folded);
  };
  std::vector<std::string> listed;
  for (const std::string& name : known.first(std::min(known.size(), kMaxListed))) {
    listed.push_back(printable(name.substr(0, kLongestQuote)));
  }
  if (known.size() > kMaxListed) listed.push_back(fmt::format("and {} more", known.size() - kMaxListed));
  return fmt::format("the nearest is {}. The {} are: {}",
                     in_quotes(*std::ranges::min_element(known, {}, distance)), what, joined(listed, ", "));
}

std::string group_thousands(std::string number) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  for (std::size_t at = std::min(number.find_first_not_of("0123456789", first), number.size());
       at > first + 3;)
    number.insert(at -= 3, 1, ',');
  return number;
}

std::string with_commas(std::uint64_t count) { return group_thousands(std::to_string(count)); }

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

double round_up_bytes(double bytes) {
  double step = 1;
  while (bytes > 1000 * step) step *= 10;
  return std::ceil(bytes / step) * step;
}

std::string format_bytes(double bytes) {
  constexpr std::array kUnits{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  bytes = round_up_bytes(bytes);
  for (; bytes >= 1000 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

std::string hex_digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace spillway
