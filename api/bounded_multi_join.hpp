// A join of two to eight streams in bounded memory, over the caller's own types. docs/streams.md describes
// it.
#pragma once

#include <optional>
#include <unordered_map>

#include <spillway/algorithms/multi/adaptive.hpp>
#include <spillway/baselines/multi/by_shares.hpp>
#include <spillway/baselines/multi/plain.hpp>
#include <spillway/core/known_parameters.hpp>
#include <spillway/core/multi/multi_join.hpp>
#include <spillway/core/saved_state.hpp>

namespace spillway {

// A listener must not call back into the join, nor throw. It may offer
//
//   void operator()(std::span<const Payload* const>);               a result, by stream; without it they are
//   counted void departed(std::size_t stream, const Payload&, Departure);   a tuple left, or was never held
template <std::equality_comparable Key, std::movable Payload,
          std::derived_from<MultiPolicy> Policy = MultiAdaptive, class Hash = std::hash<Key>>
class BoundedMultiJoin {
 public:
  struct NoListener {};

  // Throws std::invalid_argument for a parameter that the policy cannot take.
  explicit BoundedMultiJoin(const MultiJoinConfig& config, const Parameters& parameters = {})
      : join_(config, make_multi_policy<Policy>(config, known_to<Policy>(parameters))),
        identity_(identity_of(config, parameters)) {}

  // Streams count from 0. Returns how many results the event made. An event from before the latest time meets
  // nothing, is not held, and is counted as late. `size` is in bytes.
  //
  // A stream or size out of range throws std::invalid_argument, and changes nothing. Once the results in all
  // reach 2^64 - 1, each event is still taken, but throws std::overflow_error.
  template <class Listener = NoListener>
  std::uint64_t push(std::size_t stream, Time time, Key key, Payload payload, Listener&& listener = {},
                     std::size_t size = 1) {
    constexpr std::size_t kMaxSize = 1'000'000'000'000;
    if (stream >= join_.held().streams() || size > kMaxSize)
      throw std::invalid_argument("BoundedMultiJoin: give one of its streams, from 0, and a size up to 1e12");
    advance_to(time, listener);
    const std::uint64_t hash = mix(Hash{}(key));
    Tuple arrival{std::move(key), std::move(payload)};
    const std::uint32_t number = add_use(arrival.key);
    Relay<Listener> relay(*this, listener, &arrival, stream);
    const Attributes attributes{.size = size};
    const std::uint64_t results = join_.push({time, hash, &attributes, number, side_for(stream)}, relay);
    if (counts().results == kTooManyResults)
      throw std::overflow_error("BoundedMultiJoin: too many results to count");
    return results;
  }

  // Moves time on without an event, so that an idle join lets go of what has expired.
  template <class Listener = NoListener>
  void advance_to(Time time, Listener&& listener = {}) {
    Relay<Listener> relay(*this, listener);
    join_.advance_to(time, relay);
  }

  // The input has ended, so every tuple expires.
  template <class Listener = NoListener>
  void finish(Listener&& listener = {}) {
    Relay<Listener> relay(*this, listener);
    join_.finish(relay);
  }

  // A lower limit sheds at once.
  template <class Listener = NoListener>
  void set_memory(std::size_t tuples, Listener&& listener = {}) {
    Relay<Listener> relay(*this, listener);
    join_.resize(tuples, relay);
  }

  [[nodiscard]] std::size_t memory() const { return join_.memory(); }
  [[nodiscard]] std::size_t size() const { return join_.held().size(); }
  // Both are zero unless tuples have sizes.
  [[nodiscard]] std::size_t bytes() const { return join_.bytes(); }
  [[nodiscard]] std::size_t footprint() const { return join_.footprint(); }
  [[nodiscard]] const JoinCounts& counts() const { return join_.counts(); }

  // As those of BoundedJoin.
  [[nodiscard]] std::string save() const requires SavesState<Policy> {
    saved_state::Writer archive(identity_);
    const_cast<BoundedMultiJoin*>(this)->transfer(archive);
    return archive.finish();
  }
  void restore(std::string_view saved) requires SavesState<Policy> {
    saved_state::Reader archive(saved, identity_);
    transfer(archive);
    archive.finish();
  }

