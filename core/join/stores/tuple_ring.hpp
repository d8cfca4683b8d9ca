#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include <spillway/core/join/stores/payloads.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

template <class Payload>
struct RingTuple {
  static constexpr std::uint64_t kNone = UINT64_MAX;

  Time time = 0;
  std::uint64_t sequence = kNone;
  KeySlot key = kNoSlot;
  std::uint32_t newer = 0;  // the position of the next in its group
  [[no_unique_address]] Holder<Payload> payload{};

  void serialize(StateArchive& archive) requires(!std::is_empty_v<Holder<Payload>>) {
    archive(time, sequence, key, newer, payload);
  }
};

// One side's tuples, which leave in order. A tuple's position is how many came before it, modulo 2^32. They
// slide back to the start of the buffer when they reach its end, so that a batch need not look for a wrap.
//
// The place after the newest has no sequence, which makes an empty side's oldest the youngest.
template <class Payload>
class TupleRing {
 public:
  using Tuple = RingTuple<Payload>;

  std::uint32_t first = 0;
  std::uint32_t end = 0;

  Tuple& operator[](std::uint32_t position) { return tuples_[position - start_]; }
  const Tuple& operator[](std::uint32_t position) const { return tuples_[position - start_]; }
  [[nodiscard]] std::uint32_t position_of(const Tuple* tuple) const {
    return start_ + static_cast<std::uint32_t>(tuple - tuples_.data());
  }

  void make_room_for(std::size_t count) {
    if (end - start_ + count >= capacity_) [[unlikely]]
      slide(count);
  }

  void serialize(StateArchive& archive) { archive(first, end, tuples_, capacity_, start_); }

 private:
  [[gnu::noinline]] void slide(std::size_t count) {
    const std::size_t size = end - first;
    if (first != start_) std::move(&(*this)[first], &(*this)[end] + 1, tuples_.begin());
    start_ = first;
    if (2 * (size + count) < capacity_) return;
    if (size + count >= UINT32_MAX / 3) throw std::length_error("a ring holds fewer than 2^32 / 3 tuples");
    tuples_.reserve(capacity_ = 5 * (size + count) / 2 + 16);
    tuples_.resize(capacity_);
  }

  std::vector<Tuple> tuples_ = std::vector<Tuple>(1);
  std::size_t capacity_ = 1;
  std::uint32_t start_ = 0;
};

}  // namespace spillway
