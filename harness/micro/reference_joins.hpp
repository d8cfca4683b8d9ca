// Six joins on real traces, on which the choice of what to shed matters.
#pragma once

#include <array>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include <spillway/harness/input/load_trace.hpp>

namespace spillway {

struct ReferenceJoin {
  enum class Source {
    Airports,  // flights from JFK and from LaGuardia
    Flights,   // all flights, with themselves
    Bikes,     // the starts and ends of trips
  };

  std::string_view name;
  Source source;
  std::string_view key;
  std::string_view lower;
  std::string_view upper;

  // Nothing for the bikeshare14 data, unless SPILLWAY_BIKESHARE names its folder.
  [[nodiscard]] std::optional<TraceSpec> spec() const {
    const std::string flights = SPILLWAY_SOURCE_DIR "/tests/data/nycflights13/flights.csv.zst";
    TraceSpec spec;
    spec.window = parse_duration(upper, "--between");
    for (const Side side : kSides) spec.columns[side].key.columns = {std::string(key)};
    if (source == Source::Airports) {
      spec.operands = {flights};
      spec.side.columns = {"origin"};
      spec.sides = {"JFK", "LGA"};
    } else if (source == Source::Flights) {
      spec.operands = {flights, flights};
    } else if (const char* folder = std::getenv("SPILLWAY_BIKESHARE")) {
      spec.operands = {std::string(folder) + "/starts.csv.zst", std::string(folder) + "/ends.csv.zst"};
    } else {
      return std::nullopt;
    }
    return spec;
  }

  [[nodiscard]] Interval interval(const TimeAxis& axis) const {
    return {axis.ticks(parse_duration(lower, "--between")), axis.ticks(parse_duration(upper, "--between"))};
  }
};

inline constexpr std::array kReferenceJoins{
    ReferenceJoin{"routes", ReferenceJoin::Source::Airports, "dest", "-1h", "1h"},
    ReferenceJoin{"routes-6h", ReferenceJoin::Source::Airports, "dest", "-6h", "6h"},
    ReferenceJoin{"aircraft", ReferenceJoin::Source::Flights, "tailnum", "1s", "24h"},
    ReferenceJoin{"trips", ReferenceJoin::Source::Bikes, "trip", "0", "1800"},
    ReferenceJoin{"bikes", ReferenceJoin::Source::Bikes, "bike", "0", "3600"},
    ReferenceJoin{"stations", ReferenceJoin::Source::Bikes, "station", "-1800", "1800"}};

}  // namespace spillway
