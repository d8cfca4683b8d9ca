#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/policy_error.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// A sampler from elsewhere, whose verdicts are checked before an answer can rest on them.
template <Sampler Type>
class CheckedSampler {
 public:
  static constexpr SamplerInfo kInfo = Type::kInfo;

  explicit CheckedSampler(const SamplerSetup& setup) : sampler_(setup) {}

  Verdict offer(const Reading& reading, Pane pane) {
    const Verdict verdict = sampler_.offer(reading, pane);
    if (verdict.weight < 0 || !std::isfinite(verdict.weight)) [[unlikely]] {
      reject_weight(verdict.weight);
    }
    if (verdict.line >= kLines && verdict.line < kEvenLine) [[unlikely]] {
      reject("named a line that does not exist; keep Verdict::line below kLines");
    }
    if constexpr (rebuilds_series(kInfo.design)) {
      std::uint8_t& was_dropped = grown_to(dropped_last_, reading.source);
      if (verdict.keeps_previous && was_dropped == 0)
        reject("set keeps_previous, but had not dropped the source's previous reading; set it only then");
      was_dropped = verdict ? 0 : 1;
    }
    return verdict;
  }

  void set_rate(double rate) { sampler_.set_rate(rate); }

  void forget(std::uint32_t number) {
    if constexpr (rebuilds_series(kInfo.design)) grown_to(dropped_last_, number) = 0;
    if constexpr (requires { sampler_.forget(number); }) sampler_.forget(number);
  }

  bool end_series(std::uint32_t source) {
    grown_to(dropped_last_, source) = 0;
    return sampler_.end_series(source);
  }

  void serialize(StateArchive& archive) requires SavesState<Type> { archive(sampler_, dropped_last_); }

 private:
  [[noreturn, gnu::noinline]] static void reject(std::string_view deed) {
    constexpr std::string_view kName = kInfo.name;
    throw PolicyError(std::string("the sampler '").append(kName).append("' ").append(deed));
  }

  [[noreturn, gnu::noinline]] static void reject_weight(double weight) {
    reject(std::string("gave the weight ")
               .append(std::to_string(weight))
               .append("; offer() must give 0 to drop a reading, or a finite weight above 0 to keep it"));
  }

  Type sampler_;
  std::vector<std::uint8_t> dropped_last_;  // by source; for a series only
};

}  // namespace spillway
