#pragma once

#include <algorithm>
#include <cstddef>

#include <spillway/core/join/model.hpp>

namespace spillway {

// The footprint of one input's rows that wait to be put in order.
class WaitingBytes {
 public:
  // A row's bytes include its share of the tables.
  void add(std::size_t bytes) {
    bytes_ += bytes;
    most_rows_ = std::max(most_rows_, ++rows_);
  }

  // Returns what is left.
  std::size_t remove(std::size_t bytes) {
    bytes_ -= bytes;
    --rows_;
    return footprint();
  }

  // Half of that share stays when the row has gone. A little of it is let pass, so that the usual ebb and
  // flow changes nothing.
  [[nodiscard]] std::size_t footprint() const {
    constexpr std::size_t kUncounted = std::size_t{2} << 20U;
    return bytes_ + std::max((most_rows_ - rows_) * kBytesPerTuple / 2, kUncounted) - kUncounted;
  }

 private:
  std::size_t bytes_ = 0;
  std::size_t rows_ = 0;
  std::size_t most_rows_ = 0;
};

}  // namespace spillway
