// An interval join in bounded memory, over the caller's own types. docs/embedding.md describes it.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <variant>

#include <spillway/algorithms/join/adaptive.hpp>
#include <spillway/core/join/join.hpp>
#include <spillway/core/known_parameters.hpp>
#include <spillway/core/saved_state.hpp>

namespace spillway {

// Each call takes a listener, which must not call back into the join. It may offer
//
//   void operator()(const Left&, const Right&);       a result; the pushes require it
//   void left_departed(const Left&, Departure);       a tuple left, or was never held
//   void right_departed(const Right&, Departure);
//   void left_unmatched(const Left&, Departure);      just before, if an outer join keeps it with no pair
//   void right_unmatched(const Right&, Departure);
template <std::equality_comparable Key, std::movable Left, std::movable Right = Left,
          JoinPolicy Policy = Adaptive, class Hash = std::hash<Key>>
class BoundedJoin {
 public:
  // Throws std::invalid_argument for an empty interval, or a parameter that the policy cannot take.
  explicit BoundedJoin(const JoinConfig& config, const Parameters& parameters = {})
      : join_(make_operator(config, known_to<Policy>(parameters))),
        settings_(digest_of(config, parameters)) {}

  // Each returns how many results the event made. An event from before the latest time meets nothing, is not
  // held, and is counted as late. Attributes out of range throw std::invalid_argument, and change nothing.
  // OverBudget says that the policy's statistics alone no longer fit.
  template <std::invocable<const Left&, const Right&> Listener>
  std::size_t push_left(Time time, Key key, Left payload, Listener&& listener,
                        const Attributes& attributes = {}) {
    return push({Side::Left, time, std::move(key), Payload(std::in_place_index<0>, std::move(payload))},
                listener, attributes);
  }

  template <std::invocable<const Left&, const Right&> Listener>
  std::size_t push_right(Time time, Key key, Right payload, Listener&& listener,
                         const Attributes& attributes = {}) {
    return push({Side::Right, time, std::move(key), Payload(std::in_place_index<1>, std::move(payload))},
                listener, attributes);
  }

  // Moves time on without an event, so that an idle join lets go of what has expired.
  template <class Listener = CountOnly>
  void advance_to(Time time, Listener&& listener = {}) {
    std::visit([&](auto& join) { join.advance_to(time, relay_to(listener)); }, join_);
  }

  // Under StepRule::Tick, ends the open step now rather than when a later time comes.
  template <class Listener = CountOnly>
  void end_tick(Listener&& listener = {}) {
    std::visit([&](auto& join) { join.end_tick(relay_to(listener)); }, join_);
  }

  // The input has ended: every tuple expires, so that an outer join reports the last of its unmatched.
  template <class Listener = CountOnly>
  void finish(Listener&& listener = {}) {
    std::visit([&](auto& join) { join.finish(relay_to(listener)); }, join_);
  }

  // A lower limit sheds at once, or when an open tick ends.
  template <class Listener = CountOnly>
  void set_memory(std::size_t tuples, Listener&& listener = {}) {
    std::visit([&](auto& join) { join.resize(tuples, relay_to(listener)); }, join_);
  }

  [[nodiscard]] std::size_t memory() const {
    return std::visit([](const auto& join) { return join.config().memory; }, join_);
  }
  [[nodiscard]] std::size_t size() const {
    return std::visit([](const auto& join) { return join.size(); }, join_);
  }
  // Both are zero unless tuples have sizes.
  [[nodiscard]] std::size_t bytes() const {
    return std::visit([](const auto& join) { return join.bytes(); }, join_);
  }
  [[nodiscard]] std::size_t footprint() const {
    return std::visit([](const auto& join) { return join.footprint(); }, join_);
  }
  [[nodiscard]] const JoinCounts& counts() const {
    return *std::visit([](const auto& join) { return &join.counts(); }, join_);
  }

  // The tuples, the counts and all that the policy has learnt. StateArchive says which keys and payloads it
  // takes.
  [[nodiscard]] std::string save() const requires SavesState<Policy> {
    saved_state::Writer archive(identity());
    std::visit([&](auto& join) { archive(join); }, const_cast<Operator&>(join_));
    return archive.finish();
  }

