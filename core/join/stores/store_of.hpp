// The stores of a join's tuples and keys. LinkedStore shows what the operator asks of each.
#pragma once

#include <type_traits>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/join/stores/counted_store.hpp>
#include <spillway/core/join/stores/linked_store.hpp>
#include <spillway/core/join/stores/ring_store.hpp>
#include <spillway/core/join/stores/statistics_store.hpp>

namespace spillway {

template <StoreKind Kind, class Key, class Payload, class Policy>
consteval auto choose_store() {
  if constexpr (Kind == StoreKind::Ring) {
    return std::type_identity<RingStore<Key, Payload>>{};
  } else if constexpr (Kind == StoreKind::Counted) {
    return std::type_identity<CountedStore<Key, Payload>>{};
  } else if constexpr (Kind == StoreKind::Statistics) {
    return std::type_identity<StatisticsStore<typename Policy::Statistics>>{};
  } else {
    return std::type_identity<LinkedStore<Key, Payload>>{};
  }
}

template <StoreKind Kind, class Key, class Payload, class Policy>
using StoreOf = typename decltype(choose_store<Kind, Key, Payload, Policy>())::type;

}  // namespace spillway
