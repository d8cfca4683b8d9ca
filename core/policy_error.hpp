#pragma once

#include <stdexcept>

namespace spillway {

// A join policy or a sampler broke its contract, as by naming a victim that it had no right to.
struct PolicyError : std::logic_error {
  using std::logic_error::logic_error;
};

}  // namespace spillway
