// Drops whole windows, so that every answer that remains is exact (Tatbul and Zdonik, "Window-aware load
// shedding for aggregation queries over data streams", 2006). A group saves up its share before it takes a
// window. One that outgrows the savings of all groups is given up. They choose windows at random; here a
// budget does.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class WindowDrop {
 public:
  static constexpr SamplerInfo kInfo{.name = "window-drop",
                                     .summary = "drops whole windows, so that the rest are exact"};

  // Sliding windows share panes, so a run of twice their length answers many of them.
  explicit WindowDrop(const SamplerSetup& setup)
      : rate_(setup.rate),
        step_(setup.windows.panes_per_step()),
        run_(2 * Int128{setup.windows.panes_per_window()} - 1),
        random_(setup.seed) {}

  Verdict offer(const Reading& reading, Pane pane) {
    Group& group = grown_to(groups_, reading.group);
    if (group.pane != pane) begin_pane(group, pane);
    ++group.tuples;
    group.savings += rate_;
    savings_ += rate_;
    overdraft_ += kOverdraftShare;
    if (rate_ < 1 && savings_ - 1 < -overdraft_) group.run_end.reset();
    if (rate_ < 1 && !group.run_end) return {.voids_window = true};
    --group.savings;
    --savings_;
    return {1};
  }

  void forget(std::uint32_t group) { grown_to(groups_, group) = {}; }
  void set_rate(double rate) { rate_ = rate; }

  void serialize(StateArchive& archive) { archive(rate_, random_, groups_, savings_, overdraft_); }

 private:
  static constexpr double kOverdraftShare = 0.005;

  struct Group {
    std::optional<Pane> pane;
    std::optional<Int128> run_end;
    double steps = 0;  // in which it had tuples
    double tuples = 0;
    double savings = 0;
  };

  void begin_pane(Group& group, Pane pane) {
    if (group.run_end && pane >= *group.run_end) group.run_end.reset();
    if (!group.run_end && may_start(group)) group.run_end = pane + run_;
    if (!group.pane || step_of(pane) != step_of(*group.pane)) ++group.steps;
    group.pane = pane;
  }

  [[nodiscard]] Pane step_of(Pane pane) const { return step_ == 1 ? pane : pane >> 1; }

  bool may_start(const Group& group) {
    // Nothing tells a new group's size, so it can only draw on what the others have saved.
    if (!group.pane) return random_.unit() < rate_ && savings_ >= 1;
    const double expected =
        group.tuples / group.steps * static_cast<double>(run_) / static_cast<double>(step_);
    return group.savings + rate_ / 2 >= (1 - rate_) * expected;
  }

  double rate_;
  Pane step_;
  Int128 run_;
  Random random_;
  std::vector<Group> groups_;
  double savings_ = 0;
  double overdraft_ = 0;
};

}  // namespace spillway
