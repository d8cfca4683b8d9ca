// Each tuple stays with the same probability, by its own draw: Bernoulli sampling, which Klein et al. call
// Simple.
#pragma once

#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class Uniform {
 public:
  static constexpr SamplerInfo kInfo{.name = "uniform",
                                     .summary = "keeps each tuple with the same probability"};

  explicit Uniform(const SamplerSetup& setup) : rate_(setup.rate), random_(setup.seed) {}

  Verdict offer(const Reading& /*reading*/, Pane /*pane*/) { return by_chance(rate_, random_.unit()); }
  void set_rate(double rate) { rate_ = rate; }

  void serialize(StateArchive& archive) { archive(rate_, random_); }

 private:
  double rate_;
  Random random_;
};

}  // namespace spillway
