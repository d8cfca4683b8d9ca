#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <utility>

#include <spillway/harness/formats/arrow/arrow_type.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/table/decimal.hpp>

namespace spillway {
namespace {

struct SimpleType {
  std::string_view format;
  ArrowKind kind;
  std::size_t size = 0;
  ArrowExtent extent = ArrowExtent::Fixed;
};

// By the start of their formats.
constexpr auto kSimpleTypes = [] {
  using enum ArrowKind;
  using enum ArrowExtent;
  return std::to_array<SimpleType>({{"n", Null},
                                    {"b", Boolean},
                                    {"c", Signed, 1},
                                    {"s", Signed, 2},
                                    {"i", Signed, 4},
                                    {"l", Signed, 8},
                                    {"C", Unsigned, 1},
                                    {"S", Unsigned, 2},
                                    {"I", Unsigned, 4},
                                    {"L", Unsigned, 8},
                                    {"e", Float, 2},
                                    {"f", Float, 4},
                                    {"g", Float, 8},
                                    {"u", String, 0, Offsets},
                                    {"U", String, 0, LargeOffsets},
                                    {"vu", String, 0, View},
                                    {"z", Binary, 0, Offsets},
                                    {"Z", Binary, 0, LargeOffsets},
                                    {"vz", Binary, 0, View},
                                    {"w:", Binary},
                                    {"d:", ArrowKind::Decimal, 16},
                                    {"tdD", Date, 4},
                                    {"tdm", Date, 8},
                                    {"tts", TimeOfDay, 4},
                                    {"ttm", TimeOfDay, 4},
                                    {"tt", TimeOfDay, 8},
                                    {"ts", Timestamp, 8},
                                    {"tD", Duration, 8},
                                    {"+l", List, 0, Offsets},
                                    {"+m", List, 0, Offsets},
                                    {"+L", List, 0, LargeOffsets},
                                    {"+w:", List},
                                    {"+s", Struct}});
}();

std::int64_t nanoseconds_in(char unit) {
  if (unit == 'D') return 86'400 * kBillion;
  if (unit == 's') return kBillion;
  if (unit == 'm') return 1'000'000;
  return unit == 'u' ? 1000 : 1;
}

// Metadata is a count of pairs, and then texts that each follow their length.
std::string_view extension_of(const char* metadata) {
  const auto take_number = [&] {
    std::int32_t number = 0;
    std::memcpy(&number, std::exchange(metadata, metadata + sizeof number), sizeof number);
    return static_cast<std::size_t>(number);
  };
  const auto take_text = [&] {
    const std::size_t size = take_number();
    return std::string_view(std::exchange(metadata, metadata + size), size);
  };
  for (std::size_t pairs = metadata != nullptr ? take_number() : 0; pairs > 0; --pairs) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    if (key == "ARROW:extension:name") return value;
  }
  return {};
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type.
ArrowType type_of(const ArrowSchema& schema) {
  ArrowType type{.name = schema.name != nullptr ? schema.name : "", .format = schema.format};
  const auto* simple = std::ranges::find_if(
      kSimpleTypes, [&](const SimpleType& known) { return type.format.starts_with(known.format); });
  if (simple == kSimpleTypes.end()) return type;
  type.kind = simple->kind;
  type.size = simple->size;
  type.extent = simple->extent;
  const std::vector<std::string> arguments =
      split(std::string_view(type.format).substr(simple->format.size()), ',');
  if (simple->format.ends_with("w:")) type.size = std::stoul(arguments.at(0));
  if (type.kind == ArrowKind::Decimal) type.scale = std::stoi(arguments.at(1));
  if (type.kind == ArrowKind::Decimal && arguments.size() > 2) type.size = std::stoul(arguments[2]) / 8;
  if (type.format[0] == 't') type.unit = nanoseconds_in(type.format.at(2));
  type.has_zone = type.kind == ArrowKind::Timestamp && !type.format.ends_with(':');
  if (type.format == "w:16" && extension_of(schema.metadata) == "arrow.uuid") type.kind = ArrowKind::Uuid;
  for (std::int64_t child = 0; child < schema.n_children; ++child)
    type.children.push_back(type_of(*schema.children[child]));
  if (schema.dictionary == nullptr) return type;
  return {.kind = ArrowKind::Dictionary, .name = type.name, .children = {type, type_of(*schema.dictionary)}};
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type.
void add_leaves(const ArrowType& parent, const std::string& prefix, std::vector<std::size_t>& path,
                std::vector<ArrowLeaf>& leaves) {
  for (path.push_back(0); path.back() < parent.children.size(); ++path.back()) {
    const ArrowType& child = parent.children[path.back()];
    if (child.kind == ArrowKind::Struct) {
      add_leaves(child, prefix + child.name + '.', path, leaves);
    } else {
      leaves.push_back({prefix + child.name, path, child});
    }
  }
  path.pop_back();
}

}  // namespace

std::vector<ArrowLeaf> leaves_of(const ArrowSchema& table) {
  std::vector<ArrowLeaf> leaves;
  std::vector<std::size_t> path;
  add_leaves(type_of(table), "", path, leaves);
  return leaves;
}

}  // namespace spillway
