#pragma once

#include <cstddef>
#include <vector>

namespace spillway {

// The heap memory that some vectors have reserved.
template <class... Values>
std::size_t bytes_of(const std::vector<Values>&... vectors) {
  return ((vectors.capacity() * sizeof(Values)) + ...);
}

// The element at `index`, lengthening the vector first if it is too short.
template <class Value>
Value& grown_to(std::vector<Value>& values, std::size_t index) {
  if (index >= values.size()) [[unlikely]] {
    values.resize(index + 1);
  }
  return values[index];
}

}  // namespace spillway
