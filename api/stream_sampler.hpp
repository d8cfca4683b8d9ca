// Keep or drop for each reading of a stream, over the caller's own groups. docs/embedding.md describes it.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <spillway/algorithms/aggregate/balanced.hpp>
#include <spillway/core/aggregate/calendar_windows.hpp>
#include <spillway/core/aggregate/checked_sampler.hpp>
#include <spillway/core/known_parameters.hpp>
#include <spillway/core/saved_state.hpp>
#include <spillway/core/support/bytes.hpp>

namespace spillway {

struct SamplerConfig {
  double rate = 1;                    // the share of readings to keep: above 0, and at most 1
  Time window = 0;                    // the length of the windows that will be aggregated; 0 for one in all
  Function function = Function::Avg;  // what will be computed of the kept readings
  std::uint64_t seed = 1;
  std::vector<Statistic> statistics{};  // in place of `function`, for percentiles and for several columns
};

// What else is known of a reading.
struct ReadingExtras {
  double prior_weight = 1;           // how many readings it stands for, if it was sampled before
  const Quality* quality = nullptr;  // for the samplers that rank by it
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

 public:
  explicit StreamSampler(const SamplerConfig& config, const Parameters& parameters = {})
      : StreamSampler(config, windows_of(config.window), parameters) {}

  // For windows that `config.window` cannot state, such as monthly_windows().
  StreamSampler(const SamplerConfig& config, const std::same_as<Windows> auto& windows,
                const Parameters& parameters = {})
      : StreamSampler(
            SamplerSetup{checked_rate(config.rate),
                         config.seed,
                         config.statistics.empty() ? config.function : config.statistics[0].function,
                         windows,
                         {},
                         known_to<Policy>(parameters),
                         checked(config.statistics)},
            FromSetup{}) {}

  // A reading whose time goes back is sampled as part of the latest window.
  [[nodiscard]] Decision offer(Time time, const Group& group, double value) {
    static_assert(!Policy::kInfo.needs_quality,
                  "this sampler ranks by quality; offer each reading with its ReadingExtras");
    // One NaN or overflow would stay in the group's statistics for good.
    if (std::isnan(value) || std::abs(value) > kMaxValue)
      throw std::invalid_argument(
          "StreamSampler: a value must be from -1e100 to 1e100; leave out missing ones");
    if (cells_.size() > 2) return offer_row(time, group, {&value, 1});
    return decide({time, value, number_of(group)});
  }

  // A value for each column, with NaN for an empty one. The decision's weight has the prior weight in it.
  [[nodiscard]] Decision offer_row(Time time, const Group& group, std::span<const double> values,
                                   const ReadingExtras& extras = {}) {
    if (values.size() + 1 != cells_.size())
      throw std::invalid_argument(
          "StreamSampler: give one value for each column of its statistics, with offer_row()");
    if (std::ranges::any_of(values, [](double value) { return std::abs(value) > kMaxValue; }))
      throw std::invalid_argument(
          "StreamSampler: a value must be from -1e100 to 1e100, or NaN if it is missing");
    if (std::isnan(extras.prior_weight) || extras.prior_weight < 1 || extras.prior_weight > kMaxWeight)
      throw std::invalid_argument(
          "StreamSampler: a prior weight must be from 1 to 1e30; give 1 / the probability");
    if (Policy::kInfo.needs_quality && extras.quality == nullptr)
      throw std::invalid_argument("StreamSampler: this sampler ranks by quality; give each reading's");
    cells_[0] = extras.prior_weight;
    std::ranges::copy(values, cells_.begin() + 1);
    const std::uint32_t number = number_of(group);
    double& last = grown_to(last_values_, number);
    if (!std::isnan(values[0])) last = values[0];
    return decide({time, last, number, number, extras.quality, cells_.data()});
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
    if (found->second < last_values_.size()) last_values_[found->second] = 0;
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
  static constexpr double kMaxWeight = 1e30;
  static constexpr std::uint32_t kMaxColumns = 256;

  struct FromSetup {};

  StreamSampler(const SamplerSetup& setup, FromSetup /*tag*/)
      : rate_(setup.rate),
        windows_(setup.windows),
        sampler_(setup),
        settings_(digest_of(setup)),
        cells_(1 + setup.columns()) {}

  static std::uint64_t digest_of(const SamplerSetup& setup) {
    const auto number = [](auto value) { return static_cast<std::uint64_t>(value); };
    std::uint64_t statistics = 0;
    for (const auto& [function, column, percentile] : setup.all_statistics())
      statistics = mix(mix(statistics + number(function)) + column) +
                   std::bit_cast<std::uint64_t>(percentile.value_or(0));
    return saved_state::digest_of({number(setup.windows.every()), number(setup.windows.over()),
                                   number(setup.windows.start_of(1)), statistics, setup.seed, sizeof(Group)},
                                  setup.parameters);
  }

  static const std::vector<Statistic>& checked(const std::vector<Statistic>& statistics) {
    for (const auto& [function, column, percentile] : statistics) {
      const bool is_share = !percentile || (*percentile > 0 && *percentile < 1);
      if (!is_share || column >= kMaxColumns)
        throw std::invalid_argument(
            "StreamSampler: give a percentile as a share above 0 and below 1, and a column below 256");
    }
    return statistics;
  }

  Decision decide(Reading reading) {
    reading.source = reading.group;
    if (!cursor_.holds(reading.time)) cursor_.move_to(reading.time, windows_);
    return {sampler_.offer(reading, cursor_.pane()).weight * reading.prior_weight()};
  }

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
    archive(rate_, sampler_, cursor_, numbers_, free_numbers_, last_values_);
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
  std::vector<double> cells_;
  std::vector<double> last_values_;  // by group, to stand in for an empty first column
  PaneCursor cursor_;
  std::unordered_map<Group, std::uint32_t, Hash> numbers_;
  std::vector<std::uint32_t> free_numbers_;
};

}  // namespace spillway
