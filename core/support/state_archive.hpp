// Saves an object's state or loads it again, through one function that names its members.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

namespace spillway {

// Raise it with any change to what is saved, a plain struct's layout included, and read the old by version().
inline constexpr std::uint32_t kStateVersion = 1;

// Saved state is damaged, or is not that of the object that it was given to.
struct StateError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class StateArchive;

template <class Value>
concept HasSerializeMember = requires(Value& value, StateArchive& archive) {
  value.serialize(archive);
};
template <class Value>
concept HasSerializeFunction = requires(Value& value, StateArchive& archive) {
  serialize(archive, value);
};

// How a policy or sampler opts in. An inherited function does not count, since it would miss the heir's
// state.
template <class Type>
concept SavesState = requires {
  requires std::same_as<decltype(&Type::serialize), void (Type::*)(StateArchive&)>;
};

// It takes plain data with no pointers in it; strings, containers, pairs, optionals and variants; and types
// with `void serialize(StateArchive&)`, or with `void serialize(StateArchive&, Type&)` beside them.
class StateArchive {
 public:
  enum class Direction : std::uint8_t { Save, Load };

  explicit StateArchive(Direction direction, std::uint32_t version = kStateVersion)
      : direction_(direction), version_(version) {}
  StateArchive(const StateArchive&) = delete;
  StateArchive& operator=(const StateArchive&) = delete;
  virtual ~StateArchive() = default;

  [[nodiscard]] bool is_loading() const { return direction_ == Direction::Load; }
  [[nodiscard]] std::uint32_t version() const { return version_; }

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

  // Gives the number that is saved, which is this one unless it is loading.
  [[gnu::noinline]] std::uint64_t number(std::uint64_t value) {
    bytes(&value, sizeof value);
    return value;
  }

  template <class Value>
  void values(Value* first, std::size_t count) {
    if constexpr (is_plain<Value>()) {
      plain(first, sizeof(Value), count);
    } else {
      for (std::size_t at = 0; at < count; ++at) transfer(first[at]);
    }
  }

  virtual void bytes(void* data, std::size_t size) = 0;

 private:
  template <class Value>
  static consteval bool is_plain() {
    if constexpr (requires(Value & array) { array.fill(array[0]); })
      return is_plain<typename Value::value_type>();
    // A wrapper may hold something with a function of its own, and a view holds a pointer.
    constexpr bool kIsWrapper = requires(Value & value) { value.has_value(); }
    || requires(Value & value) { value.valueless_by_exception(); }
    || requires(Value & value) { value.data(); }
    || requires { typename Value::second_type; };
    return std::is_trivially_copy_constructible_v<Value> && std::is_trivially_destructible_v<Value> &&
           !std::is_pointer_v<Value> && !kIsWrapper && !HasSerializeMember<Value> &&
           !HasSerializeFunction<Value>;
  }

  [[gnu::noinline]] void plain(void* first, std::size_t size, std::size_t count) {
    if (size * count > 2 * sizeof size && number(size) != size)
      throw StateError("the state was saved from types of other sizes");
    if (count > 0) bytes(first, size * count);
  }

  template <class Value>
  [[gnu::noinline, gnu::cold]] void transfer(Value& value) {
    if constexpr (HasSerializeMember<Value>) {
      value.serialize(*this);
    } else if constexpr (HasSerializeFunction<Value>) {
      serialize(*this, value);
    } else if constexpr (is_plain<Value>()) {
      plain(&value, sizeof value, std::is_empty_v<Value> ? 0 : 1);
    } else if constexpr (requires { value.has_value(); }) {
      transfer_optional(value);
    } else if constexpr (requires { value.valueless_by_exception(); }) {
      transfer_variant(value, number(value.index()));
    } else if constexpr (requires { value.second; }) {
      (*this)(value.first, value.second);
    } else if constexpr (requires { typename Value::mapped_type; }) {
      transfer_map(value);
    } else if constexpr (requires { value.resize(0); }) {
      transfer_sequence(value);
    } else {
      static_assert(
          requires { value.fill(value[0]); }, "give this type `void serialize(spillway::StateArchive&)`");
      values(value.data(), value.size());
    }
  }

  template <class Optional>
  void transfer_optional(Optional& optional) {
    bool has_value = optional.has_value();
    transfer(has_value);
    if (!has_value) return optional.reset();
    if constexpr (std::default_initializable<typename Optional::value_type>) {
      if (!optional) optional.emplace();
    }
    if (!optional) throw StateError("the state was saved with other settings");
    transfer(*optional);
  }

  template <std::size_t Index = 0, class Variant>
  void transfer_variant(Variant& variant, std::uint64_t index) {
    if constexpr (Index == std::variant_size_v<Variant>) {
      throw StateError("the state was saved from other types");
    } else if (index != Index) {
      transfer_variant<Index + 1>(variant, index);
    } else {
      transfer(is_loading() ? variant.template emplace<Index>() : std::get<Index>(variant));
    }
  }

  template <class Map>
  void transfer_map(Map& map) {
    std::uint64_t size = number(map.size());
    if (is_loading()) {
      for (map.clear(); size > 0; --size) {
        typename Map::key_type key{};
        transfer(key);
        transfer(map[std::move(key)]);
      }
      return;
    }
    for (auto& [key, value] : map) (*this)(const_cast<typename Map::key_type&>(key), value);
  }

  // A vector's capacity counts against a budget, so it comes back as it was.
  template <class Sequence>
  void transfer_sequence(Sequence& sequence) {
    const std::uint64_t size = number(sequence.size());
    if (is_loading()) Sequence().swap(sequence);
    if constexpr (
        requires { sequence.capacity(); } && !requires { sequence.c_str(); })
      sequence.reserve(number(sequence.capacity()));
    sequence.resize(size);
    if constexpr (requires { sequence.data(); }) {
      values(sequence.data(), size);
    } else {
      for (auto& value : sequence) transfer(value);
    }
  }

  Direction direction_;
  std::uint32_t version_;
};

}  // namespace spillway
