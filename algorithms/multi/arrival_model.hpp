// Predicts a key's next events on each stream. There is a curve for each stream, stream of the key's last
// event, and level of the key's count. They are fitted to probes: a sample of events whose keys are followed
// for a life, whatever the join holds.
#pragma once

#include <spillway/algorithms/multi/arrival_curve.hpp>
#include <spillway/algorithms/multi/fading_counts.hpp>
#include <spillway/core/multi/multi_policy.hpp>

namespace spillway::multi_adaptive {

// One stream's events are expected to be this multiple of that curve.
struct Prospect {
  std::uint32_t curve = 0;
  float weight = 0;
};

class ArrivalModel {
 public:
  explicit ArrivalModel(const MultiJoinConfig& config)
      : streams_(config.links.streams()),
        life_(config.links.longest_reach() + 1),
        random_(derive_seed(config.seed, 1)),
        counts_(table_bytes(config)),
        probes_(std::clamp<std::size_t>(table_bytes(config) / 256, 2, 1024)),
        probed_(probes_.size() * streams_),
        curve_of_(streams_ * streams_ * kLevels) {}

  [[nodiscard]] float share_of(double time) const {
    return static_cast<float>(time / static_cast<double>(life_));
  }
  [[nodiscard]] const ArrivalCurve& curve(const Prospect& prospect) const { return curves_[prospect.curve]; }

  // Gives what is to be expected of the arrival's key from now on.
  void observe(const MultiArrival& arrival, std::span<Prospect> prospects) {
    pass_time(arrival.time);
    counts_.add(arrival.hash, arrival.stream);
    for (std::size_t stream = 0; stream < streams_; ++stream) {
      const float count = counts_.count(arrival.hash, stream);
      prospects[stream] = {curve_for(arrival.stream, stream, count), std::max(count, 1.0F)};
    }
    follow(arrival, prospects);
    if (++events_ >= next_fit_) fit();
  }

  [[nodiscard]] std::size_t bytes() const {
    return counts_.bytes() + bytes_of(probes_, probed_, curve_of_, curves_);
  }

  void serialize(StateArchive& archive) {
    archive(random_, counts_, probes_, probed_, curve_of_, curves_, now_, past_, events_, next_fit_);
  }

 private:
  static constexpr std::array kLevelFloors{0.25F, 1.5F, 4.0F, 16.0F};
  static constexpr std::size_t kLevels = kLevelFloors.size() + 1;
  // In lives: the mean age at which an event stops counting.
  static constexpr float kRemembered = 128;

  struct Probe {
    Time born = 0;
    std::uint64_t hash = 0;
    float counted = 1;  // the age up to which its exposure is in the curves
    std::uint32_t silence = kAgeBins;
  };

  static std::size_t table_bytes(const MultiJoinConfig& config) {
    constexpr std::size_t kUsual = std::size_t{256} << 10U;
    constexpr std::size_t kMostTuples = std::size_t{1} << 20U;
    if (config.budget) return std::min(*config.budget / 16, kUsual + 32 * kMostTuples);
    return kUsual + 32 * (config.memory == kUnlimited ? 0 : std::min(config.memory, kMostTuples));
  }

  void pass_time(Time now) {
    constexpr float kLongestPause = 8;
    const float passed =
        events_ == 0 ? 0 : std::min(share_of(static_cast<double>(elapsed(now_, now))), kLongestPause);
    now_ = now;
    const float kept = kRemembered / (kRemembered + passed);
    counts_.fade(kept);
    past_ = past_ * kept + passed;
  }

  // Until it has seen otherwise, a key goes on at its own rate, as PROB assumes.
  [[nodiscard]] float prior_rate(std::size_t level) const { return (level == 0 ? 0.2F : 1) / (past_ + 0.1F); }

  std::uint32_t curve_for(std::size_t last, std::size_t stream, float count) {
    const auto level =
        static_cast<std::size_t>(std::ranges::upper_bound(kLevelFloors, count) - kLevelFloors.begin());
    std::uint32_t& curve = curve_of_[(last * streams_ + stream) * kLevels + level];
    if (curve == 0) curve = add_curve(level);
    return curve - 1;
  }

  // One at a time, since they count against a budget.
  [[gnu::noinline, gnu::cold]] std::uint32_t add_curve(std::size_t level) {
    curves_.reserve(curves_.size() + 1);
    curves_.emplace_back().fit(prior_rate(level));
    return static_cast<std::uint32_t>(curves_.size());
  }

  // A key has two places. The arrival counts for the probes there that follow its key, and takes a free one.
  void follow(const MultiArrival& arrival, std::span<const Prospect> prospects) {
    const std::size_t first = 2 * scale_to(arrival.hash << 32U, probes_.size() / 2);
    bool is_followed = false;
    for (const std::size_t at : {first, first + 1}) {
      Probe& probe = probes_[at];
      if (elapsed(probe.born, now_) >= life_) count_exposure(at, 1);
      if (probe.counted >= 1) {
        if (std::exchange(is_followed, true)) continue;
        probe = {now_, arrival.hash, 0};
        std::ranges::copy(prospects.first(streams_), &probed_[at * streams_]);
      } else if (probe.hash == arrival.hash) {
        // Spreading events over their tick keeps bins narrower than that from showing spikes.
        const float age =
            std::min(share_of(static_cast<double>(elapsed(probe.born, now_)) + random_.unit()), 0.9999F);
        const std::size_t bin = Moment(age).bin;
        probe.silence = std::min(probe.silence, static_cast<std::uint32_t>(bin));
        curves_[probed_[at * streams_ + arrival.stream].curve].add_arrival(probe.silence, bin);
      }
    }
  }

  [[gnu::noinline]] void count_exposure(std::size_t at, float age) {
    Probe& probe = probes_[at];
    for (std::size_t bin = Moment(probe.counted).bin; probe.counted < age; ++bin) {
      const float end = std::clamp(start_of(bin + 1), probe.counted, age);
      for (const auto& [curve, weight] : std::span(probed_).subspan(at * streams_, streams_))
        curves_[curve].add_exposure(std::min<std::size_t>(probe.silence, bin), bin,
                                    weight * (end - probe.counted));
      probe.counted = end;
    }
  }

  [[gnu::noinline]] void fit() {
    for (std::size_t at = 0; at < probes_.size(); ++at)
      count_exposure(at, std::min(share_of(static_cast<double>(elapsed(probes_[at].born, now_))), 1.0F));
    for (std::size_t at = 0; at < curve_of_.size(); ++at) {
      if (curve_of_[at] != 0) curves_[curve_of_[at] - 1].fit(prior_rate(at % kLevels));
    }
    next_fit_ = events_ + std::clamp<std::uint64_t>(events_ / 16, 64, 4096);
  }

  std::size_t streams_;
  Age life_;
  Random random_;
  FadingCounts counts_;
  std::vector<Probe> probes_;
  std::vector<Prospect> probed_;         // by probe, then by stream
  std::vector<std::uint32_t> curve_of_;  // from 1; 0 until it is needed
  std::vector<ArrivalCurve> curves_;
  Time now_ = 0;
  float past_ = 0;  // in lives, faded as the counts are
  std::uint64_t events_ = 0;
  std::uint64_t next_fit_ = 0;
};

}  // namespace spillway::multi_adaptive
