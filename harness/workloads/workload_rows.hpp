// A workload as a table, for whoever writes it out.
#pragma once

#include <cstdint>
#include <string_view>

#include <spillway/core/multi/stream_links.hpp>
#include <spillway/harness/workloads/sensors.hpp>
#include <spillway/harness/workloads/stations.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {

struct UtcTime {
  Time nanoseconds;  // since 1970, in UTC
};

// Calls `table.header(names)`, which are parted by commas, and then `table.row(cells...)` for each row. A
// cell is an integer, a double or an optional one, a string_view or a UtcTime.
template <class Table>
void write_workload(const NamedOptions& workload, std::uint64_t seed, Table& table) {
  using namespace std::string_view_literals;
  if (workload.name == kStationsName) {
    table.header(
        "time,station,latitude,longitude,year,side,value,true_value,cloud,accuracy,confidence,completeness");
    return generate_stations(workload.options, seed, [&](const StationReport& report) {
      table.row(UtcTime{report.time}, report.station, report.latitude, report.longitude, report.year,
                report.side == Side::Left ? "left"sv : "right"sv, report.value, report.true_value,
                report.cloud, report.accuracy, report.confidence, report.completeness);
    });
  }
  if (workload.name == kSensorsName) {
    table.header("time,site,sensor,value,true_value,accuracy,confidence,fault");
    return generate_sensors(workload.options, seed, [&](const SensorReport& report) {
      table.row(UtcTime{report.time}, report.site, report.sensor, report.value, report.true_value,
                report.accuracy, report.confidence, report.fault);
    });
  }
  PerStream<std::string_view> sides{"0", "1", "2", "3", "4", "5", "6", "7"};
  if (streams_of(workload.options) == 2) sides = {"left", "right"};
  table.header("time,side,key");
  generate(workload, seed, [&](std::span<const GeneratedEvent> events) {
    for (const GeneratedEvent& event : events) table.row(event.time, sides[stream_in(event.side)], event.key);
  });
}

}  // namespace spillway
