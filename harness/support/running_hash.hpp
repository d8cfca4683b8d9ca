#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

struct XXH3_state_s;

namespace spillway {

// XXH3 of all that was added, however it was cut up.
class RunningHash {
 public:
  RunningHash();

  void add(std::string_view bytes);
  [[nodiscard]] std::uint64_t digest() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

}  // namespace spillway
