// Reads a stored result, in which any field may be absent or of any type.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <spillway/harness/report/model/report.hpp>

namespace spillway {

// The value at a path such as "input.events", or null.
const Json& field(const Json& object, std::string_view path);
// Whether it is there, even if it is null.
bool has_field(const Json& object, std::string_view path);
// Empty or nothing unless it is of that type.
const Json& list(const Json& object, std::string_view path);
std::string text_at(const Json& object, std::string_view path);
std::optional<double> number_at(const Json& object, std::string_view path);
bool is_true_at(const Json& object, std::string_view path);

// For people, and the same for equal values.
std::string format_value(const Json& value);

}  // namespace spillway
