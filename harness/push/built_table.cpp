#include <algorithm>
#include <cstring>

#include <spillway/harness/push/built_table.hpp>

namespace spillway {

BuiltColumn::BuiltColumn(std::string name, BuiltType type) : name_(std::move(name)), type_(std::move(type)) {
  bytes_.reserve(1);  // not every reader takes a null buffer
  offsets_.push_back(0);
}

void BuiltColumn::append(Cell cell) {
  if (cell) {
    bytes_.append(cell->data(), cell->size());
  } else {
    set_null(size_);
    std::memset(bytes_.extend(type_.width), 0, type_.width);
  }
  if (type_.width == 0) offsets_.push_back(static_cast<std::int64_t>(bytes_.size()));
  ++size_;
  room_.see(bytes_.bytes() + offsets_.bytes(), size_);
}

void BuiltColumn::append_row_numbers(std::span<const std::int64_t> rows) {
  bytes_.append(reinterpret_cast<const char*>(rows.data()), rows.size_bytes());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (rows[at] < 0) set_null(size_ + at);
  }
  size_ += rows.size();
  room_.see(bytes_.bytes(), size_);
}

Cell BuiltColumn::operator[](std::size_t row) const {
  if (row < is_null_.size() && is_null_[row]) return std::nullopt;
  if (type_.width > 0) return std::string_view(&bytes_[row * type_.width], type_.width);
  return std::string_view(bytes_.begin() + offsets_[row], bytes_.begin() + offsets_[row + 1]);
}

void BuiltColumn::set_null(std::size_t row) {
  is_null_.resize(row);
  is_null_.push_back(true);
}

}  // namespace spillway
