#include <array>
#include <cmath>
#include <cstring>

#include <spillway/harness/formats/cells/column_profiler.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

void profile_cell(ColumnProfile& column, std::string_view cell, const ColumnStyle& style,
                  const MissingValues& missing) {
  std::optional<double> number = parse_styled(cell, style, missing);
  if (!number && !style.unit.empty()) number = parse_cell(cell, style.mark, missing);
  if (number) {
    if (std::isnan(*number)) return;
    ++(*number == std::floor(*number) ? column.whole_numbers : column.fractions);
  } else if (is_ambiguous_number(cell)) {
    ++column.fractions;
  } else {
    const bool is_date =
        column.texts == 0 && (parse_calendar(cell, {}).fault != CalendarFault::NotATime ||
                              (!style.calendar.format.empty() &&
                               parse_calendar(cell, style.calendar).fault != CalendarFault::NotATime));
    ++(is_date ? column.dates : column.texts);
  }
  column.add_example(cell);
}

// A short cell and its size in one word; for any other, zero.
std::uint64_t word_of_cell(std::string_view cell, std::string_view buffer) {
  std::uint64_t word = 0;
  if (cell.size() - 1 >= sizeof word - 1 || !has_room_in(buffer, cell, sizeof word)) return 0;
  std::memcpy(&word, cell.data(), sizeof word);
  return word << (64 - 8 * cell.size()) | cell.size();
}

bool are_all_digits(std::span<const std::string_view> cells, std::string_view buffer) {
  constexpr std::uint64_t kEach = 0x0101'0101'0101'0101;
  for (const std::string_view cell : cells) {
    std::uint64_t word = 0;
    if (cell.size() - 1 < sizeof word && has_room_in(buffer, cell, sizeof word)) [[likely]] {
      std::memcpy(&word, cell.data(), sizeof word);
      word = (word ^ '0' * kEach) << (64 - 8 * cell.size());
      if (((word | (word + 0x76 * kEach)) & 0x80 * kEach) != 0) return false;
    } else if (parse_digits(cell) < 0) {
      return false;
    }
  }
  return true;
}

}  // namespace

ColumnProfile profile_cells(std::span<const std::string_view> cells, std::string_view buffer,
                            const ColumnStyle& style, const MissingValues& missing) {
  ColumnProfile column;
  if (missing.empty() && are_all_digits(cells, buffer)) {
    column.whole_numbers = cells.size();
    for (auto cell = cells.begin(); cell != cells.end() && column.wants_examples(); ++cell)
      column.add_example(*cell);
    return column;
  }
  // Texts mostly repeat, and one that is known need not be tried as a number and a date again.
  std::array<std::uint64_t, 256> known_texts{};
  for (const std::string_view cell : cells) {
    const std::uint64_t word = word_of_cell(cell, buffer);
    std::uint64_t& known = known_texts[word * 0x9E37'79B9'7F4A'7C15 >> 56U];
    if (word != 0 && word == known) {
      ++column.texts;
      continue;
    }
    const std::uint64_t texts_before = column.texts;
    profile_cell(column, cell, style, missing);
    if (column.texts > texts_before) known = word;
  }
  return column;
}

}  // namespace spillway
