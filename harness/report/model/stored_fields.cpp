#include <algorithm>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/stored_fields.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

const Json* find_field(const Json& object, std::string_view path) {
  const Json* at = &object;
  for (std::size_t start = 0; start <= path.size();) {
    const std::size_t end = std::min(path.find('.', start), path.size());
    const auto found = at->find(std::string(path.substr(start, end - start)));
    if (found == at->end()) return nullptr;
    at = &*found;
    start = end + 1;
  }
  return at;
}

// 2 and 2.0 are written alike, since tools that rewrite JSON turn one into the other.
std::string format_one(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_number_float() ? fmt::format("{}", value.get<double>()) : value.dump();
}

}  // namespace

const Json& field(const Json& object, std::string_view path) {
  static const Json kAbsent;
  const Json* found = find_field(object, path);
  return found != nullptr ? *found : kAbsent;
}

bool has_field(const Json& object, std::string_view path) { return find_field(object, path) != nullptr; }

const Json& list(const Json& object, std::string_view path) {
  static const Json kEmpty = Json::array();
  const Json& found = field(object, path);
  return found.is_array() ? found : kEmpty;
}

std::string text_at(const Json& object, std::string_view path) {
  const Json& found = field(object, path);
  return found.is_string() ? found.get<std::string>() : "";
}

std::optional<double> number_at(const Json& object, std::string_view path) {
  const Json& found = field(object, path);
  return found.is_number() ? std::optional(found.get<double>()) : std::nullopt;
}

bool is_true_at(const Json& object, std::string_view path) { return field(object, path) == true; }

// An object's members are sorted, so that their order does not matter.
std::string format_value(const Json& value) {
  if (!value.is_structured()) return format_one(value);
  std::vector<std::string> parts;
  parts.reserve(value.size());
  for (const auto& [name, part] : value.items())
    parts.push_back(value.is_object() ? fmt::format("{}={}", name, format_one(part)) : format_one(part));
  if (value.is_object()) std::sort(parts.begin(), parts.end());
  return joined(parts, value.is_object() ? " " : ":");
}

}  // namespace spillway
