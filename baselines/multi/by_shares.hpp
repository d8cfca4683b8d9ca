// PROB and LIFE for several streams. P(x) is the product, over the other streams, of the share of their
// events so far that carry x's key. With two, these are the policies of Das, Gehrke and Riedewald,
// "Approximate Join Processing Over Data Streams" (SIGMOD 2003).
//
// Only a group's oldest tuple competes, and with sizes it stands for the group. Counts only rise, so a
// remembered rank is a lower bound, and is brought up to date only when its group would lose.
#pragma once

#include <cmath>

#include <spillway/baselines/join/falling_ranks.hpp>
#include <spillway/core/multi/multi_policy.hpp>
#include <spillway/core/support/hash_table.hpp>
#include <spillway/core/support/indexed_heap.hpp>

namespace spillway {

// P(x) is partners(x) × total(its stream), over a denominator that all tuples share.
class StreamShares {
 public:
  explicit StreamShares(const MultiJoinConfig& config) : has_budget_(config.budget.has_value()) {}

  void add(const MultiArrival& arrival) {
    ++counts_[place_of(arrival.hash, arrival.stream)];
    ++totals_[arrival.stream];
  }

  // For each unit of its cost.
  [[nodiscard, gnu::noinline]] double partners(Slot slot, const HeldStreams& held) const {
    double product = 1;
    for (std::size_t stream = 0; stream < held.streams(); ++stream) {
      if (stream != held[slot].stream)
        product *= static_cast<double>(counts_.get(place_of(held.hash(held[slot].key), stream)));
    }
    return product / held[slot].cost;
  }
  [[nodiscard]] std::uint64_t total(std::size_t stream) const { return totals_[stream]; }

  [[nodiscard]] std::size_t bytes() const {
    return has_budget_ ? counts_.bytes_with_growth() : counts_.bytes();
  }
  void serialize(StateArchive& archive) { archive(counts_, totals_); }

 private:
  static std::uint64_t place_of(std::uint64_t hash, std::size_t stream) { return mix(mix(hash) + stream); }

  bool has_budget_;
  HashTable<std::uint64_t> counts_;
  PerStream<std::uint64_t> totals_{};
};

class MultiProb : public MultiPolicy {
 public:
  static constexpr JoinPolicyInfo kInfo{.name = "prob",
                                        .summary = "drops the key that the other streams have sent least"};

  MultiProb(const MultiJoinConfig& config, const Parameters& /*parameters*/) : shares_(config) {}

  void observe(const MultiArrival& arrival, const HeldStreams& /*held*/) override { shares_.add(arrival); }

  void admitted(Slot slot, const HeldStreams& held) override {
    if (held.group_of(slot).size() == 1) groups_[held[slot].stream].push(held[slot].key, rank_of(slot, held));
  }

  // Whatever leaves is its group's oldest.
  void leaving(Slot slot, const HeldStreams& held) override {
    const StreamGroup group = held.group_of(slot);
    if (group.size() == 1) return groups_[held[slot].stream].erase(held[slot].key);
    groups_[held[slot].stream].update(held[slot].key, rank_of(group[1].slot, held));
  }

  Slot victim(const HeldStreams& held) override {
    for (;;) {
      std::size_t lowest = 0;
      Rank least{HUGE_VAL, 0};
      for (std::size_t stream = 0; stream < held.streams(); ++stream) {
        if (groups_[stream].empty()) continue;
        Rank rank = groups_[stream].top().rank;
        rank.partners *= static_cast<double>(shares_.total(stream));
        if (rank < least) lowest = stream;
        least = std::min(least, rank);
      }
      const auto [remembered, key] = groups_[lowest].top();
      const Slot slot = held.group(key, lowest).front().slot;
      const Rank current = rank_of(slot, held);
      if (!(remembered < current)) return slot;
      groups_[lowest].update(key, current);
    }
  }

  [[nodiscard]] std::size_t statistics_bytes() const override {
    std::size_t bytes = shares_.bytes();
    for (const IndexedHeap<Rank>& groups : groups_) bytes += groups.bytes();
    return bytes;
  }
  void serialize(StateArchive& archive) override { archive(shares_, groups_); }

 private:
  struct Rank {
    double partners = 0;
    std::uint64_t sequence = 0;

