#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/core.h>

namespace spillway {

// A wrong call or bad input. The message says where, why and what to do; the exit status is 2.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw UserError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace spillway
