#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Whether that many bytes from the text's start are all in `buffer`.
inline bool has_room_in(std::string_view buffer, std::string_view text, std::size_t bytes) {
  const auto place =
      reinterpret_cast<std::uintptr_t>(text.data()) - reinterpret_cast<std::uintptr_t>(buffer.data());
  return place < (buffer.size() > bytes ? buffer.size() - bytes : 0);
}

// The same as ==, but with no call for the short texts that keys mostly are.
inline bool same_text(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  if (size != b.size() || size == 0 || size > 6) return a == b;
  // These six places cover every length from 1 to 6.
  const auto differs = [&](std::size_t at) { return a[at] ^ b[at]; };
  return (differs(0) | differs(size / 6) | differs(size / 3) | differs(size / 2) | differs(2 * size / 3) |
          differs(size - 1)) == 0;
}

// Equal but for the case of ASCII letters.
bool equal_folded(std::string_view a, std::string_view b);
// Equal but for case and surrounding spaces. Case is folded by Unicode's rules.
bool same_name(std::string_view a, std::string_view b);
// What all the spellings of a name have in common.
std::string folded_name(std::string_view text);

// The trimmed parts between separators; none for empty text.
std::vector<std::string> split(std::string_view text, char separator);
std::string joined(std::span<const std::string> parts, std::string_view separator);

// Escapes control characters and broken UTF-8, so that a terminal shows them rather than obeys them.
std::string printable(std::string_view text);
// Users' text for a message: printable, in quotes, and cut short if long.
std::string in_quotes(std::string_view text);
// The text as one word of a shell command.
std::string shell_word(std::string_view text);
// The columns that UTF-8 text takes in a terminal.
std::size_t display_width(std::string_view text);

// "did you mean 'x'? The <what> are: a, b, c", to follow a name that was not found.
std::string suggest(std::string_view wrong, std::span<const std::string> known, std::string_view what);

// -1234.5678 becomes -1,234.5678
std::string group_thousands(std::string number);
// 1,234,567
std::string with_commas(std::uint64_t count);
// "1 row", "2 rows"
std::string count_of(std::uint64_t count, std::string_view noun);
// To three digits.
double round_up_bytes(double bytes);
// 1.5 MB. It rounds up, so that a size which is typed back in is never too small.
std::string format_bytes(double bytes);
// XXH3-128, in hexadecimal.
std::string hex_digest(std::string_view bytes);

// The `name` of each item, as `joined` and `suggest` take them.
template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

}  // namespace spillway
