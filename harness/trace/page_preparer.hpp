#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include <sys/mman.h>

#include <spillway/harness/support/growing_array.hpp>

namespace spillway {

// Faults on an array's new pages are most of the work of appending to it, and unlike the rest they need no
// order. The appending thread marks the pages that come next, and any other has the kernel map them.
class PagePreparer {
 public:
  template <class Value>
  void look_ahead(GrowingArray<Value>& values) {
    if (values.bytes() < kStep || values.bytes() + 2 * kStep < marked_ || next_ != nullptr) return;
    marked_ = std::max(marked_, values.bytes()) + kStep;
    values.reserve(marked_ / sizeof(Value) + 1);
    char* start = reinterpret_cast<char*>(values.begin()) + marked_ - kStep;
    next_ = start - reinterpret_cast<std::uintptr_t>(start) % kPage;
  }

  // It changes no byte, so it does no harm if the array has moved since, or if the kernel is too old for it.
  void prepare() {
    if (char* start = next_.exchange(nullptr)) madvise(start, kStep, MADV_POPULATE_WRITE);
  }

 private:
  static constexpr std::size_t kPage = 4096;
  static constexpr std::size_t kStep = std::size_t{1} << 18U;

  std::size_t marked_ = 0;  // bytes of the array
  std::atomic<char*> next_ = nullptr;
};

}  // namespace spillway
