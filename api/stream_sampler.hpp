// Keep or drop for each reading of a stream, over the caller's own groups. docs/embedding.md describes it.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include <spillway/algorithms/aggregate/balanced.hpp>
#include <spillway/core/aggregate/checked_sampler.hpp>
#include <spillway/core/known_parameters.hpp>
#include <spillway/core/saved_state.hpp>

namespace spillway {

struct SamplerConfig {
  double rate = 1;                    // the share of readings to keep: above 0, and at most 1
  Time window = 0;                    // the length of the windows that will be aggregated; 0 for one in all
  Function function = Function::Avg;  // what will be computed of the kept readings
  std::uint64_t seed = 1;
};

struct Decision {
  double weight = 0;  // how many readings a kept one stands for; 0 for a dropped one

  explicit operator bool() const { return weight > 0; }
};

// Whatever throws std::invalid_argument here has changed nothing.
template <std::equality_comparable Group, Sampler Policy = Balanced, class Hash = std::hash<Group>>
class StreamSampler {
  static_assert(!rebuilds_series(Policy::kInfo.design),
                "this sampler keeps the corners of a series, and so cannot decide on a reading at once");
  static_assert(!Policy::kInfo.needs_quality,
                "this sampler ranks by quality, which StreamSampler does not carry");

 public:
  explicit StreamSampler(const SamplerConfig& config, const Parameters& parameters = {})
      : rate_(checked_rate(config.rate)),
        windows_(windows_of(config.window)),
        sampler_({rate_, config.seed, config.function, windows_, {}, known_to<Policy>(parameters)}),
        settings_(
            saved_state::digest_of({static_cast<std::uint64_t>(config.window),
                                    static_cast<std::uint64_t>(config.function), config.seed, sizeof(Group)},
                                   parameters)) {}

  // A reading whose time goes back is sampled as part of the latest window.
  [[nodiscard]] Decision offer(Time time, const Group& group, double value) {
    // One NaN or overflow would stay in the group's statistics for good.
    if (std::isnan(value) || std::abs(value) > kMaxValue)
      throw std::invalid_argument(
          "StreamSampler: a value must be from -1e100 to 1e100; leave out missing ones");
    const std::uint32_t number = number_of(group);
    if (!cursor_.holds(time)) cursor_.move_to(time, windows_);
    return {sampler_.offer({time, value, number, number}, cursor_.pane()).weight};
  }

  void set_rate(double rate) {
    rate_ = checked_rate(rate);
    sampler_.set_rate(rate);
  }

  // Drops what is known of a group, so that ever new groups need not take ever more memory.
  void forget(const Group& group) {
    const auto found = numbers_.find(group);
    if (found == numbers_.end()) return;
    free_numbers_.push_back(found->second);
    sampler_.forget(found->second);
    numbers_.erase(found);
  }

  [[nodiscard]] double rate() const { return rate_; }
  [[nodiscard]] std::size_t groups() const { return numbers_.size(); }

  // The rate, and all that is known of the groups. StateArchive says which types of group it takes.
  [[nodiscard]] std::string save() const requires SavesState<Policy> {
    saved_state::Writer archive(saved_state::digest_of(Policy::kInfo.name, settings_));
    const_cast<StreamSampler&>(*this).serialize(archive);
    return archive.finish();
  }

  // Goes on from there. Throws StateError, and changes nothing, if that is damaged or if its sampler was
  // constructed otherwise, but for the rate.
  void restore(std::string_view saved) requires SavesState<Policy> {
    saved_state::Reader archive(saved, saved_state::digest_of(Policy::kInfo.name, settings_));
    serialize(archive);
    archive.finish();
  }

 private:
  static constexpr double kMaxValue = 1e100;

  static double checked_rate(double rate) {
    if (rate > 0 && rate <= 1) return rate;
    throw std::invalid_argument("StreamSampler: the rate is " + std::to_string(rate) +
                                "; give the share of readings to keep, above 0 and at most 1");
  }

  static Windows windows_of(Time length) {
    if (length < 0)
      throw std::invalid_argument("StreamSampler: the window is negative; give its length, or 0");
    return length == 0 ? Windows() : Windows(length);
  }

  void serialize(StateArchive& archive) requires SavesState<Policy> {
    archive(rate_, sampler_, cursor_, numbers_, free_numbers_);
  }

  std::uint32_t number_of(const Group& group) {
    const bool reuses = !free_numbers_.empty();
    const auto [entry, is_new] = numbers_.try_emplace(
        group, reuses ? free_numbers_.back() : static_cast<std::uint32_t>(numbers_.size()));
    if (is_new && reuses) free_numbers_.pop_back();
    return entry->second;
  }

  double rate_;
  Windows windows_;
  CheckedSampler<Policy> sampler_;
  std::uint64_t settings_;
  PaneCursor cursor_;
  std::unordered_map<Group, std::uint32_t, Hash> numbers_;
  std::vector<std::uint32_t> free_numbers_;
};

}  // namespace spillway
