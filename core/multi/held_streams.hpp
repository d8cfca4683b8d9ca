// The memory of a join of several streams. Policies get a read-only view.
#pragma once

#include <span>
#include <vector>

#include <spillway/core/join/held_sides.hpp>
#include <spillway/core/multi/stream_links.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/flat_array.hpp>
#include <spillway/core/support/salt.hpp>

namespace spillway {

struct StreamTuple {
  Time time = 0;
  std::uint64_t sequence = 0;  // how many events came before it
  Neighbours in_stream{};
  KeySlot key = kNoSlot;
  float cost = 1;  // what a policy divides its expected results by: 1 unless tuples have sizes
  std::uint32_t stream = 0;
};

// A tuple in its group, which is those of one key and stream in order of arrival.
struct GroupMember {
  Time time;
  Slot slot;
};
using StreamGroup = std::span<const GroupMember>;

inline StreamGroup members_in(StreamGroup group, const PartnerTimes& times) {
  if (group.empty() || (times.first <= group.front().time && group.back().time <= times.last)) return group;
  const auto first =
      std::ranges::partition_point(group, [&](const GroupMember& one) { return one.time < times.first; });
  return {first, std::partition_point(first, group.end(),
                                      [&](const GroupMember& one) { return one.time <= times.last; })};
}

// Slot 0 and key 0 are dummies, which hold nothing.
class HeldStreams {
 public:
  explicit HeldStreams(std::size_t streams) : streams_(streams), groups_(streams) {}

  [[nodiscard]] std::size_t streams() const { return streams_; }
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  // How many keys have a tuple, and the end of the slots that any has had.
  [[nodiscard]] std::size_t keys() const { return held_keys_; }
  [[nodiscard]] KeySlot key_slots() const { return static_cast<KeySlot>(keys_.size()); }

  [[nodiscard]] const StreamTuple& operator[](Slot slot) const { return tuples_[slot]; }
  [[nodiscard]] bool holds(Slot slot) const { return slot < tuples_.size() && tuples_[slot].key != kNoSlot; }
  [[nodiscard]] Age age(Slot slot) const { return elapsed(tuples_[slot].time, now_); }
  [[nodiscard]] const TupleList& stream(std::size_t stream) const { return lists_[stream]; }

  [[nodiscard]] std::uint64_t hash(KeySlot key) const { return keys_[key].hash; }
  [[nodiscard]] std::uint32_t size_of_key(KeySlot key) const { return keys_[key].size; }
  [[nodiscard]] StreamGroup group(KeySlot key, std::size_t stream) const {
    const Members& members = groups_[key * streams_ + stream];
    return StreamGroup(members.all).subspan(members.first);
  }
  [[nodiscard]] StreamGroup group_of(Slot slot) const {
    return group(tuples_[slot].key, tuples_[slot].stream);
  }

  [[nodiscard]] Slot oldest() const {
    return oldest_among([&](std::size_t stream) { return lists_[stream].oldest; });
  }
  [[nodiscard]] Slot oldest_of_key(KeySlot key) const {
    return oldest_among([&](std::size_t stream) {
      return group(key, stream).empty() ? kNoSlot : group(key, stream).front().slot;
    });
  }
  [[nodiscard]] Slot newest() const {
    Slot newest = kNoSlot;
    // Adding one wraps the dummy's sequence round to the lowest.
    for (const TupleList& list : std::span(lists_).first(streams_))
      newest = tuples_[list.newest].sequence + 1 > tuples_[newest].sequence + 1 ? list.newest : newest;
    return newest;
  }

  // The rest is for the owner, which numbers the keys. The dummy is never older than zero.
  void set_now(Time now) { tuples_[kNoSlot].time = now_ = now; }

  [[nodiscard]] KeySlot find_key(std::uint32_t number) const {
    KeySlot key = buckets_[bucket_of(number)];
    while (key != kNoSlot && keys_[key].number != number) key = keys_[key].next;
    return key;
  }

  KeySlot add_key(std::uint32_t number, std::uint64_t hash) {
    if (free_key_ == kNoSlot) grow_keys();
    const KeySlot key = std::exchange(free_key_, keys_[free_key_].next);
    keys_[key] = {hash, number, std::exchange(buckets_[bucket_of(number)], key), 0};
    ++held_keys_;
    return key;
  }

  Slot add(StreamTuple tuple) {
    if (free_slot_ == kNoSlot) grow_tuples();
    const Slot slot = std::exchange(free_slot_, tuples_[free_slot_].in_stream.newer);
    TupleList& list = lists_[tuple.stream];
    tuple.in_stream = {list.newest, kNoSlot};
    tuples_[slot] = tuple;
    (list.newest == kNoSlot ? list.oldest : tuples_[list.newest].in_stream.newer) = slot;
    list.newest = slot;
    append(groups_[tuple.key * streams_ + tuple.stream].all, {tuple.time, slot});
    ++list.size;
    ++keys_[tuple.key].size;
    ++size_;
    return slot;
  }

