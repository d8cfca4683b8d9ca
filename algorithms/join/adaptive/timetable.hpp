// When in a period each side brings each key, if the stream turns out to have one. It is believed as far as
// it has predicted arrivals better than the keys' plain rates.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <spillway/algorithms/join/adaptive/period_finder.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway::adaptive {

class Timetable {
 public:
  explicit Timetable(Age window) : window_(window) {}

  [[nodiscard]] std::size_t bytes() const { return std::max(PeriodFinder::kBytes, kCells); }
  [[nodiscard]] bool helps() const {
    return period_ > 0 && has_turned_ && std::max(trust_[Side::Left], trust_[Side::Right]) > kEnoughTrust;
  }

  void add(std::uint64_t hash, Side side, Time time) {
    if (period_ > 0) count(hash, side, time);
    if (period_ > 0 && (helps() || lessons_[Side::Left] + lessons_[Side::Right] < kLessonsOnTrial)) return;
    // It needs either its counts or the finder's sightings, and never has both.
    if (std::exchange(period_, 0) > 0) counts_ = std::vector<std::uint8_t>();
    if (const std::optional<Age> period = finder_.add(hash, side, time)) adopt(*period, time);
  }

  // Walks through the coming slots of one key and side.
  class Cursor {
   public:
    Cursor(const Timetable& table, std::uint64_t hash, Side side)
        : table_(table),
          first_(scale_to(mix(hash + static_cast<std::uint64_t>(side)), kCells - table.slots_)),
          phase_(table.phase_),
          slot_(table.present_slot_) {
      const auto run = std::span(table.counts_).subspan(first_, table.slots_);
      const unsigned total = std::accumulate(run.begin(), run.end(), 0U);
      per_count_ =
          total > 0 ? table.trust_[side] * static_cast<float>(table.slots_) / static_cast<float>(total) : 0;
      plain_ = total > 0 ? 1 - table.trust_[side] : 1;
    }

    [[nodiscard]] Age time_left() const {
      return std::min(table_.slot_ - (phase_ - slot_ * table_.slot_), table_.period_ - phase_);
    }
    [[nodiscard]] std::size_t cell() const { return first_ + slot_; }
    // The rate in this slot, as a multiple of the key's mean rate; and the timetable's part of that.
    [[nodiscard]] float factor() const { return plain_ + timetabled(); }
    [[nodiscard]] float timetabled() const {
      const unsigned count = table_.counts_[cell()];
      // What has come in the present slot is no longer to be expected.
      const unsigned come = is_present_ && (count & kHasCome) != 0 ? std::min(count, kEveryPeriod) : 0;
      return per_count_ * static_cast<float>(count - come);
    }

    void next() {
      phase_ += time_left();
      ++slot_;
      is_present_ = false;
      if (phase_ == table_.period_) phase_ = slot_ = 0;
    }

   private:
    const Timetable& table_;
    std::size_t first_;
    Age phase_;
    Age slot_;
    float per_count_;
    float plain_;
    bool is_present_ = true;
  };

  void serialize(StateArchive& archive) {
    archive(finder_, counts_, period_, slot_, period_began_, phase_, present_slot_, slots_, has_turned_,
            trust_, lessons_, unfaded_);
  }

 private:
  static constexpr std::size_t kCells = 32'768;
  static constexpr Age kSlotsPerWindow = 8;
  static constexpr Age kLeastSlots = 192;
  static constexpr Age kMaxSlots = 1024;
  static constexpr unsigned kOne = 32;  // what an arrival counts
  static constexpr unsigned kKeptOfEight = 6;
  static constexpr unsigned kEveryPeriod = kOne * 8 / (8 - kKeptOfEight);  // what one in each comes to
  static constexpr unsigned kHasCome = 1;  // a count's lowest bit: in this period
  static constexpr float kEnoughTrust = 0.5F;
  static constexpr float kMaxTrust = 0.95F;
  static constexpr float kLessonsOnTrial = 4096;

  [[gnu::noinline]] void adopt(Age period, Time now) {
    period_ = period;
    period_began_ = now;
    slot_ = std::max<Age>(std::min(window_ / kSlotsPerWindow, period / kLeastSlots),
                          (period - 1) / kMaxSlots + 1);
    slots_ = (period - 1) / slot_ + 1;
    finder_.release();
    counts_.resize(kCells);
    trust_ = {{0.5F, 0.5F}};
    lessons_ = {};
    has_turned_ = false;
    unfaded_ = 0;
  }

  [[gnu::noinline]] void count(std::uint64_t hash, Side side, Time time) {
    if (elapsed(period_began_, time) >= period_) turn_period(time);
    phase_ = elapsed(period_began_, time);
    present_slot_ = phase_ / slot_;
    const Cursor cursor(*this, hash, side);
    std::uint8_t& cell = counts_[cursor.cell()];
    // A clump of arrivals would seem to foretell itself, so only its first teaches.
    if (has_turned_ && (cell & kHasCome) == 0) {
      float& trust = trust_[side];
      lessons_[side] = std::min(lessons_[side] + 1, kLessonsOnTrial);
      trust = std::clamp(trust + (cursor.timetabled() / cursor.factor() - trust) * 4 / (lessons_[side] + 16),
                         0.01F, kMaxTrust);
    }
    cell = static_cast<std::uint8_t>(std::min(cell + kOne, 255U) | kHasCome);
    ++unfaded_;
  }

  void turn_period(Time time) {
    period_began_ = after(period_began_, elapsed(period_began_, time) / period_ * period_);
    has_turned_ = true;
    // Fading passes over every cell, so short periods share one.
    if (unfaded_ < kCells / 256) return;
    for (std::uint8_t& cell : counts_)
      cell = static_cast<std::uint8_t>((cell * kKeptOfEight / 8) & ~kHasCome);
    unfaded_ = 0;
  }

  Age window_;
  PeriodFinder finder_;
  std::vector<std::uint8_t> counts_;  // each key and side has a run of them, which others overlap
  Age period_ = 0;
  Age slot_ = 1;
  Time period_began_ = 0;
  Age phase_ = 0;  // at the last arrival
  Age present_slot_ = 0;
  std::size_t slots_ = 1;
  bool has_turned_ = false;
  PerSide<float> trust_;
  PerSide<float> lessons_;
  std::size_t unfaded_ = 0;
};

}  // namespace spillway::adaptive
