#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <span>
#include <utility>

#include <spillway/harness/formats/arrow/arrow_column.hpp>

namespace spillway {

namespace {

constexpr std::size_t kMaxDigits = 20;

// Up to eight digits are made side by side in one word, since a branch on their count is hard to predict.
char* write_integer(std::int64_t number, char* to) {
  if (number < 0 || number >= 100'000'000) return std::to_chars(to, to + kMaxDigits, number).ptr;
  const auto value = static_cast<std::uint64_t>(number);
  std::uint64_t word = value / 10'000 | value % 10'000 << 32U;
  const std::uint64_t hundreds = (word * 10'486 >> 20U) & 0x0000'007F'0000'007F;
  word = hundreds | (word - 100 * hundreds) << 16U;
  const std::uint64_t tens = (word * 103 >> 10U) & 0x000F'000F'000F'000F;
  word = tens | (word - 10 * tens) << 8U;
  const int zeros = std::countr_zero(word | std::uint64_t{1} << 56U) / 8;
  word = word >> (8 * zeros) | 0x3030'3030'3030'3030;
  std::memcpy(to, &word, sizeof word);
  return to + 8 - zeros;
}

template <class Offset>
void cut_at_offsets(const ArrowValues& values, std::int64_t row, std::span<std::string_view> texts) {
  const char* bytes = values.buffer(2);
  const char* offsets =
      values.buffer(1) + static_cast<std::size_t>(values.array.offset + row) * sizeof(Offset);
  for (std::string_view& text : texts) {
    std::array<Offset, 2> ends{};
    std::memcpy(ends.data(), std::exchange(offsets, offsets + sizeof(Offset)), sizeof ends);
    text = {bytes + ends[0], static_cast<std::size_t>(ends[1] - ends[0])};
  }
}

// Gives the bytes that the texts lie in: the array's own, or `storage`.
std::string_view find_texts(const ArrowValues& values, std::int64_t first, std::span<std::string_view> texts,
                            std::string& storage) {
  constexpr std::size_t kRoomForWideCopies = 64;
  std::int64_t row = first;
  if (values.type.kind == ArrowKind::Signed) {
    storage.resize(kMaxDigits * texts.size() + kRoomForWideCopies, ' ');
    char* end = storage.data();
    values.for_each_integer(first, texts.size(), [&](std::size_t at, std::int64_t number) {
      char* start = std::exchange(end, write_integer(number, end));
      texts[at] = {start, end};
    });
    return storage;
  }
  const bool is_in_array = values.type.kind == ArrowKind::String && texts.size() > kRoomForWideCopies;
  if (is_in_array && values.type.extent != ArrowExtent::View) {
    values.type.extent == ArrowExtent::Offsets ? cut_at_offsets<std::int32_t>(values, first, texts)
                                               : cut_at_offsets<std::int64_t>(values, first, texts);
    return {texts.front().begin(), texts.back().end()};
  }
  if (is_in_array) {
    // Views lie anywhere, so they are put end to end. A null's may be anything.
    std::size_t size = 0;
    for (std::string_view& text : texts) {
      text = values.is_null(row) ? std::string_view() : values.bytes(row);
      size += text.size();
      ++row;
    }
    storage.assign(size + kRoomForWideCopies, ' ');
    char* to = storage.data();
    for (std::string_view& text : texts) {
      text = {to, text.copy(to, text.size())};
      to += text.size();
    }
    return storage;
  }
  storage.clear();
  std::vector<std::size_t> ends(texts.size());
  for (std::size_t& end : ends) {
    values.append_text(row++, storage);
    end = storage.size();
  }
  storage.append(kRoomForWideCopies, ' ');
  for (std::size_t at = 0, start = 0; at < texts.size(); start = ends[at++])
    texts[at] = {storage.data() + start, ends[at] - start};
  return storage;
}

}  // namespace

ArrowColumn::ArrowColumn(const ArrowLeaf& leaf, const ArrowArray& batch)
    : type_(leaf.type), rows_(static_cast<std::size_t>(batch.length)), levels_{{&batch, 0}} {
  for (const std::size_t child : leaf.path) {
    const auto [parent, first_row] = levels_.back();
    levels_.push_back({parent->children[child], first_row + parent->offset});
  }
}

template <class Visit>
void ArrowColumn::for_each_null(Visit visit) const {
  const ArrowType around{ArrowKind::Struct};
  for (const auto& [array, first_row] : levels_) {
    const ArrowValues values{array == levels_.back().array ? type_ : around, *array};
    for (std::size_t row = 0; array->null_count != 0 && row < rows_; ++row) {
      if (values.is_null(first_row + static_cast<std::int64_t>(row))) visit(row);
    }
  }
}

bool ArrowColumn::copy_texts(CellColumn& cells, std::string& storage) const {
  const auto [array, first] = levels_.back();
  const ArrowValues values{type_, *array};
  cells.texts.resize(rows_);
  if (type_.kind == ArrowKind::Dictionary && std::cmp_less_equal(array->dictionary->length, rows_)) {
    // A null's index may be anything, and gets the empty text after the last.
    std::vector<std::string_view> entries(static_cast<std::size_t>(array->dictionary->length) + 1);
    cells.buffer = find_texts({type_.children[1], *array->dictionary}, 0,
                              std::span(entries).first(entries.size() - 1), storage);
    ArrowValues{type_.children[0], *array}.for_each_integer(
        first, rows_, [&](std::size_t row, std::int64_t index) {
          cells.texts[row] = entries[std::min(static_cast<std::size_t>(index), entries.size() - 1)];
        });
  } else {
    cells.buffer = find_texts(values, first, cells.texts, storage);
  }

  for_each_null([&](std::size_t row) { cells.texts[row] = {}; });
  return cells.buffer.find('\0') == std::string_view::npos;
}

void ArrowColumn::for_each_value(const std::function<void(const ArrowValues*, std::int64_t)>& visit) const {
  const ArrowValues values{type_, *levels_.back().array};
  std::vector<bool> is_null(rows_);
  for_each_null([&](std::size_t row) { is_null[row] = true; });
  for (std::int64_t row = levels_.back().first_row; const bool lacks_value : is_null)
    visit(lacks_value ? nullptr : &values, row++);
}

// A float of four bytes goes by its text, so that 0.1 is what it would be in CSV.
void ArrowColumn::copy_numbers(std::vector<double>& numbers) const {
  const ArrowValues values{type_, *levels_.back().array};
  const bool is_double = type_.kind == ArrowKind::Float && type_.size == 8;
  const bool is_integer =
      type_.kind == ArrowKind::Signed || (type_.kind == ArrowKind::Unsigned && type_.size < 8);
  numbers.resize(is_double || is_integer ? rows_ : 0);
  if (numbers.empty()) return;
  const std::int64_t first = levels_.back().first_row;
  if (is_integer)
    values.for_each_integer(first, rows_, [&](std::size_t row, std::int64_t number) {
      numbers[row] = static_cast<double>(number);
    });
  for (std::size_t row = 0; is_double && row < rows_; ++row)
    numbers[row] = values.fixed<double>(first + static_cast<std::int64_t>(row));
  for_each_null([&](std::size_t row) { numbers[row] = NAN; });
  if (std::ranges::any_of(numbers, [](double number) { return std::isinf(number); })) numbers.clear();
}

void ArrowColumn::copy_times(std::vector<std::int64_t>& times) const {
  const ArrowValues values{type_, *levels_.back().array};

  times.resize(rows_);
  values.for_each_integer(levels_.back().first_row, rows_,
                          [&](std::size_t row, std::int64_t time) { times[row] = time; });
  bool overflows = false;
  if (const std::int64_t unit = type_.unit; unit > 1) {
    for_each_null([&](std::size_t row) { times[row] = 0; });
    for (std::int64_t& time : times) overflows |= __builtin_mul_overflow(time, unit, &time);
  }
  for_each_null([&](std::size_t row) { times[row] = kMissingTime; });
  if (overflows) times.clear();
}

}  // namespace spillway
