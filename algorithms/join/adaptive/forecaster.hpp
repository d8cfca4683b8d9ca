// Predicts a tuple's results, from its age, the past of its key, its class and the timetable.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <spillway/algorithms/join/adaptive/allowance.hpp>
#include <spillway/algorithms/join/adaptive/key_history.hpp>
#include <spillway/algorithms/join/adaptive/learner.hpp>
#include <spillway/algorithms/join/adaptive/timetable.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway::adaptive {

class Forecaster {
 public:
  Forecaster(const JoinConfig& config, std::size_t tuples)
      : tick_passed_(config.step == StepRule::Tick ? 1 : 0.5F),
        allowance_(allowance_for(config, tuples)),
        learner_(config, allowance_.probes) {
    learner_.set_memory(tuples);
    resize_history();
    if (allowance_.has_timetable) timetable_.emplace(std::max(config.interval.window(), Age{1}));
  }

  void prefetch(std::uint64_t hash) const {
    history_.prefetch(hash);
    learner_.prefetch(hash);
  }

  [[nodiscard]] std::size_t bytes() const {
    return sizeof(*this) + history_.bytes() + learner_.bytes() + (timetable_ ? timetable_->bytes() : 0);
  }
  [[nodiscard]] const Lifetime& lifetime(Side side) const { return learner_.lifetime(side); }
  // In windows, less what is cut from long pauses.
  [[nodiscard]] double now() const { return learner_.clock().wall(); }
  // Then ranks change from one slot of it to the next.
  [[nodiscard]] bool follows_timetable() const { return timetable_ && timetable_->helps(); }

  // It loses the probes and some keys, so small changes are let pass.
  void resize(const JoinConfig& config, std::size_t tuples) {
    constexpr std::size_t kSpareBytes = 2048;
    learner_.set_memory(tuples);
    const Allowance wanted = allowance_for(config, tuples);
    if (allowance_.bytes() <= wanted.bytes() + kSpareBytes && 2 * allowance_.bytes() >= wanted.bytes())
      return;
    allowance_ = wanted;
    learner_.resize(allowance_.probes);
    resize_history();
  }

  // The bytes that `resize` would add, with those of a table that is there twice while it is copied.
  [[nodiscard]] std::size_t growth_for(const JoinConfig& config, std::size_t tuples) const {
    const std::size_t wanted = allowance_for(config, tuples).bytes();
    return 2 * allowance_.bytes() >= wanted ? 0 : wanted - allowance_.bytes() + allowance_.recent_keys;
  }

  // Returns the arrival's profile.
  Profile observe(const Arrival& arrival) {
    if (arrival.attributes.class_hash != 0 && !has_all_classes_) make_room_for_classes();
    if (learner_.observe(arrival)) tend_history();
    const Signals signals = history_.add(arrival.hash, arrival.side, learner_.clock().now());
    if (timetable_) timetable_->add(arrival.hash, arrival.side, arrival.time);
    return {signals,      arrival.hash, 0, ClassTable::tag_of(arrival.attributes.class_hash, arrival.side),
            arrival.side, false};
  }

  [[nodiscard]] Signals signals(std::uint64_t hash, Side side) const { return history_.signals(hash, side); }
  // About how many windows ago the key last came on this side, if that is remembered.
  [[nodiscard]] std::optional<float> windows_since(std::uint64_t hash, Side side) const {
    const std::optional<float> since = history_.time_since(hash, side);
    if (!since) return std::nullopt;
    return *since * static_cast<float>(learner_.clock().mean_gap() / learner_.clock().per_event());
  }
  void consider_following(const Profile& tuple) { learner_.consider(tuple); }

  // The most results per window that the tuple can expect, however long it then stays.
  [[nodiscard]] float rank(const Profile& tuple) const {
    const MatchModel& model = learner_.model(tuple.side);
    const BinnedAge age(learner_.lifetime(tuple.side).share_of(tuple.age, tick_passed_));
    const float key_rate = model.key_rate(tuple.signals);
    const float rank = model.best_rate(age, tuple.has_matched, key_rate);
    return follows_timetable() || has_telling_class(tuple) ? rank * correction(tuple, age.share, key_rate)
                                                           : rank;
  }

