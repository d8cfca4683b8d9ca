#pragma once

#include <map>
#include <string>
#include <string_view>

#include <spillway/core/time.hpp>

namespace spillway {

enum class ParameterKind { Duration, Number };

// A parameter that a policy accepts.
struct ParameterInfo {
  std::string_view name;
  ParameterKind kind;
  std::string_view meaning;
};

// The parameters given to a policy. Durations are in the unit of the events' times.
struct Parameters {
  std::map<std::string, Age, std::less<>> durations{};
  std::map<std::string, double, std::less<>> numbers{};

  [[nodiscard]] Age duration(std::string_view name, Age otherwise) const {
    const auto found = durations.find(name);
    return found == durations.end() ? otherwise : found->second;
  }

  [[nodiscard]] double number(std::string_view name, double otherwise) const {
    const auto found = numbers.find(name);
    return found == numbers.end() ? otherwise : found->second;
  }
};

}  // namespace spillway
