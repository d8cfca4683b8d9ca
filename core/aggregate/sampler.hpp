// What a sampler is. It sees each reading, and says whether it stays and with what weight.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/core/aggregate/model.hpp>
#include <spillway/core/aggregate/windows.hpp>
#include <spillway/core/name_source.hpp>
#include <spillway/core/parameters.hpp>
#include <spillway/core/quality/theta.hpp>

namespace spillway {

// A sampler's `static constexpr kInfo`, by which the harness lists and runs it.
struct SamplerInfo {
  std::string_view name;
  std::string_view summary;
  std::span<const ParameterInfo> parameters{};
  Design design = Design::Independent;
  bool needs_quality = false;
};

// What a sampler is constructed from.
struct SamplerSetup {
  double rate = 1;  // the share of tuples that may be kept: above 0, and at most 1
  std::uint64_t seed = 1;
  Function function = Function::Avg;
  Windows windows{};
  QualityScale scale{};
  Parameters parameters{};
  std::vector<Statistic> statistics{};  // empty for `function` of one value
  bool derives_confidence = false;      // from the values, rather than from what their source states
  NameSource group_names{};

  [[nodiscard]] std::vector<Statistic> all_statistics() const {
    return statistics.empty() ? std::vector{Statistic{function}} : statistics;
  }
  [[nodiscard]] std::uint32_t columns() const {
    std::uint32_t count = 1;
    for (const Statistic& statistic : statistics) count = std::max(count, statistic.column + 1);
    return count;
  }
};

struct Verdict {
  double weight = 0;            // 1 / the probability that it had of staying, or 0 if it goes
  bool keeps_previous = false;  // the source's reading before this one stays after all; for a series only
  bool voids_window = false;    // no weight makes up for this one, so its windows get no answer
  std::uint8_t line = 0;  // on which a spread design laid it; below kLines, or one of the two named ones

  explicit operator bool() const { return weight > 0; }
};

// Keeps with this probability, given a draw that is uniform on [0, 1).
constexpr Verdict by_chance(double probability, double draw) {
  return {draw < probability ? 1 / probability : 0};
}

// The rate may change between any two readings. A sampler that remembers something of each group, or for a
// series of each source, should also have `void forget(std::uint32_t)`, after which that number is a new
// one's. With `void serialize(StateArchive&)`, its state can be saved and restored.
template <class Type>
concept Sampler = std::constructible_from<Type, const SamplerSetup&> &&
    requires(Type sampler, const Reading& reading, Pane pane, double rate) {
  { Type::kInfo } -> std::convertible_to<SamplerInfo>;
  { sampler.offer(reading, pane) } -> std::same_as<Verdict>;
  sampler.set_rate(rate);
};

// The quality of a reading that has none, which is as good as any other's.
inline const Quality& quality_or_plain(const Reading& reading) {
  static constexpr Quality kPlain;
  return reading.quality != nullptr ? *reading.quality : kPlain;
}

}  // namespace spillway
