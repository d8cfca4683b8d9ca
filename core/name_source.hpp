#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace spillway {

// The text that a key's or a group's number stands for, where the harness knows it. It lasts until the next
// call. Only an interpreted policy is shown it.
using NameSource = std::function<std::string_view(std::uint32_t)>;

}  // namespace spillway
