#pragma once

#include <cstddef>
#include <vector>

namespace spillway {

// The heap memory that some vectors have reserved.
template <class... Values>
std::size_t bytes_of(const std::vector<Values>&... vectors) {
  return ((vectors.capacity() * sizeof(Values)) + ...);
}

// Out of line, so that hot loops carry no copy of it.
template <class Value>
[[gnu::noinline, gnu::cold]] void lengthen(std::vector<Value>& values, std::size_t size) {
  values.resize(size);
}

// The element at `index`, lengthening the vector first if it is too short.
template <class Value>
[[gnu::always_inline]] inline Value& grown_to(std::vector<Value>& values, std::size_t index) {
  if (index >= values.size()) lengthen(values, index + 1);
  return values[index];
}

}  // namespace spillway
