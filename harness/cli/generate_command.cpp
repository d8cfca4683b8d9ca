#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <spillway/core/multi/stream_links.hpp>
#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/formats/values/calendar.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/workloads/sensors.hpp>
#include <spillway/harness/workloads/stations.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {
namespace {

std::string kinds() { return joined(names_of(all_workloads()), ", "); }

// One flag per parameter name, whose help has a line for each meaning that it has.
std::vector<Setting> parameter_flags() {
  struct Use {
    std::string_view name;
    std::string help;
    std::vector<std::string> kinds;
  };
  std::vector<Use> uses;
  for (const Workload& workload : all_workloads()) {
    for (const WorkloadParameter& parameter : workload.parameters) {
      const std::string help = fmt::format("{} (default {})", parameter.meaning, parameter.otherwise);
      auto use = std::ranges::find(uses, help, &Use::help);
      if (use == uses.end()) use = uses.insert(use, {parameter.name, help, {}});
      use->kinds.emplace_back(workload.name);
    }
  }
  std::vector<Setting> flags;
  for (const Use& use : uses) {
    auto flag = std::ranges::find(flags, std::string(use.name), &Setting::name);
    if (flag == flags.end()) flag = flags.insert(flag, {std::string(use.name), "VALUE", ""});
    flag->help += fmt::format("{}{}: {}", flag->help.empty() ? "" : "\n", joined(use.kinds, ", "), use.help);
  }
  return flags;
}

NamedOptions workload_of(const Call& call) {
  if (call.operands.size() != 1) {
    refuse("generate takes one kind of workload, as in 'spillway generate zipf'. The kinds are: {}", kinds());
  }
  NamedOptions workload = parse_named_options(call.operands.front());
  // Messages then write a parameter as the user did.
  if (workload.options.names().empty()) workload.options = Options();
  for (const Setting& flag : parameter_flags()) {
    for (const std::string& value : call.settings.all(flag.name)) workload.options.add(flag.name, value);
  }
  return workload;
}

void write_row(Output& output, const GeneratedEvent& event, std::string_view side) {
  const fmt::format_int time(event.time);
  const fmt::format_int key(event.key);
  output.write({time.data(), time.size()});
  output.write(side);
  output.write({key.data(), key.size()});
  output.write("\n");
}

void write_events(Output& output, const NamedOptions& workload, std::uint64_t seed) {
  PerStream<std::string_view> sides{",0,", ",1,", ",2,", ",3,", ",4,", ",5,", ",6,", ",7,"};
  if (streams_of(workload.options) == 2) sides = {",left,", ",right,"};
  output.write("time,side,key\n");
  generate(workload, seed, [&](std::span<const GeneratedEvent> events) {
    for (const GeneratedEvent& event : events) write_row(output, event, sides[stream_in(event.side)]);
  });
}

void write_stations(Output& output, const Options& parameters, std::uint64_t seed) {
  output.write(
      "time,station,latitude,longitude,year,side,value,true_value,cloud,accuracy,confidence,completeness\n");
  // All stations report at once, so a time is formatted once for many rows.
  std::optional<Time> time;
  std::string time_text;
  generate_stations(parameters, seed, [&](const StationReport& report) {
    if (time != report.time) time_text = format_calendar(report.time);
    time = report.time;
    output.write(fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", time_text, report.station,
                             report.latitude, report.longitude, report.year,
                             report.side == Side::Left ? "left" : "right",
                             report.value ? fmt::format("{}", *report.value) : "", report.true_value,
                             report.cloud, report.accuracy, report.confidence, report.completeness));
  });
}

void write_sensors(Output& output, const Options& parameters, std::uint64_t seed) {
  output.write("time,site,sensor,value,true_value,accuracy,confidence,fault\n");
  generate_sensors(parameters, seed, [&](const SensorReport& report) {
    output.write(fmt::format("{},{},{},{},{},{},{},{}\n", format_calendar(report.time), report.site,
                             report.sensor, report.value, report.true_value, report.accuracy,
                             report.confidence, report.fault));
  });
}

void run_generate(const Call& call) {
  const NamedOptions workload = workload_of(call);
  const std::uint64_t seed = call.settings.count("seed", 1);
  Output output(call.settings.text("out", "-"));
  if (workload.name == kStationsName) {
    write_stations(output, workload.options, seed);
  } else if (workload.name == kSensorsName) {
    write_sensors(output, workload.options, seed);
  } else {
    write_events(output, workload, seed);
  }
  output.commit();
}

}  // namespace

Command generate_command() {
  return {.name = "generate",
          .summary = "Write a synthetic trace as CSV",
          .operands = fmt::format("KIND[:NAME=VALUE...], where KIND is one of {}", kinds()),
          .example = "generate zipf --events 100k --skew 1.2 --out zipf.csv",
          .groups = {{"Workload", parameter_flags()},
                     {"Output",
                      {{"seed", "N", "decides every random choice (default 1)"},
                       {"out", "FILE", "where to write (default standard output)"}}}},
          .run = &run_generate};
}

}  // namespace spillway
