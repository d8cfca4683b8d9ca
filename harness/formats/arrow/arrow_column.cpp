#include <algorithm>
#include <cmath>

#include <spillway/core/time.hpp>
#include <spillway/harness/formats/arrow/arrow_column.hpp>

namespace spillway {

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
  const ArrowValues values{type_, *levels_.back().array};
  const std::int64_t first = levels_.back().first_row;
  const std::int64_t end = first + static_cast<std::int64_t>(rows_);
  cells.texts.resize(rows_);
  const bool is_in_array = type_.kind == ArrowKind::String && type_.extent != ArrowExtent::View && rows_ > 0;
  storage.clear();
  std::vector<std::size_t> ends(is_in_array ? 0 : rows_);
  for (std::size_t row = 0; row < ends.size(); ++row) {
    values.append_text(first + static_cast<std::int64_t>(row), storage);
    ends[row] = storage.size();
  }
  const std::int64_t base = is_in_array ? values.start(first) : 0;
  cells.buffer = is_in_array ? std::string_view(values.buffer(2) + base,
                                                static_cast<std::size_t>(values.start(end) - base))
                             : storage;
  for (std::size_t row = 0, start = 0; row < rows_; ++row) {
    const auto stop =
        is_in_array
            ? static_cast<std::size_t>(values.start(first + static_cast<std::int64_t>(row) + 1) - base)
            : ends[row];
    cells.texts[row] = {cells.buffer.data() + start, stop - start};
    start = stop;
  }
  for_each_null([&](std::size_t row) { cells.texts[row] = {}; });
  return cells.buffer.find('\0') == std::string_view::npos;
}

// A float of four bytes goes by its text, so that 0.1 is what it would be in CSV.
void ArrowColumn::copy_numbers(std::vector<double>& numbers) const {
  const ArrowValues values{type_, *levels_.back().array};
  const bool is_double = type_.kind == ArrowKind::Float && type_.size == 8;
  const bool is_integer =
      type_.kind == ArrowKind::Signed || (type_.kind == ArrowKind::Unsigned && type_.size < 8);
  numbers.resize(is_double || is_integer ? rows_ : 0);
  if (numbers.empty()) return;
  for (std::int64_t row = levels_.back().first_row; double& number : numbers)
    number = is_double ? values.fixed<double>(row++) : static_cast<double>(values.integer(row++));
  for_each_null([&](std::size_t row) { numbers[row] = NAN; });
  if (std::ranges::any_of(numbers, [](double number) { return std::isinf(number); })) numbers.clear();
}

void ArrowColumn::copy_times(std::vector<std::int64_t>& times) const {
  const ArrowValues values{type_, *levels_.back().array};
  const std::int64_t unit = type_.kind == ArrowKind::Signed ? 1 : type_.unit;
  times.resize(rows_);
  for (std::int64_t row = levels_.back().first_row; std::int64_t & time : times) time = values.integer(row++);
  for_each_null([&](std::size_t row) { times[row] = 0; });
  const std::int64_t latest = kLatest / unit;
  bool all_fit = true;
  for (std::int64_t& time : times) {
    all_fit = all_fit && time >= -latest && time <= latest;
    time = all_fit ? time * unit : 0;
  }
  for_each_null([&](std::size_t row) { times[row] = kMissingTime; });
  if (!all_fit) times.clear();
}

}  // namespace spillway
