#include <filesystem>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/input/paths.hpp>
#include <spillway/harness/report/formats.hpp>
#include <spillway/harness/report/page.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/output.hpp>

namespace spillway {

FlagGroup format_flags() {
  return {"Output", {{"format", "table|json|csv", "how to write the result (default table)"}}};
}

FlagGroup output_flags() {
  FlagGroup group = format_flags();
  group.flags.push_back({"report", "FILE.html", "also write the result as a page with charts"});
  return group;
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

void check_page_file(const Call& call, std::string_view flag) {
  namespace fs = std::filesystem;
  const fs::path path = call.flags.text(flag);
  const std::string label = call.flags.label(flag);
  std::error_code absent;
  if (fs::is_directory(path, absent)) {
    refuse("{} {} is a folder; name a file, such as {}", label, path.string(),
           (path / "report.html").string());
  }
  // Inputs also come from flags and experiment files, and a forgotten value takes the next operand.
  if (fs::is_regular_file(path, absent) && fs::file_size(path, absent) > 0 && path.extension() != ".html" &&
      path.extension() != ".htm") {
    refuse("{} {} would overwrite a file that is no page; name a FILE.html", label, path.string());
  }
  const fs::path folder = path.parent_path();
  const bool is_sweeps_own =
      call.command == "sweep" &&
      (folder / "").lexically_normal() == (fs::path(call.flags.text("out")) / "").lexically_normal();
  if (!folder.empty() && !is_sweeps_own && !fs::is_directory(folder, absent)) {
    refuse("{} {}: there is no folder {}; make it first", label, path.string(), folder.string());
  }
}

void print(const Call& call, const Report& report) {
  call.console.clear_progress();
  const auto json = [&] {
    return as_json(report, {call.command, call.arguments, call.flags.count("seed", 1),
                            call.console.messages(), call.registry.plugins()});
  };
  // The page goes first, since a reader such as `head` ends the program by leaving.
  if (const std::string page = call.flags.text("report"); !page.empty()) write_whole(page, as_page(json()));
  switch (read_format(call.flags)) {
    case Format::AsTable:
      return write_whole("-", report.text);
    case Format::AsJson:
      return write_whole("-", json());
    case Format::AsCsv:
      return write_whole("-", as_csv(report));
  }
}

}  // namespace spillway
