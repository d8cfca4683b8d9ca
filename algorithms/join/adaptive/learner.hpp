// Fits the models to probes: a sample of tuples that it follows until they expire, whether or not the join
// holds them. The held tuples alone could never show that dropping the others was wrong.
//
// Exposure is counted in events, not time. What makes all tuples match more at once then drops out, as the
// baseline does in Cox's model (1972), and only how they differ from their contemporaries is learned.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/algorithms/join/adaptive/class_table.hpp>
#include <spillway/algorithms/join/adaptive/event_clock.hpp>
#include <spillway/algorithms/join/adaptive/lifetime.hpp>
#include <spillway/algorithms/join/adaptive/match_model.hpp>
#include <spillway/algorithms/join/adaptive/ways.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway::adaptive {

// What a forecast depends on.
struct Profile {
  Signals signals;
  std::uint64_t hash;
  Age age;
  ClassTable::Tag of_class;
  Side side;
  bool has_matched;
};

// What else a tuple can expect, beside its next result.
struct Outlook {
  float further_results;  // after that, in the rest of its life
  float company;          // the other tuples of its side and key that come in a life
};

class Learner {
 public:
  Learner(const JoinConfig& config, std::size_t probe_bytes)
      : interval_(config.interval),
        window_(std::max(config.interval.window(), Age{1})),
        per_window_(1 / static_cast<double>(window_)),
        takes_first_(config.match == Match::First),
        random_(derive_seed(config.seed, 1)) {
    set_tick(window_);
    resize(probe_bytes);
  }

  [[nodiscard]] const EventClock& clock() const { return clock_; }
  [[nodiscard]] const Lifetime& lifetime(Side side) const { return lifetimes_[side]; }
  [[nodiscard]] const MatchModel& model(Side side) const { return models_[side]; }
  [[nodiscard]] const ClassTable& classes() const { return classes_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(sets_) + classes_.bytes(); }

