#pragma once

#include <cstddef>
#include <cstdint>

#include <spillway/core/join/model.hpp>

namespace spillway {

// An event whose key the caller has hashed and numbered.
struct JoinEvent {
  Time time;
  std::uint64_t hash;
  const Attributes* attributes;  // null for the defaults
  std::uint32_t key;             // below UINT32_MAX; equal keys have equal numbers, and no others do
  Side side;                     // or a stream; see stream_in()
};

// How many events' keys are looked up together, so that their cache misses overlap.
inline constexpr std::size_t kLocatedEvents = 256;

inline constexpr Attributes kDefaultAttributes;

inline const Attributes& attributes_of(const JoinEvent& event) {
  return event.attributes != nullptr ? *event.attributes : kDefaultAttributes;
}

}  // namespace spillway
