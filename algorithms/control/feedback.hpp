// Sets the share from a model, and corrects it by the backlog. With events `gap` apart that each cost `cost`,
// the share gap / cost leaves the backlog as it is. More or less than that draws it towards a part of the
// target, so the worker never runs dry and there is room for chance.
#pragma once

#include <optional>

#include <spillway/algorithms/control/controller.hpp>

namespace spillway {

class Feedback final : public Controller {
 public:
  static constexpr ControllerInfo kInfo{"feedback",
                                        "sets the share from the estimated cost, rate and backlog"};

  explicit Feedback(const ControlSetup& setup)
      : target_(static_cast<double>(setup.target)), cost_(setup.target) {}

  double share(Time now, std::span<const Time> arrivals) override {
    const auto count = static_cast<double>(arrivals.size());
    count_arrivals(arrivals.back(), count);
    const double cost = cost_.per_event();
    if (cost == 0) return 1;

    // As a share of the target: how long the first of these has waited, and how much later the last one came.
    const double backlog = static_cast<double>(now - arrivals.front()) / target_;
    const double span = static_cast<double>(arrivals.back() - arrivals.front()) / target_;
    const auto that_fills = [&](double level) { return (level - backlog + span) * target_ / (count * cost); };
    const double steady = (time_ > 0 ? time_ : target_) / events_ / cost;
    const double steered = std::max(steady * (1 + (kAim - backlog) / kSettling), that_fills(kLow));
    return std::min(std::max(std::min(steered, that_fills(kHigh)), kLeastOfSteady * steady), 1.0);
  }

  void served(const Service& service) override { cost_.add(service); }

 private:
  // In targets. Below kLow the backlog may grow freely, and above kHigh not at all, whatever the model says.
  static constexpr double kLow = 0.2;
  static constexpr double kAim = 0.4;
  static constexpr double kHigh = 0.8;
  static constexpr double kSettling = 0.5;
  // Every event keeps some chance, so that weights can stand for the dropped ones.
  static constexpr double kLeastOfSteady = 0.05;

  void count_arrivals(Time last, double count) {
    const auto passed = static_cast<double>(last - last_arrival_.value_or(last));
    const double fading = kSettling * target_ / (kSettling * target_ + passed);
    time_ = time_ * fading + passed;
    events_ = events_ * fading + count;
    last_arrival_ = last;
  }

  double target_;
  CostEstimate cost_;
  std::optional<Time> last_arrival_;
  double time_ = 0;
  double events_ = 0;
};

}  // namespace spillway