    bool operator<(const Rank& rival) const {
      return partners < rival.partners || (partners == rival.partners && sequence < rival.sequence);
    }
  };

  [[nodiscard]] Rank rank_of(Slot slot, const HeldStreams& held) const {
    return {shares_.partners(slot, held), held[slot].sequence};
  }

  StreamShares shares_;
  PerStream<IndexedHeap<Rank>> groups_;
};

class MultiLife : public MultiPolicy {
 public:
  static constexpr JoinPolicyInfo kInfo{.name = "life", .summary = "prob's rank times the lifetime left"};

  MultiLife(const MultiJoinConfig& config, const Parameters& /*parameters*/)
      : shares_(config), scale_(config.limits().has_own_sizes() ? 0x1p32 : 1) {
    // A later event may carry the current time, so that time still counts.
    for (std::size_t stream = 0; stream < config.links.streams(); ++stream)
      groups_.emplace_back(config.links.reach(stream) + 1);
  }

  void observe(const MultiArrival& arrival, const HeldStreams& /*held*/) override { shares_.add(arrival); }

  void admitted(Slot slot, const HeldStreams& held) override {
    if (held.group_of(slot).size() == 1) groups_[held[slot].stream].add(held[slot].key, line_of(slot, held));
  }

  void leaving(Slot slot, const HeldStreams& held) override {
    const StreamGroup group = held.group_of(slot);
    if (group.size() == 1) return groups_[held[slot].stream].erase(held[slot].key);
    groups_[held[slot].stream].change(held[slot].key, line_of(group[1].slot, held));
  }

  Slot victim(const HeldStreams& held) override {
    for (;;) {
      const std::size_t stream = stream_of_lowest(held.now());
      const FallingRanks::Player& lowest = groups_[stream].lowest(held.now());
      const Slot slot = held.group(lowest.id, stream).front().slot;
      const Line current = line_of(slot, held);
      if (current.slope == kMaxSlope) {
        scale_down(held);
      } else if (current.slope == lowest.line.slope) {
        return slot;
      } else {
        groups_[stream].change(lowest.id, current);
      }
    }
  }

  [[nodiscard]] std::size_t statistics_bytes() const override {
    std::size_t bytes = shares_.bytes();
    for (const FallingRanks& groups : groups_) bytes += groups.bytes();
    return bytes;
  }
  void serialize(StateArchive& archive) override {
    archive(shares_, scale_);
    for (FallingRanks& groups : groups_) archive(groups);
  }

 private:
  using Line = FallingRanks::Line;
  // A product of seven counts can pass any word. Slopes stop here, which matters only once a victim's does.
  static constexpr std::uint64_t kMaxSlope = std::uint64_t{1} << 62U;

  [[nodiscard]] Line line_of(Slot slot, const HeldStreams& held) const {
    const double slope = std::min(shares_.partners(slot, held) * scale_, static_cast<double>(kMaxSlope));
    return {static_cast<std::uint64_t>(slope), held[slot].time, held[slot].sequence};
  }

  [[gnu::noinline, gnu::cold]] void scale_down(const HeldStreams& held) {
    scale_ *= 0x1p-16;
    for (KeySlot key = 1; key < held.key_slots(); ++key) {
      for (std::size_t stream = 0; stream < held.streams(); ++stream) {
        if (const StreamGroup group = held.group(key, stream); !group.empty())
          groups_[stream].change(key, line_of(group.front().slot, held));
      }
    }
  }

  std::size_t stream_of_lowest(Time now) {
    std::size_t lowest = 0;
    const Line* least = nullptr;
    for (std::size_t stream = 0; stream < groups_.size(); ++stream) {
      const FallingRanks::Player& player = groups_[stream].lowest(now);
      if (player.id == kNoSlot) continue;
      if (least != nullptr) {
        const auto order = compare_products(groups_[stream].rank(player.line, now), shares_.total(stream),
                                            groups_[lowest].rank(*least, now), shares_.total(lowest));
        if (std::is_eq(order) ? player.line.sequence > least->sequence : std::is_gt(order)) continue;
      }
      lowest = stream;
      least = &player.line;
    }
    return lowest;
  }

  StreamShares shares_;
  double scale_;
  std::vector<FallingRanks> groups_;  // by stream
};

}  // namespace spillway
