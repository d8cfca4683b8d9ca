// A table that is made here and leaves through the Arrow C stream interface.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/harness/formats/arrow/c_interface.hpp>
#include <spillway/harness/push/room_watch.hpp>
#include <spillway/harness/support/growing_array.hpp>

namespace spillway {

// A value's bytes, or nothing for a null.
using Cell = std::optional<std::string_view>;

struct BuiltType {
  std::string format;     // Arrow's
  std::size_t width = 0;  // in bytes, or 0 for text. A boolean takes one until it leaves

  bool operator==(const BuiltType&) const = default;
  static BuiltType integers() { return {"l", 8}; }
  static BuiltType numbers() { return {"g", 8}; }
  static BuiltType booleans() { return {"b", 1}; }
  static BuiltType texts() { return {"U"}; }
};

// Appending throws UserError rather than take the last of the memory.
class BuiltColumn {
 public:
  BuiltColumn(std::string name, BuiltType type);

  void append(Cell cell);
  template <class Value>
  void append_value(const Value& value) {
    append(std::string_view(reinterpret_cast<const char*>(&value), sizeof value));
  }
  // To a column of integers. A negative one is a null.
  void append_row_numbers(std::span<const std::int64_t> rows);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const BuiltType& type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Cell operator[](std::size_t row) const;
  [[nodiscard]] std::span<const char> bytes() const { return bytes_; }
  [[nodiscard]] std::span<const std::int64_t> offsets() const { return offsets_; }
  // Up to the last null.
  [[nodiscard]] const std::vector<bool>& nulls() const { return is_null_; }

 private:
  void set_null(std::size_t row);

  std::string name_;
  BuiltType type_;
  std::size_t size_ = 0;
  GrowingArray<char> bytes_;
  GrowingArray<std::int64_t> offsets_;  // of text
  std::vector<bool> is_null_;
  RoomWatch room_;
};

// Its columns have one length.
using BuiltTable = std::vector<BuiltColumn>;

// One batch, which shares the table's bytes and keeps it alive.
void export_table(std::shared_ptr<const BuiltTable> table, ArrowArrayStream& stream);

}  // namespace spillway
