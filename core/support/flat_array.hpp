#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// An array that grows by realloc and in small steps, so that it never takes much more than its contents, not
// even while it grows. A memory budget needs that of the largest tables.
template <class Value>
class FlatArray {
  static_assert(std::is_trivially_copyable_v<Value>);

 public:
  explicit FlatArray(std::size_t size, const Value& value = {}) { lengthen(size, value); }
  FlatArray(const FlatArray& from) : FlatArray(from.size_) { std::copy_n(from.values_, size_, values_); }
  FlatArray(FlatArray&& from) noexcept { swap(from); }
  FlatArray& operator=(FlatArray from) noexcept {
    swap(from);
    return *this;
  }
  ~FlatArray() { std::free(values_); }

  void lengthen(std::size_t size, const Value& value = {}) {
    if (size > capacity_) reallocate(std::max(size, capacity_ + capacity_ / 8 + 8));
    std::uninitialized_fill(values_ + size_, values_ + size, value);
    size_ = size;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return capacity_ * sizeof(Value); }
  Value& operator[](std::size_t at) { return values_[at]; }
  const Value& operator[](std::size_t at) const { return values_[at]; }

  void serialize(StateArchive& archive) {
    const std::size_t size = archive.number(size_);
    const std::size_t capacity = archive.number(capacity_);
    if (archive.is_loading()) {
      *this = FlatArray(0);
      if (capacity > 0) reallocate(capacity);
      size_ = size;
    }
    archive.values(values_, size_);
  }

 private:
  void reallocate(std::size_t capacity) {
    void* moved = std::realloc(values_, capacity * sizeof(Value));
    if (moved == nullptr) throw std::bad_alloc();
    values_ = static_cast<Value*>(moved);
    capacity_ = capacity;
  }

  void swap(FlatArray& other) noexcept {
    std::swap(values_, other.values_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  Value* values_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

template <class Value>
[[gnu::noinline]] void lengthen(FlatArray<Value>& values, std::size_t size) {
  values.lengthen(size);
}

template <class Value>
[[gnu::always_inline]] inline Value& grown_to(FlatArray<Value>& values, std::size_t index) {
  if (index >= values.size()) [[unlikely]]
    lengthen(values, index + 1);
  return values[index];
}

}  // namespace spillway
