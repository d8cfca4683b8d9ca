#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

#include <spillway/core/parameters.hpp>

namespace spillway {

// Passes the parameters on, but throws std::invalid_argument for one that the policy would silently ignore.
template <class Policy>
const Parameters& known_to(const Parameters& parameters) {
  if constexpr (requires { Policy::kInfo.parameters; }) {
    const auto require = [](const std::string& name, ParameterKind kind, const char* noun) {
      const auto is_it = [&](const ParameterInfo& known) { return known.name == name && known.kind == kind; };
      if (std::ranges::any_of(Policy::kInfo.parameters, is_it)) return;
      throw std::invalid_argument(std::string(Policy::kInfo.name) + " takes no " + noun + " named '" + name +
                                  "'; `spillway list` shows its parameters");
    };
    for (const auto& given : parameters.durations) require(given.first, ParameterKind::Duration, "duration");
    for (const auto& given : parameters.numbers) require(given.first, ParameterKind::Number, "number");
  }
  return parameters;
}

}  // namespace spillway
