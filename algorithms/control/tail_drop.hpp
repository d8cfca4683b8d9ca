// A bounded queue: an arrival is refused if the queue is full at that moment. The queue is reckoned from when
// the earlier events were done, so the decision can wait until the worker reaches the arrival.
#pragma once

#include <array>
#include <cmath>
#include <deque>
#include <stdexcept>

#include <spillway/algorithms/control/controller.hpp>

namespace spillway {

class TailDrop final : public Controller {
 public:
  static constexpr std::array kParameters{
      ParameterInfo{"size", ParameterKind::Number,
                    "the most events in the queue (default: as many as are served within the target)"}};
  static constexpr ControllerInfo kInfo{"tail-drop", "refuses arrivals while a bounded queue is full",
                                        kParameters};

  explicit TailDrop(const ControlSetup& setup)
      : target_(static_cast<double>(setup.target)),
        size_(setup.parameters.number("size", 0)),
        cost_(setup.target) {
    if (setup.parameters.numbers.contains("size") && (size_ < 1 || size_ != std::floor(size_)))
      throw std::invalid_argument("size must be a whole number from 1 up");
  }

  double share(Time /*now*/, std::span<const Time> arrivals) override {
    if (size_ == 0 && cost_.per_event() == 0) return 1;
    const double size = size_ > 0 ? size_ : std::max(std::floor(target_ / cost_.per_event()), 1.0);
    std::size_t admitted = 0;
    for (const Time arrival : arrivals) {
      while (!departures_.empty() && departures_.front() <= arrival) departures_.pop_front();
      if (static_cast<double>(departures_.size() + admitted) < size) ++admitted;
    }
    return static_cast<double>(admitted) / static_cast<double>(arrivals.size());
  }

  void served(const Service& service) override {
    cost_.add(service);
    const auto kept = static_cast<Time>(service.kept);
    for (Time nth = 1; nth <= kept; ++nth)
      departures_.push_back(service.began + (service.done - service.began) * nth / kept);
  }

 private:
  double target_;
  double size_;
  CostEstimate cost_;
  std::deque<Time> departures_;  // of the events that were in the queue at the last arrival
};

}  // namespace spillway
