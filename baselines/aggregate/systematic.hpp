// Systematic sampling: each group's kept tuples are evenly spaced, from a new random start in every pane.
#pragma once

#include <optional>
#include <vector>

#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/aggregate/spacer.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class Systematic {
 public:
  static constexpr SamplerInfo kInfo{
      .name = "systematic", .summary = "keeps evenly spaced tuples of each group, from a random start"};

  explicit Systematic(const SamplerSetup& setup) : rate_(setup.rate), random_(setup.seed) {}

  Verdict offer(const Reading& reading, Pane pane) {
    Group& group = grown_to(groups_, reading.group);
    if (group.pane != pane) {
      group.pane = pane;
      group.spacer.restart(random_);
    }
    return {group.spacer.keeps(rate_) ? 1 / rate_ : 0};
  }

  void forget(std::uint32_t group) { grown_to(groups_, group) = {}; }
  void set_rate(double rate) { rate_ = rate; }

  void serialize(StateArchive& archive) { archive(rate_, random_, groups_); }

 private:
  struct Group {
    std::optional<Pane> pane;
    Spacer spacer;
  };

  double rate_;
  Random random_;
  std::vector<Group> groups_;
};

}  // namespace spillway
