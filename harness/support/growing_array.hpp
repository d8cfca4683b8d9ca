#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include <malloc.h>
#include <sys/mman.h>

namespace spillway {

// A vector that grows by realloc, which remaps large blocks rather than copies them. Loading a trace then
// never needs room for it twice.
template <class Value>
class GrowingArray {
  static_assert(std::is_trivially_copyable_v<Value>);

 public:
  GrowingArray() = default;
  GrowingArray(GrowingArray&& from) noexcept { *this = std::move(from); }
  GrowingArray& operator=(GrowingArray&& from) noexcept {
    std::swap(values_, from.values_);
    std::swap(size_, from.size_);
    std::swap(capacity_, from.capacity_);
    return *this;
  }
  ~GrowingArray() { std::free(values_); }

  void push_back(const Value& value) {
    if (size_ == capacity_) [[unlikely]] {
      grow(size_ + 1);
    }
    std::construct_at(values_ + size_++, value);
  }

  void append(const Value* values, std::size_t count) {
    std::uninitialized_copy_n(values, count, extend(count));
  }

  // Gives the first of that many new values, for the caller to fill.
  Value* extend(std::size_t count) {
    if (size_ + count > capacity_) grow(size_ + count);
    return values_ + std::exchange(size_, size_ + count);
  }

  void clear() { size_ = 0; }
  void reserve(std::size_t count) {
    if (count > capacity_) grow(count);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(Value); }
  Value& operator[](std::size_t at) { return values_[at]; }
  const Value& operator[](std::size_t at) const { return values_[at]; }
  Value* begin() { return values_; }
  Value* end() { return values_ + size_; }
  [[nodiscard]] const Value* begin() const { return values_; }
  [[nodiscard]] const Value* end() const { return values_ + size_; }
  [[nodiscard]] const Value& front() const { return values_[0]; }
  [[nodiscard]] const Value& back() const { return values_[size_ - 1]; }

 private:
  [[gnu::noinline]] void grow(std::size_t least) {
    const std::size_t capacity = std::max(least, capacity_ + capacity_ / 4 + 256);
    void* moved = std::realloc(values_, capacity * sizeof(Value));
    if (moved == nullptr) throw std::bad_alloc();
    values_ = static_cast<Value*>(moved);
    capacity_ = capacity;
    // Faults on small pages would take a fifth of the time of loading. The advice covers whole pages, so that
    // the block stays one mapping, which realloc can move.
    constexpr std::size_t kPage = 4096;
    constexpr std::size_t kLarge = std::size_t{4} << 20U;
    const std::size_t before = reinterpret_cast<std::uintptr_t>(moved) % kPage;
    if (capacity * sizeof(Value) >= kLarge)
      madvise(static_cast<char*>(moved) - before, before + malloc_usable_size(moved), MADV_HUGEPAGE);
  }

  Value* values_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace spillway
