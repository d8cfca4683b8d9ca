#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace spillway {

// The heap memory that some vectors have reserved.
template <class... Values>
std::size_t bytes_of(const std::vector<Values>&... vectors) {
  return ((vectors.capacity() * sizeof(Values)) + ...);
}

// Fetches what lies so many values further on, which need not exist.
template <std::size_t Count, class Value>
void prefetch_ahead(const Value& value) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(&value) + Count * sizeof value;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be moved past its array
  __builtin_prefetch(reinterpret_cast<const void*>(address));
}

// Out of line, so that hot loops carry no copy of it.
template <class Value>
[[gnu::noinline, gnu::cold]] void lengthen(std::vector<Value>& values, std::size_t size) {
  values.resize(size);
}

template <class Value>
[[gnu::noinline, gnu::cold]] void make_room(std::vector<Value>& values) {
  values.reserve(values.empty() ? 1 : 2 * values.size());
}

// As push_back, with the growing out of line.
template <class Value>
[[gnu::always_inline]] inline void append(std::vector<Value>& values, const Value& value) {
  if (values.size() == values.capacity()) make_room(values);
  if (values.size() == values.capacity()) __builtin_unreachable();
  values.push_back(value);
}

// The element at `index`, lengthening the vector first if it is too short.
template <class Value>
[[gnu::always_inline]] inline Value& grown_to(std::vector<Value>& values, std::size_t index) {
  if (index >= values.size()) lengthen(values, index + 1);
  return values[index];
}

}  // namespace spillway
