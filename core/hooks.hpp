// Which optional hooks a policy or a sampler has. Some are found by whether a call compiles, so one with the
// wrong parameters would never be called, without a word.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

enum class HookState : std::uint8_t { Absent, Found, Mistyped };

struct Hook {
  std::string_view name;
  HookState state;
  std::string_view declaration{};  // of one that can be mistyped
};

namespace hook_detail {

struct Names {
  int matched;
  int statistics_growth;
  int serialize;
  int forget;
};

// A name is ambiguous here if the type has it too, whatever its overloads or its access.
template <class Type>
struct Beside : std::conditional_t<std::is_final_v<Type>, std::false_type, Type>, Names {};

constexpr HookState state_of(bool is_callable, bool has_name) {
  return is_callable ? HookState::Found : has_name ? HookState::Mistyped : HookState::Absent;
}

}  // namespace hook_detail

// A public data member of that name is no hook.
#define SPILLWAY_HAS_FUNCTION(name)                                                     \
  ((                                                                                    \
       !requires { &hook_detail::Beside<Type>::name; } || requires { &Type::name; }) && \
   !requires { requires std::is_member_object_pointer_v<decltype(&Type::name)>; })
// The operator calls these by name, so a mistyped one does not compile.
#define SPILLWAY_HIDDEN_HOOK(name)                                                                          \
  Hook {                                                                                                    \
#name, (requires { requires(&Type::name == &JoinHooks::name); }) ? HookState::Absent : HookState::Found \
  }

template <class Type>
consteval Hook serialize_hook() {
  // An inherited one is only not enough.
  constexpr bool kIsCallable = requires(Type own, StateArchive & archive) { own.serialize(archive); };
  return {"serialize",
          hook_detail::state_of(SavesState<Type>, !kIsCallable && SPILLWAY_HAS_FUNCTION(serialize)),
          "void serialize(StateArchive&)"};
}

template <class Type>
consteval auto hooks_of() {
  using hook_detail::state_of;
  if constexpr (std::is_base_of_v<JoinHooks, Type>) {
    constexpr bool kTellsGrowth = requires(const Type own, std::size_t slot) { own.statistics_growth(slot); };
    return std::array{
        Hook{"victim", HookState::Found},
        SPILLWAY_HIDDEN_HOOK(max_age),
        SPILLWAY_HIDDEN_HOOK(prefetch),
        Hook{"matched", state_of(WatchesMatches<Type>, SPILLWAY_HAS_FUNCTION(matched)),
             "void matched(Slot, const HeldTuples&)"},
        SPILLWAY_HIDDEN_HOOK(observe),
        SPILLWAY_HIDDEN_HOOK(refuses),
        SPILLWAY_HIDDEN_HOOK(admitted),
        SPILLWAY_HIDDEN_HOOK(early_victim),
        SPILLWAY_HIDDEN_HOOK(leaving),
        SPILLWAY_HIDDEN_HOOK(step_ended),
        SPILLWAY_HIDDEN_HOOK(resized),
        SPILLWAY_HIDDEN_HOOK(statistics_bytes),
        Hook{"statistics_growth", state_of(kTellsGrowth, SPILLWAY_HAS_FUNCTION(statistics_growth)),
             "std::size_t statistics_growth(std::size_t) const"},
        serialize_hook<Type>()};
  } else {
    constexpr bool kForgets = requires(Type own, std::uint32_t group) { own.forget(group); };
    return std::array{
        Hook{"offer", HookState::Found}, Hook{"set_rate", HookState::Found},
        Hook{"forget", state_of(kForgets, SPILLWAY_HAS_FUNCTION(forget)), "void forget(std::uint32_t)"},
        serialize_hook<Type>()};
  }
}

#undef SPILLWAY_HAS_FUNCTION
#undef SPILLWAY_HIDDEN_HOOK

template <class... Types>
consteval bool is_mistyped(std::string_view name) {
  const auto has_it = [&](const auto& hooks) {
    for (const Hook& hook : hooks) {
      if (hook.name == name && hook.state == HookState::Mistyped) return true;
    }
    return false;
  };
  return (has_it(hooks_of<Types>()) || ...);
}

// C++20 has no warning on a condition, but the overload that is chosen can give one. GCC keeps quiet about
// what is deprecated in an installed header, so there the assembler speaks.
#ifdef __clang__
#define SPILLWAY_MISTYPED(name, text) \
  [[deprecated(text)]] static void name(std::true_type /*is_mistyped*/) {}
#else
#define SPILLWAY_MISTYPED(name, text) \
  static void name(std::true_type /*is_mistyped*/) { asm(".warning \"Spillway's warning: " text "\""); }
#endif
#define SPILLWAY_HOOK_WARNING(name, declaration)       \
  static void name(std::false_type /*is_mistyped*/) {} \
  SPILLWAY_MISTYPED(name, "a " #name "() is never called; declare it public, as " declaration)

struct HookWarnings {
  SPILLWAY_HOOK_WARNING(matched, "void matched(Slot, const HeldTuples&)")
  SPILLWAY_HOOK_WARNING(statistics_growth, "std::size_t statistics_growth(std::size_t) const")
  SPILLWAY_HOOK_WARNING(serialize, "void serialize(StateArchive&)")
  SPILLWAY_HOOK_WARNING(forget, "void forget(std::uint32_t)")
};

#undef SPILLWAY_HOOK_WARNING
#undef SPILLWAY_MISTYPED

}  // namespace spillway

#define SPILLWAY_WARN_OF_HOOK(name, ...) \
  ::spillway::HookWarnings::name(std::bool_constant<::spillway::is_mistyped<__VA_ARGS__>(#name)>())

// Statements. They stay warnings under -Werror, so that what has compiled still does.
#define SPILLWAY_WARN_OF_MISTYPED_HOOKS(...)                                                     \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic warning \"-Wdeprecated-declarations\"") \
      SPILLWAY_WARN_OF_HOOK(matched, __VA_ARGS__);                                               \
  SPILLWAY_WARN_OF_HOOK(statistics_growth, __VA_ARGS__);                                         \
  SPILLWAY_WARN_OF_HOOK(serialize, __VA_ARGS__);                                                 \
  SPILLWAY_WARN_OF_HOOK(forget, __VA_ARGS__);                                                    \
  _Pragma("GCC diagnostic pop")
