#include <filesystem>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/input/paths.hpp>
#include <spillway/harness/report/formats.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/output.hpp>

namespace spillway {

FlagGroup output_flags() {
  return {"Output", {{"format", "table|json|csv", "how to write the result (default table)"}}};
}

Format read_format(const Options& flags) {
  return flags.choice<Format>("format",
                              {{"table", Format::AsTable}, {"json", Format::AsJson}, {"csv", Format::AsCsv}});
}

std::string result_file(const Call& call, std::string_view flag) {
  std::string path = call.flags.text(flag);
  if (path == "-")
    refuse("{} needs a file, since the report goes to standard output", call.flags.label(flag));
  for (const std::string& operand : call.operands) {
    for (const std::string& input : path.empty() ? std::vector<std::string>{} : expand_path(operand)) {
      std::error_code absent;
      if (std::filesystem::equivalent(input, path, absent)) {
        refuse("{} {} would overwrite an input; name another file", call.flags.label(flag), path);
      }
    }
  }
  return path;
}

void print(const Call& call, const Report& report) {
  call.console.clear_progress();
  switch (read_format(call.flags)) {
    case Format::AsTable:
      return write_whole("-", report.text);
    case Format::AsJson:
      return write_whole("-", as_json(report, {call.command, call.arguments, call.flags.count("seed", 1),
                                               call.console.messages(), call.registry.plugins()}));
    case Format::AsCsv:
      return write_whole("-", as_csv(report));
  }
}

}  // namespace spillway