  [[nodiscard]] Outlook outlook(const Profile& tuple) const {
    const MatchModel& model = learner_.model(tuple.side);
    const Lifetime& life = learner_.lifetime(tuple.side);
    const BinnedAge age(std::clamp(life.share_of(tuple.age, tick_passed_), life.ripe, 1.0F));
    const float key_rate = model.key_rate(tuple.signals);
    const float gain =
        model.gain_before(BinnedAge(1), true, key_rate) - model.gain_before(age, true, key_rate);
    const float exposure = learner_.exposure_of_life(tuple.side);
    return {exposure * std::max(gain, 0.0F), exposure * tuple.signals.own[2]};
  }

  void serialize(StateArchive& archive) {
    archive(allowance_, learner_, history_, timetable_, has_all_classes_);
  }

 private:
  [[nodiscard]] bool has_telling_class(const Profile& tuple) const {
    return tuple.of_class != 0 && learner_.classes().helps();
  }

  [[gnu::noinline]] void resize_history() {
    history_.resize(allowance_.recent_keys, allowance_.tally - (has_all_classes_ ? allowance_.classes : 0));
  }

  // Classes take nothing from the keys until a few rows have shown that they tell something.
  [[gnu::noinline]] void make_room_for_classes() {
    if (learner_.classes().is_empty()) learner_.resize_classes(allowance_.classes_on_trial);
    if (!learner_.classes().helps()) return;
    has_all_classes_ = true;
    resize_history();
    learner_.resize_classes(allowance_.classes_on_trial + allowance_.classes);
  }

  // A side's arrivals tell of the other side's partners, and of its own company.
  [[gnu::noinline]] void tend_history() {
    PerSide<Spans> worth;
    for (const Side side : kSides) {
      const Signals weights = learner_.model(side).weights() * learner_.lifetime(side).in_windows;
      worth[other(side)] += weights.partners;
      worth[side] += weights.own;
    }
    history_.age_records();
    history_.set_scales(learner_.clock().now(), worth);
  }

  // How much better the tuple's best stay is by its class and the timetable. It goes through the rest of its
  // life by the timetable's slots, or else by the classes' columns.
  [[nodiscard, gnu::noinline]] float correction(const Profile& tuple, float age, float key_rate) const {
    constexpr int kMaxStretches = 24;
    const MatchModel& model = learner_.model(tuple.side);
    const Lifetime& life = learner_.lifetime(tuple.side);
    ClassTable::ByColumn by_class{1, 1, 1, 1, 1, 1, 1, 1};
    if (has_telling_class(tuple)) by_class = learner_.classes().factors(tuple.of_class);
    std::optional<Timetable::Cursor> slot;
    if (timetable_ && timetable_->helps()) slot.emplace(*timetable_, tuple.hash, other(tuple.side));

    const float now = std::min(age, 0.999F);
    BinnedAge from(std::max(now, life.ripe));
    float before = model.gain_before(from, tuple.has_matched, key_rate);
    float end = now;
    float plain = 0;
    float corrected = 0;
    float best_plain = 0;
    float best_corrected = 0;
    for (int stretch = 0; stretch < kMaxStretches && end < 1; ++stretch) {
      const std::size_t column = from.bin / ClassTable::kBinsPerColumn;
      end = slot ? end + static_cast<float>(slot->time_left()) * life.per_time
                 : start_of((column + 1) * ClassTable::kBinsPerColumn);
      from = BinnedAge(std::clamp(end, std::min(from.share, 1.0F), 1.0F));
      const float after = model.gain_before(from, tuple.has_matched, key_rate);
      const float gain = after - std::exchange(before, after);
      plain += gain;
      corrected += gain * by_class[column] * (slot ? slot->factor() : 1);
      const float per_time = 1 / (from.share - now + life.handicap);
      best_plain = std::max(best_plain, plain * per_time);
      best_corrected = std::max(best_corrected, corrected * per_time);
      if (slot) slot->next();
    }
    return best_plain > 0 ? best_corrected / best_plain : 1;
  }

  float tick_passed_;  // of the current tick, when a victim is chosen
  Allowance allowance_;
  Learner learner_;
  KeyHistory history_;
  std::optional<Timetable> timetable_;
  bool has_all_classes_ = false;
};

}  // namespace spillway::adaptive
