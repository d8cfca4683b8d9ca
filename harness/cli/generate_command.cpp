#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/formats/values/calendar.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/workloads/workload_rows.hpp>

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

class WorkloadCsv {
 public:
  explicit WorkloadCsv(Output& output) : output_(output) {}

  void header(std::string_view names) { row(names); }
  void row(const auto& first, const auto&... rest) {
    write(first);
    ((output_.write(","), write(rest)), ...);
    output_.write("\n");
  }

 private:
  void write(std::string_view text) { output_.write(text); }
  void write(std::integral auto number) {
    const fmt::format_int digits(number);
    write({digits.data(), digits.size()});
  }
  void write(std::optional<double> number) {
    if (number) write(fmt::format("{}", *number));
  }
  // Many sources report at once, so a time is formatted once for many rows.
  void write(UtcTime time) {
    if (std::exchange(time_, time.nanoseconds) != time.nanoseconds)
      time_text_ = format_calendar(time.nanoseconds);
    write(time_text_);
  }

  Output& output_;
  std::optional<Time> time_;
  std::string time_text_;
};

void run_generate(const Call& call) {
  const NamedOptions workload = read_workload(call);
  Output output(call.settings.text("out", "-"));
  WorkloadCsv table(output);
  write_workload(workload, call.settings.count("seed", 1), table);
  output.commit();
}

}  // namespace

NamedOptions read_workload(const Call& call) {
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