  // Goes on from there. Throws StateError, and changes nothing, if that is damaged or if its join was
  // constructed otherwise.
  void restore(std::string_view saved) requires SavesState<Policy> {
    saved_state::Reader archive(saved, identity());
    std::visit([&](auto& join) { archive(join); }, join_);
    archive.finish();
  }

 private:
  using Payload = std::variant<Left, Right>;
  // The store with statistics serves only batches, and a swept table would keep a key past its tuples.
  static constexpr StoreKind kWanted = store_kind_of<Policy>();
  static constexpr StoreKind kPlainStore =
      kWanted == StoreKind::General || (kWanted != StoreKind::Statistics && std::is_trivially_copyable_v<Key>)
          ? kWanted
          : StoreKind::Linked;
  using General = Join<Key, Payload, Policy, Hash>;
  using Plain = Join<Key, Payload, Policy, Hash, kPlainStore>;
  using Operator =
      std::conditional_t<std::same_as<General, Plain>, std::variant<General>, std::variant<General, Plain>>;

  static Operator make_operator(const JoinConfig& config, const Parameters& parameters) {
    if (config.is_plain()) return Operator(std::in_place_type<Plain>, config, parameters);
    return Operator(std::in_place_type<General>, config, parameters);
  }

  static std::uint64_t digest_of(const JoinConfig& config, const Parameters& parameters) {
    const auto word = [](auto setting) { return static_cast<std::uint64_t>(setting); };
    return saved_state::digest_of(
        {word(config.interval.lower), word(config.interval.upper), config.memory, word(config.step),
         word(config.split), config.seed, word(config.limits_bytes()), config.bytes.value_or(kUnlimited),
         config.budget.value_or(kUnlimited), config.row_bytes, word(config.match), word(config.outer),
         word(config.weight_of), sizeof(Key), sizeof(Left), sizeof(Right)},
        parameters);
  }

  // The tables hold hashes, so the function must be the same too.
  [[nodiscard]] std::uint64_t identity() const {
    std::string_view name;
    if constexpr (requires { Policy::kInfo.name; }) name = Policy::kInfo.name;
    return saved_state::digest_of(name, mix(settings_) + Hash{}(Key{}));
  }

  static constexpr double kMaxWeight = 1e100;
  static constexpr std::size_t kMaxSize = 1'000'000'000'000;

  template <class Listener>
  struct Relay {
    Listener& listener;

    void operator()(const Payload& left, const Payload& right) const {
      listener(std::get<0>(left), std::get<1>(right));
    }

    void unmatched(const Payload& payload, Departure why) const {
      if constexpr (requires { listener.left_unmatched(std::get<0>(payload), why); }) {
        if (payload.index() == 0) listener.left_unmatched(std::get<0>(payload), why);
      }
      if constexpr (requires { listener.right_unmatched(std::get<1>(payload), why); }) {
        if (payload.index() == 1) listener.right_unmatched(std::get<1>(payload), why);
      }
    }

    void departed(const Payload& payload, Departure why) const {
      if constexpr (requires { listener.left_departed(std::get<0>(payload), why); }) {
        if (payload.index() == 0) listener.left_departed(std::get<0>(payload), why);
      }
      if constexpr (requires { listener.right_departed(std::get<1>(payload), why); }) {
        if (payload.index() == 1) listener.right_departed(std::get<1>(payload), why);
      }
    }
  };

  template <class Listener>
  static Relay<Listener> relay_to(Listener& listener) {
    return {listener};
  }

  template <class Listener>
  [[gnu::flatten]] std::size_t push(KeyedEvent<Key, Payload>&& event, Listener& listener,
                                    const Attributes& attributes) {
    // A NaN would break the order of a policy's ranks.
    const bool is_in_range = attributes.weight >= 0 && attributes.weight <= kMaxWeight &&
                             attributes.completeness >= 0 && attributes.completeness <= 1 &&
                             attributes.size <= kMaxSize && attributes.waiting_bytes < kUnlimited / 2;
    if (!is_in_range)
      throw std::invalid_argument(
          "BoundedJoin: give a weight from 0 to 1e100, a completeness from 0 to 1, and a size up to 1e12");
    return std::visit([&](auto& join) { return join.push(std::move(event), relay_to(listener), attributes); },
                      join_);
  }

  Operator join_;
  std::uint64_t settings_;
};

}  // namespace spillway
