#pragma once

#include <spillway/core/support/random.hpp>

namespace spillway {

// Lays probabilities end to end from a random start, and keeps each tuple whose stretch holds a whole number.
// Each then stays with exactly its probability, and the kept ones are evenly spaced.
class Spacer {
 public:
  void restart(Random& random) { position_ = random.unit(); }

  bool keeps(double probability) {
    position_ += probability;
    const bool has_crossed = position_ >= 1;
    position_ -= has_crossed ? 1 : 0;
    return has_crossed;
  }

 private:
  double position_ = 0;
};

}  // namespace spillway
