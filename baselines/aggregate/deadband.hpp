// Report by exception, as process historians do: a reading stays when the last kept value would miss it by
// more than a tolerance. The series is rebuilt by holding each kept value.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include <spillway/baselines/aggregate/tolerance.hpp>
#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class Deadband {
 public:
  static constexpr SamplerInfo kInfo{
      .name = "deadband",
      .summary = "keeps a reading when the held value would miss it by too much",
      .design = Design::Held};

  explicit Deadband(const SamplerSetup& setup) : tolerance_(setup.rate) {}

  Verdict offer(const Reading& reading, Pane /*pane*/) {
    std::optional<double>& held = grown_to(held_, reading.source);
    if (held) tolerance_.see_change(reading.value - *held);
    if (!tolerance_.allows(!held || std::abs(reading.value - *held) > tolerance_.value())) return {};
    held = reading.value;
    return {1};
  }

  bool end_series(std::uint32_t source) {
    held_[source].reset();
    return tolerance_.allows_extra();
  }

  void forget(std::uint32_t source) { grown_to(held_, source).reset(); }
  void set_rate(double rate) { tolerance_.set_rate(rate); }

  void serialize(StateArchive& archive) { archive(tolerance_, held_); }

 private:
  Tolerance tolerance_;
  std::vector<std::optional<double>> held_;
};

}  // namespace spillway
