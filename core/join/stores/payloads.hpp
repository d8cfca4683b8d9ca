#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <spillway/core/join/held_sides.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// A key that the caller has numbered, below UINT32_MAX.
enum class KeyNumber : std::uint32_t {};
// A payload that is how many events came before. Every tuple knows that, so it takes no room.
enum class EventNumber : std::uint64_t {};

// Room for a caller's key or payload, which need have no default.
template <class Value>
class Holder {
 public:
  void put(Value&& value) { value_ = std::move(value); }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only what was put is asked for
  [[nodiscard]] const Value& get(std::uint64_t /*sequence*/ = 0) const { return *value_; }
  void release() {
    if constexpr (!std::is_trivially_destructible_v<Value>) value_.reset();
  }

  void serialize(StateArchive& archive) { archive(value_); }

 private:
  std::optional<Value> value_;
};

template <>
class Holder<EventNumber> {
 public:
  static void put(EventNumber /*value*/) {}
  static EventNumber get(std::uint64_t sequence) { return EventNumber{sequence}; }
  static void release() {}
};

template <class Payload>
class Payloads {
 public:
  void put(Slot slot, Payload&& payload) { grown_to(by_slot_, slot).put(std::move(payload)); }
  [[nodiscard]] const Payload& get(Slot slot, const HeldSides& /*held*/) const {
    return by_slot_[slot].get();
  }
  void release(Slot slot) { by_slot_[slot].release(); }

  void serialize(StateArchive& archive) { archive(by_slot_); }

 private:
  std::vector<Holder<Payload>> by_slot_;
};

template <>
class Payloads<EventNumber> {
 public:
  static void put(Slot /*slot*/, EventNumber /*payload*/) {}
  static EventNumber get(Slot slot, const HeldSides& held) { return EventNumber{held[slot].sequence}; }
  static void release(Slot /*slot*/) {}
};

}  // namespace spillway
