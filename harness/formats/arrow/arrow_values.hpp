#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <spillway/harness/formats/arrow/arrow_type.hpp>

namespace spillway {

// An array with its type. Rows count from the array's own offset.
struct ArrowValues {
  const ArrowType& type;
  const ArrowArray& array;

  [[nodiscard]] bool is_null(std::int64_t row) const {
    return type.kind == ArrowKind::Null ||
           (array.null_count != 0 && array.buffers[0] != nullptr && !bit(0, row));
  }

  template <class Value>
  [[nodiscard]] Value fixed(std::int64_t row) const {
    Value value{};
    std::memcpy(&value, buffer(1) + static_cast<std::size_t>(array.offset + row) * sizeof value,
                sizeof value);
    return value;
  }

  // Calls `visit(index, value)` for some rows of any kind that is stored as an integer. An unsigned one past
  // 63 bits comes out negative.
  template <class Visit>
  void for_each_integer(std::int64_t first, std::size_t count, Visit visit) const {
    const auto visit_as = [&]<class Value>(Value value) {
      const char* bytes = buffer(1) + static_cast<std::size_t>(array.offset + first) * sizeof value;
      for (std::size_t at = 0; at < count; ++at) {
        std::memcpy(&value, bytes + at * sizeof value, sizeof value);
        visit(at, std::int64_t{value});
      }
    };
    const bool is_unsigned = type.kind == ArrowKind::Unsigned;
    if (type.size == 8) return visit_as(std::int64_t{});
    if (type.size == 4) return is_unsigned ? visit_as(std::uint32_t{}) : visit_as(std::int32_t{});
    if (type.size == 2) return is_unsigned ? visit_as(std::uint16_t{}) : visit_as(std::int16_t{});
    is_unsigned ? visit_as(std::uint8_t{}) : visit_as(std::int8_t{});
  }

  [[nodiscard]] std::int64_t integer(std::int64_t row) const {
    std::int64_t number = 0;
    for_each_integer(row, 1, [&](std::size_t /*at*/, std::int64_t value) { number = value; });
    return number;
  }

  // Where a text's bytes, or a list's items, start. They end where the next row's do.
  [[nodiscard]] std::int64_t start(std::int64_t row) const {
    if (type.extent == ArrowExtent::Offsets) return fixed<std::int32_t>(row);
    return type.extent == ArrowExtent::LargeOffsets
               ? fixed<std::int64_t>(row)
               : (array.offset + row) * static_cast<std::int64_t>(type.size);
  }

  [[nodiscard]] std::string_view bytes(std::int64_t row) const;

  // As it would stand in CSV, and nothing for a null. A list is JSON.
  void append_text(std::int64_t row, std::string& text) const;

  [[nodiscard]] const char* buffer(std::size_t index) const {
    return static_cast<const char*>(array.buffers[index]);
  }
  [[nodiscard]] bool bit(std::size_t index, std::int64_t row) const {
    const std::int64_t at = array.offset + row;
    return ((buffer(index)[at / 8] >> (at % 8)) & 1) != 0;
  }
};

// Whether append_text() knows the type, and all within it.
bool has_text(const ArrowType& type);

}  // namespace spillway
