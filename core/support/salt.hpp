#pragma once

#include <cstdint>

#include <spillway/core/support/random.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway {

// Decides where a table puts a hash, in a way that whoever chooses the keys cannot know, so that they cannot
// crowd one place. It comes from the addresses that the system gave this process. No result depends on it.
class Salt {
 public:
  Salt() : value_(mix(reinterpret_cast<std::uintptr_t>(this)) | 1U) {}

  // Every bit of the result depends on every bit of the hash.
  [[nodiscard]] std::uint64_t operator()(std::uint64_t hash) const {
    const Uint128 product = Uint128{hash} * value_;
    return static_cast<std::uint64_t>(product >> 64U) ^ static_cast<std::uint64_t>(product);
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_;
};

}  // namespace spillway
