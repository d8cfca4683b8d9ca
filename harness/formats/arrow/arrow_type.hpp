#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <spillway/harness/formats/arrow/c_interface.hpp>

namespace spillway {

enum class ArrowKind : std::uint8_t {
  Unknown,
  Null,
  Boolean,
  Signed,
  Unsigned,
  Float,
  Decimal,
  String,
  Binary,
  Uuid,
  Date,
  Timestamp,
  TimeOfDay,
  Duration,
  List,
  Struct,
  Dictionary
};

// How a value finds its bytes or items.
enum class ArrowExtent : std::uint8_t { Fixed, Offsets, LargeOffsets, View };

struct ArrowType {
  ArrowKind kind = ArrowKind::Unknown;
  ArrowExtent extent = ArrowExtent::Fixed;
  std::size_t size = 0;   // of a fixed value in bytes, or of a fixed list in items
  std::int64_t unit = 0;  // of a time, in nanoseconds
  int scale = 0;          // of a decimal
  bool has_zone = false;  // then a timestamp is a moment, and otherwise what a clock showed
  std::string name{};
  std::string format{};
  std::vector<ArrowType> children{};  // a dictionary has its index and its values
};

// A field that is no struct, named by its dotted path.
struct ArrowLeaf {
  std::string name;
  std::vector<std::size_t> path;  // of children
  ArrowType type;
};

std::vector<ArrowLeaf> leaves_of(const ArrowSchema& table);

}  // namespace spillway
