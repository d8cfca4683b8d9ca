// Swinging-door compression (Bristol, 1990), as process historians do: two doors hinge a tolerance above and
// below the last kept reading, and swing to take in each later one. When no straight line fits between them,
// the reading before stays. The series is rebuilt by lines between the kept readings. With a tolerance
// given, it is BoundedDoor.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <stdexcept>
#include <vector>

#include <spillway/baselines/aggregate/bounded_door.hpp>
#include <spillway/baselines/aggregate/tolerance.hpp>
#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class SwingingDoor {
 public:
  static constexpr std::array kParameters{
      ParameterInfo{
          "tolerance", ParameterKind::Number,
          "no dropped reading is further from the line; the load is then ignored, and means are by time"},
      ParameterInfo{"max-gap", ParameterKind::Duration,
                    "with a tolerance, keep a reading at least this often"}};
  static constexpr SamplerInfo kInfo{.name = "swinging-door",
                                     .summary = "keeps a reading when a straight line would miss by too much",
                                     .parameters = kParameters,
                                     .design = Design::Linear};

  explicit SwingingDoor(const SamplerSetup& setup) : tolerance_(setup.rate) {
    const Parameters& given = setup.parameters;
    if (given.numbers.contains("tolerance")) {
      if (given.number("tolerance", 0) < 0) throw std::invalid_argument("the tolerance must be 0 or more");
      bounded_.emplace(given.number("tolerance", 0), given.duration("max-gap", kForever), setup.columns());
    } else if (given.durations.contains("max-gap")) {
      throw std::invalid_argument(
          "max-gap needs a tolerance too, as in swinging-door:tolerance=0.5:max-gap=1h");
    }
  }

  [[nodiscard]] bool follows_time() const { return bounded_.has_value(); }

  Verdict offer(const Reading& reading, Pane /*pane*/) {
    if (bounded_) return bounded_->offer(reading);
    std::optional<Doors>& doors = grown_to(doors_, reading.source);
    if (!doors || tolerance_.keeps_all()) {
      if (!tolerance_.allows(true)) return {};
      doors = Doors{reading.value, reading.value};
      return {1};
    }
    const double previous = doors->last;
    tolerance_.see_change(reading.value - previous);
    if (!tolerance_.allows(!doors->take_in(reading.value, tolerance_.value()))) return {};
    doors = Doors{previous, previous};
    doors->take_in(reading.value, tolerance_.value());
    return {.keeps_previous = true};
  }

  bool end_series(std::uint32_t source) {
    forget(source);
    return bounded_ || tolerance_.allows_extra();
  }

  void forget(std::uint32_t source) {
    bounded_ ? bounded_->forget(source) : grown_to(doors_, source).reset();
  }
  void set_rate(double rate) { tolerance_.set_rate(rate); }

  void serialize(StateArchive& archive) { archive(tolerance_, doors_, bounded_); }

 private:
  // Slopes are per reading, since the rebuilt readings are evenly spaced.
  struct Doors {
    double hinge;
    double last;
    double readings = 0;
    double least_slope = -std::numeric_limits<double>::infinity();
    double most_slope = std::numeric_limits<double>::infinity();

    // Returns whether a line still fits.
    bool take_in(double value, double tolerance) {
      last = value;
      ++readings;
      least_slope = std::max(least_slope, (value - hinge - tolerance) / readings);
      most_slope = std::min(most_slope, (value - hinge + tolerance) / readings);
      return least_slope <= most_slope;
    }
  };

  Tolerance tolerance_;
  std::vector<std::optional<Doors>> doors_;
  std::optional<BoundedDoor> bounded_;
};

}  // namespace spillway
