// Spillway's own policy for several streams. As for two, it drops the tuple that promises the fewest results
// per unit of time held. If another stream has n held partners for a tuple, and e more are expected during a
// stay, the stay makes
//
//   Π (n + e) - Π n
//
// results. So a tuple is worth nothing once an earlier member is gone and cannot come again, or once its
// result is complete and no more events are expected.
//
// Only the two ends of a group compete. A key is ranked anew when a tuple of it has come or gone, and each in
// turn.
#pragma once

#include <spillway/algorithms/multi/arrival_model.hpp>
#include <spillway/core/support/indexed_heap.hpp>

namespace spillway {

class MultiAdaptive : public MultiPolicy {
 public:
  static constexpr JoinPolicyInfo kInfo{
      .name = "adaptive", .summary = "learns which partial results will be completed, and when"};

  MultiAdaptive(const MultiJoinConfig& config, const Parameters& /*parameters*/)
      : links_(config.links), model_(config) {}

  void observe(const MultiArrival& arrival, const HeldStreams& held) override {
    model_.observe(arrival, of_arrival_);
    if (arrival.key != kNoSlot) note_arrival(arrival.key, held);
    turns_owed_ = std::min<std::size_t>(turns_owed_ + 1, held.key_slots());
  }

  void admitted(Slot slot, const HeldStreams& held) override {
    if (held.size_of_key(held[slot].key) > 1) return;
    note_arrival(held[slot].key, held);
    keys_.push(held[slot].key, 0);
  }

  void leaving(Slot slot, const HeldStreams& held) override {
    held.size_of_key(held[slot].key) == 1 ? keys_.erase(held[slot].key) : note_change(held[slot].key);
  }

  Slot victim(const HeldStreams& held) override {
    constexpr int kMaxRechecks = 8;
    for (const KeySlot key : changed_) {
      notes_[key].has_changed = false;
      rank_key(key, held);
    }
    changed_.clear();
    for (; turns_owed_ > 0; --turns_owed_)
      rank_key(turn_ = turn_ + 1 < held.key_slots() ? turn_ + 1 : 1, held);
    for (int check = 0; check < kMaxRechecks && notes_[keys_.top().id].ranked_at != held.now(); ++check)
      rank_key(keys_.top().id, held);
    return notes_[keys_.top().id].lowest;
  }

  [[nodiscard]] std::size_t statistics_bytes() const override {
    return model_.bytes() + keys_.bytes() + bytes_of(notes_, prospects_, changed_);
  }

  void serialize(StateArchive& archive) override {
    archive(model_, keys_, notes_, prospects_, changed_, turn_, turns_owed_);
  }

 private:
  using Moment = multi_adaptive::Moment;
  using Prospect = multi_adaptive::Prospect;

  static constexpr std::array kStays{0.0625F, 0.125F, 0.25F, 0.5F, 0.75F, 1.0F};  // of the rest of a life

  struct Note {
    Time last_event = 0;
    Time ranked_at = 0;
    Slot lowest = kNoSlot;
    bool has_changed = false;
  };

  void note_arrival(KeySlot key, const HeldStreams& held) {
    grown_to(notes_, key).last_event = held.now();
    grown_to(prospects_, (key + 1) * held.streams() - 1);
    std::copy_n(of_arrival_.begin(), held.streams(), &prospects_[key * held.streams()]);
    note_change(key);
  }

  void note_change(KeySlot key) {
    if (!std::exchange(notes_[key].has_changed, true)) append(changed_, key);
  }

  [[gnu::noinline]] void rank_key(KeySlot key, const HeldStreams& held) {
    if (held.size_of_key(key) == 0) return;
    Note& note = notes_[key];
    float least = HUGE_VALF;
    const auto consider = [&](Slot slot) {
      const float rank = rank_of(slot, held);
      if (rank < least) note.lowest = slot;
      least = std::min(least, rank);
    };
    for (std::size_t stream = 0; stream < held.streams(); ++stream) {
      const StreamGroup group = held.group(key, stream);
      if (!group.empty()) consider(group.front().slot);
      if (group.size() > 1) consider(group.back().slot);
    }
    note.ranked_at = held.now();
    keys_.update(key, least);
  }

  // What one other stream has for a tuple.
  struct Partners {
    float held = 0;
    std::array<float, kStays.size()> expected{};
  };

  // The most results per life that the tuple can expect, however long it then stays.
  [[nodiscard, gnu::noinline]] float rank_of(Slot slot, const HeldStreams& held) const {
    // A dropped tuple never returns, so a brief peak must not push out one that pays for longer.
    constexpr float kHandicap = 0.1F;
    const StreamTuple& tuple = held[slot];
    // The ages that follow are since the key's last event.
    const Time last_event = notes_[tuple.key].last_event;
    const float now = model_.share_of(static_cast<double>(elapsed(last_event, held.now())));
    const auto born = -static_cast<double>(elapsed(tuple.time, last_event));
    const auto age_at = [&](double offset) { return std::max(model_.share_of(born + offset), now); };
    const float rest = age_at(static_cast<double>(links_.reach(tuple.stream)) + 1) - now;
    const std::size_t silence = Moment(now).bin;

    std::array<Partners, kMaxStreams - 1> others;
    std::size_t count = 0;
    float all_expected = 0;
    for (std::size_t stream = 0; stream < held.streams(); ++stream) {
      if (stream == tuple.stream) continue;
      Partners& partners = others[count++];
      const PartnerTimes times = links_.partner_times(tuple.stream, tuple.time, stream);
      partners.held = static_cast<float>(members_in(held.group(tuple.key, stream), times).size());
      if (partners.held == 0 && times.last < held.now()) return 0;
      const Interval& offsets = links_.offsets(tuple.stream, stream);
      const float first = age_at(static_cast<double>(offsets.lower));
      const float end = age_at(static_cast<double>(offsets.upper) + 1);
      const Prospect& prospect = prospects_[tuple.key * held.streams() + stream];
      const multi_adaptive::ArrivalCurve& curve = model_.curve(prospect);
      const float too_early = curve.arrivals_by(silence, Moment(first));
      for (std::size_t stay = 0; stay < kStays.size(); ++stay) {
        const Moment until(std::clamp(now + kStays[stay] * rest, first, end));
        partners.expected[stay] = prospect.weight * (curve.arrivals_by(silence, until) - too_early);
      }
      all_expected += partners.expected.back();
    }
    // A stay is cut short where more partners would come than half of the memory holds.
    const float room = static_cast<float>(held.size() + held.streams()) / 2;
    const double part = room / std::max(all_expected, room);
    double best = 0;
    for (std::size_t stay = 0; stay < kStays.size(); ++stay) {
      double made = 1;
      double by_then = 1;
      for (const Partners& partners : std::span(others).first(count)) {
        made *= partners.held;
        by_then *= partners.held + part * partners.expected[stay];
      }
      best = std::max(best, (by_then - made) / (kStays[stay] * rest + kHandicap));
    }
    return static_cast<float>(std::min(best / (part * tuple.cost), 1e38));
  }

  StreamLinks links_;
  multi_adaptive::ArrivalModel model_;
  IndexedHeap<float> keys_;          // each by its lowest tuple
  std::vector<Note> notes_;          // by key
  std::vector<Prospect> prospects_;  // by key, then by stream
  PerStream<Prospect> of_arrival_{};
  std::vector<KeySlot> changed_;
  KeySlot turn_ = 0;
  std::size_t turns_owed_ = 0;
};

}  // namespace spillway