 private:
  struct Tuple {
    Key key;
    Payload payload;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(key, payload);
    }
  };

  struct KeyUse {
    std::uint32_t number = 0;
    std::uint32_t tuples = 0;
  };

  template <class Listener>
  class Relay final : public MultiListener {
   public:
    Relay(BoundedMultiJoin& owner, Listener& listener, Tuple* arrival = nullptr, std::size_t stream = 0)
        : owner_(owner), listener_(listener), arrival_(arrival), stream_(stream) {}

    void met(std::uint64_t /*results*/, [[maybe_unused]] ResultFinder& finder) override {
      if constexpr (std::invocable<Listener&, std::span<const Payload* const>>) {
        finder.list([this](std::span<const Slot> slots) {
          PerStream<const Payload*> members{};
          for (std::size_t stream = 0; stream < slots.size(); ++stream)
            members[stream] = &tuple_in(slots[stream]).payload;
          listener_(std::span<const Payload* const>(members.data(), slots.size()));
        });
      }
    }

    void admitted(Slot slot) override { grown_to(owner_.tuples_, slot).emplace(std::move(*arrival_)); }

    void departed(Slot slot, [[maybe_unused]] Departure why) override {
      const Tuple& tuple = tuple_in(slot);
      if constexpr (requires { listener_.departed(stream_, tuple.payload, why); })
        listener_.departed(slot == kNoSlot ? stream_ : owner_.join_.held()[slot].stream, tuple.payload, why);
      owner_.remove_use(tuple.key);
      if (slot != kNoSlot) owner_.tuples_[slot].reset();
    }

   private:
    [[nodiscard]] const Tuple& tuple_in(Slot slot) const {
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the operator names only slots that it holds
      return slot == kNoSlot ? *arrival_ : *owner_.tuples_[slot];
    }

    BoundedMultiJoin& owner_;
    Listener& listener_;
    Tuple* arrival_;
    std::size_t stream_;
  };

  static std::uint64_t identity_of(const MultiJoinConfig& config, const Parameters& parameters) {
    const StreamLinks& links = config.links;
    std::uint64_t digest = saved_state::digest_of(
        {links.is_chain() ? 1U : 0U, config.memory, config.seed, config.limits().limits_bytes() ? 1U : 0U,
         config.bytes.value_or(kUnlimited), config.budget.value_or(kUnlimited), config.row_bytes, sizeof(Key),
         sizeof(Payload)},
        parameters);
    for (std::size_t stream = 1; stream < links.streams(); ++stream) {
      const auto [lower, upper] = links.offsets(stream - 1, stream);
      digest = saved_state::digest_of({digest, static_cast<Age>(lower), static_cast<Age>(upper)}, {});
    }
    if constexpr (requires { Policy::kInfo.name; })
      digest = saved_state::digest_of(Policy::kInfo.name, digest);
    // The tables hold hashes, so the function must be the same too.
    if constexpr (std::default_initializable<Key>) digest = mix(digest) + Hash{}(Key{});
    return digest;
  }

  std::uint32_t add_use(const Key& key) {
    KeyUse& use = keys_[key];
    if (use.tuples++ > 0) return use.number;
    if (free_numbers_.empty()) return use.number = static_cast<std::uint32_t>(keys_.size());
    use.number = free_numbers_.back();
    free_numbers_.pop_back();
    return use.number;
  }

  void remove_use(const Key& key) {
    const auto found = keys_.find(key);
    if (--found->second.tuples > 0) return;
    free_numbers_.push_back(found->second.number);
    keys_.erase(found);
  }

  void transfer(StateArchive& archive) { archive(join_, tuples_, keys_, free_numbers_); }

  MultiJoin join_;
  std::uint64_t identity_;
  std::vector<std::optional<Tuple>> tuples_;  // by slot
  std::unordered_map<Key, KeyUse, Hash> keys_;
  std::vector<std::uint32_t> free_numbers_;
};

}  // namespace spillway