  // In the clock's windows, which are those of the models' rates.
  [[nodiscard]] float exposure_of_life(Side side) const {
    return static_cast<float>(lifetimes_[side].in_windows * clock_.per_event() / clock_.mean_gap());
  }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&sets_[bucket_of(hash, sets_.size())]); }
  void resize(std::size_t probe_bytes) {
    sets_ = std::vector<ProbeSet>(std::max<std::size_t>(probe_bytes / sizeof(ProbeSet), 1));
    next_visit_ = 0;
  }
  void set_memory(std::size_t tuples) { clock_.set_memory(tuples); }
  void resize_classes(std::size_t bytes) { classes_.resize(bytes); }

  // Returns whether the models have changed.
  bool observe(const Arrival& arrival) {
    if (clock_.events() == 0) origin_ = arrival.time;
    const Age gap = elapsed(origin_, arrival.time) - now_;
    if (gap - 1 < tick_ - 1) set_tick(gap);
    now_ += gap;
    clock_.advance(static_cast<double>(gap) * per_window_);
    for (Probe& probe : sets_[bucket_of(arrival.hash, sets_.size())].probes) {
      if (probe.tag == tag_of(arrival.hash, other(arrival.side))) meet(probe);
    }
    if (clock_.events() % (2 * kEventsPerProbe) == 0 || is_young()) visit_next();
    if (clock_.events() < next_fit_) return false;
    fit();
    return true;
  }

  // Follows some of the tuples that it is shown, and more of those that have been worth holding.
  void consider(const Profile& tuple) {
    if (is_young() || random_.below(tuple.age > 0 ? kEventsPerProbe / 2 : kEventsPerProbe) == 0)
      follow(tuple);
  }

  void serialize(StateArchive& archive) {
    archive(random_, clock_, lifetimes_, models_, classes_, sets_, origin_, now_, tick_, next_visit_,
            next_fit_, fitted_at_, results_, fresh_results_);
  }

 private:
  static constexpr std::uint64_t kEventsPerProbe = 4;
  static constexpr std::uint64_t kYoungEvents = 16'384;

  struct Probe {
    Age born = 0;  // since the origin
    PackedSignals signals;
    std::uint32_t tag = 0;
    float counted = 1;                // the age up to which its exposure is in the models
    std::uint32_t counted_event = 0;  // and when that was
    ClassTable::Tag of_class = 0;
    Side side = Side::Left;
    bool has_matched = false;
  };
  struct alignas(64) ProbeSet {
    std::array<Probe, 2> probes;
  };

  static std::uint32_t tag_of(std::uint64_t hash, Side side) {
    return static_cast<std::uint32_t>(hash >> 24U << 1U) | static_cast<std::uint32_t>(side);
  }
  [[nodiscard]] bool is_young() const { return clock_.events() < kYoungEvents; }
  [[nodiscard]] bool has_ended(const Probe& probe) const {
    return probe.counted >= 1 || now_ - probe.born > interval_.reach(probe.side);
  }

  // A tick is taken to be the least gap seen.
  [[gnu::noinline]] void set_tick(Age tick) {
    tick_ = tick;
    for (const Side side : kSides) lifetimes_[side] = Lifetime(interval_, side, window_, tick);
  }

  [[gnu::noinline]] void follow(const Profile& tuple) {
    auto& probes = sets_[bucket_of(tuple.hash, sets_.size())].probes;
    auto* probe = std::ranges::find_if(probes, [&](const Probe& one) { return has_ended(one); });
    if (probe == probes.end()) {
      // Some give way early, so that the first tuples of a rush are not the only ones followed.
      if (random_.unit() >=
          static_cast<double>(probes.size() * sets_.size()) * std::max(clock_.mean_gap(), clock_.per_event()))
        return;
      probe = &probes[random_.below(probes.size())];
    }
    visit(*probe);
    *probe = {now_ - tuple.age,
              PackedSignals(tuple.signals),
              tag_of(tuple.hash, tuple.side),
              lifetimes_[tuple.side].share_of(tuple.age, 0),
              static_cast<std::uint32_t>(clock_.events()),
              tuple.of_class,
              tuple.side,
              tuple.has_matched};
  }

  [[gnu::noinline]] void meet(Probe& probe) {
    const Age age = now_ - probe.born;
    if (has_ended(probe) || age < interval_.delay(probe.side)) return;
    // Spreading results over their tick keeps bins narrower than that from showing spikes.
    const float share = lifetimes_[probe.side].share_of(age, static_cast<float>(random_.unit()));
    count_exposure(probe, std::min(share, 0.9999F));
    const std::size_t bin = BinnedAge(probe.counted).bin;
    models_[probe.side].add_result(bin, probe.has_matched, probe.signals.unpacked());
    if (probe.of_class != 0) classes_.add_result(probe.of_class, probe.side, bin, probe.has_matched);
    ++fresh_results_;
    probe.has_matched = true;
    if (takes_first_ && probe.side == Side::Left) probe.counted = 1;
  }

  [[gnu::noinline]] void visit_next() {
    for (Probe& probe : sets_[next_visit_].probes) visit(probe);
    next_visit_ = next_visit_ + 1 < sets_.size() ? next_visit_ + 1 : 0;
  }

  void visit(Probe& probe) {
    if (probe.counted >= 1) return;
    const float share = lifetimes_[probe.side].share_of(now_ - probe.born, 0);
    count_exposure(probe, has_ended(probe) ? std::max(share, 1.0F) : std::min(share, 0.9999F));
  }

  // Spreads the events since it was last counted over the ages up to `age`, which may be past its end.
  void count_exposure(Probe& probe, float age) {
    constexpr float kShortest = 1e-6F;  // so that rounding stays small beside the exposure
    age = std::max(age, probe.counted + kShortest);
    const auto events = static_cast<std::uint32_t>(clock_.events());
    const float per_lifetime =
        static_cast<float>((events - probe.counted_event) * clock_.per_event()) / (age - probe.counted);
    const BinnedAge from(std::max(probe.counted, lifetimes_[probe.side].ripe));
    const BinnedAge until(std::min(age, 1.0F));
    probe.counted = until.share;
    probe.counted_event = events;
    if (until.share <= from.share) return;
    models_[probe.side].add_exposure(from, until, per_lifetime, probe.has_matched, probe.signals.unpacked());
    if (probe.of_class != 0) expect_of_class(probe, from, until, per_lifetime);
  }

  [[gnu::noinline]] void expect_of_class(const Probe& probe, BinnedAge from, const BinnedAge& until,
                                         float per_lifetime) {
    const MatchModel& model = models_[probe.side];
    const float key_rate = model.key_rate(probe.signals.unpacked());
    const auto gain_before = [&](const BinnedAge& age) {
      return model.gain_before(age, probe.has_matched, key_rate);
    };
    ClassTable::ByColumn expected{};
    for (std::size_t column = from.bin / ClassTable::kBinsPerColumn;
         column <= until.bin / ClassTable::kBinsPerColumn; ++column) {
      const BinnedAge end(std::min(start_of((column + 1) * ClassTable::kBinsPerColumn), until.share));
      expected[column] = per_lifetime * std::max(gain_before(end) - gain_before(from), 0.0F);
      from = end;
    }
    classes_.add_expected(probe.of_class, probe.side, expected, probe.has_matched);
  }

  // The models remember the last sixth of the results, since earlier ones were shared out by poorer fits; and
  // later the last few thousand, or the last two windows if those hold more.
  [[nodiscard]] float fading() const {
    constexpr float kMostResults = 4000;
    constexpr float kLeastResults = 30;
    constexpr double kLeastWindows = 2;
    float lost = fresh_results_ / std::min(results_ / 6 + kLeastResults, kMostResults);
    if (results_ > kMostResults)
      lost = std::min(lost, static_cast<float>((clock_.wall() - fitted_at_) / kLeastWindows));
    return 1 - std::min(lost, 0.5F);
  }

  [[gnu::noinline]] void fit() {
    constexpr std::uint64_t kLeastBetween = 64;
    constexpr std::uint64_t kMostBetween = 2048;
    results_ += fresh_results_;
    const float factor = fading();
    for (const Side side : kSides) {
      const Lifetime& life = lifetimes_[side];

      if (interval_.waits(side))
        models_[side].fit({life.ripe, life.handicap, exposure_of_life(side)}, factor);
    }
    classes_.fade((3 + factor) / 4);
    fresh_results_ = 0;
    fitted_at_ = clock_.wall();
    next_fit_ = clock_.events() + std::clamp(clock_.events() / 32, kLeastBetween, kMostBetween);
  }

  Interval interval_;
  Age window_;
  double per_window_;
  bool takes_first_;
  Random random_;
  EventClock clock_;
  PerSide<Lifetime> lifetimes_;
  PerSide<MatchModel> models_;
  ClassTable classes_;
  std::vector<ProbeSet> sets_;
  Time origin_ = 0;
  Age now_ = 0;  // since the origin
  Age tick_ = 1;
  std::size_t next_visit_ = 0;
  std::uint64_t next_fit_ = 0;
  double fitted_at_ = 0;
  float results_ = 0;
  float fresh_results_ = 0;  // since the last fit
};

}  // namespace spillway::adaptive