  void remove(Slot slot) {
    StreamTuple& tuple = tuples_[slot];
    leave_group(groups_[tuple.key * streams_ + tuple.stream], slot);
    TupleList& list = lists_[tuple.stream];
    const auto [older, newer] = tuple.in_stream;
    (older == kNoSlot ? list.oldest : tuples_[older].in_stream.newer) = newer;
    (newer == kNoSlot ? list.newest : tuples_[newer].in_stream.older) = older;
    tuple.in_stream.newer = std::exchange(free_slot_, slot);
    --list.size;
    --size_;
    const KeySlot key = std::exchange(tuple.key, kNoSlot);
    if (--keys_[key].size == 0) remove_key(key);
  }

  void serialize(StateArchive& archive) {
    archive(tuples_, lists_, groups_, keys_, buckets_, salt_, now_, size_, held_keys_, free_slot_, free_key_);
  }

 private:
  struct KeyEntry {
    std::uint64_t hash = 0;
    std::uint32_t number = 0;
    KeySlot next = kNoSlot;  // in its bucket, or among the free
    std::uint32_t size = 0;
  };

  // An array, so that counting can search it by time.
  struct Members {
    std::vector<GroupMember> all;
    std::uint32_t first = 0;  // those before it have left

    void serialize(StateArchive& archive) { archive(all, first); }
  };

  template <class SlotOf>
  [[nodiscard]] Slot oldest_among(SlotOf slot_of) const {
    Slot oldest = slot_of(0);
    for (std::size_t stream = 1; stream < streams_; ++stream)
      oldest = tuples_[slot_of(stream)].sequence < tuples_[oldest].sequence ? slot_of(stream) : oldest;
    return oldest;
  }

  [[nodiscard]] std::size_t bucket_of(std::uint32_t number) const {
    return salt_(mix(number)) & (buckets_.size() - 1);
  }

  void leave_group(Members& members, Slot slot) {
    constexpr std::size_t kRoomAlwaysKept = 4;
    std::vector<GroupMember>& all = members.all;
    if (all[members.first].slot == slot) {
      ++members.first;
    } else {
      close_gap(members, slot);
    }
    if (2 * std::size_t{members.first} < all.size()) return;
    all.erase(all.begin(), all.begin() + std::exchange(members.first, 0));
    if (all.capacity() > kRoomAlwaysKept && all.capacity() > 4 * all.size()) all.shrink_to_fit();
  }

  // From whichever end is nearer.
  [[gnu::noinline]] void close_gap(Members& members, Slot slot) {
    const auto first = members.all.begin() + members.first;
    const auto gap = std::partition_point(first, members.all.end(), [&](const GroupMember& one) {
      return tuples_[one.slot].sequence < tuples_[slot].sequence;
    });
    if (gap - first >= members.all.end() - gap) return void(members.all.erase(gap));
    std::move_backward(first, gap, gap + 1);
    ++members.first;
  }

  void remove_key(KeySlot key) {
    KeySlot* link = &buckets_[bucket_of(keys_[key].number)];
    while (*link != key) link = &keys_[*link].next;
    *link = std::exchange(keys_[key].next, std::exchange(free_key_, key));
    --held_keys_;
  }

  [[gnu::noinline, gnu::cold]] void grow_keys() {
    if (2 * keys_.size() > buckets_.size()) {
      buckets_.assign(2 * buckets_.size(), kNoSlot);
      for (KeySlot key = 1; key < keys_.size(); ++key)  // none is free
        keys_[key].next = std::exchange(buckets_[bucket_of(keys_[key].number)], key);
    }
    free_key_ = key_slots();
    keys_.lengthen(keys_.size() + 1);
    groups_.resize(keys_.size() * streams_);
  }

  [[gnu::noinline, gnu::cold]] void grow_tuples() {
    if (tuples_.size() == UINT32_MAX) throw std::length_error("a join holds fewer than 2^32 tuples");
    free_slot_ = static_cast<Slot>(tuples_.size());
    tuples_.lengthen(tuples_.size() + 1);
  }

  std::size_t streams_;
  FlatArray<StreamTuple> tuples_{1, StreamTuple{.time = kEarliest, .sequence = UINT64_MAX}};
  PerStream<TupleList> lists_{};
  std::vector<Members> groups_;  // by key, then by stream
  FlatArray<KeyEntry> keys_ = FlatArray<KeyEntry>(1, KeyEntry{});
  std::vector<KeySlot> buckets_ = std::vector<KeySlot>(1024, kNoSlot);
  Salt salt_;
  Time now_ = kEarliest;
  std::size_t size_ = 0;
  std::size_t held_keys_ = 0;
  Slot free_slot_ = kNoSlot;
  KeySlot free_key_ = kNoSlot;
};

}  // namespace spillway
