#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

#include <sys/mman.h>

namespace spillway {

// Pages of one size, straight from the system. All but a few go back to it as they are freed, which a heap
// does not promise.
class PageSource {
 public:
  static constexpr std::size_t kPageBytes = std::size_t{16} << 10U;

  char* take() {
    if (warm_.empty() && cold_.empty()) add_slab();
    std::vector<char*>& from = warm_.empty() ? cold_ : warm_;
    char* const page = from.back();
    from.pop_back();
    return page;
  }

  void give_back(char* page) {
    constexpr std::size_t kMaxWarm = 16;
    if (warm_.size() < kMaxWarm) return warm_.push_back(page);
    madvise(page, kPageBytes, MADV_DONTNEED);
    cold_.push_back(page);
  }

 private:
  static constexpr std::size_t kSlabBytes = 64 * kPageBytes;

  struct Unmap {
    void operator()(char* slab) const { munmap(slab, kSlabBytes); }
  };

  void add_slab() {
    void* const slab = mmap(nullptr, kSlabBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slab == MAP_FAILED) throw std::bad_alloc();
    // A huge page would bring back what was freed around it.
    madvise(slab, kSlabBytes, MADV_NOHUGEPAGE);
    char* const first = slabs_.emplace_back(static_cast<char*>(slab)).get();
    for (std::size_t end = kSlabBytes; end > 0; end -= kPageBytes) cold_.push_back(first + end - kPageBytes);
  }

  std::vector<std::unique_ptr<char, Unmap>> slabs_;
  std::vector<char*> warm_;
  std::vector<char*> cold_;
};

}  // namespace spillway
