#include <filesystem>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/report/model/report.hpp>
#include <spillway/harness/report/page/page.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/output.hpp>

namespace spillway {

SettingGroup format_flags() {
  return {"Output", {{"format", "table|json|csv", "how to write the result (default table)"}}};
}

SettingGroup output_flags() {
  return format_flags().with({{"report", "FILE.html", "also write the result as a page with charts"}});
}

Format read_format(const Call& call) {
  using enum Format;
  if (call.command != "summarize")
    return call.settings.choice<Format>("format", {{"table", AsTable}, {"json", AsJson}, {"csv", AsCsv}});
  return call.settings.choice<Format>(
      "format",
      {{"table", AsTable}, {"json", AsJson}, {"csv", AsCsv}, {"markdown", AsMarkdown}, {"latex", AsLatex}});
}

void check_page_file(const Call& call, std::string_view flag) {
  namespace fs = std::filesystem;
  const fs::path path = call.settings.text(flag);
  const std::string label = call.settings.label(flag);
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
      (folder / "").lexically_normal() == (fs::path(call.settings.text("out")) / "").lexically_normal();
  if (!folder.empty() && !is_sweeps_own && !fs::is_directory(folder, absent)) {
    refuse("{} {}: there is no folder {}; make it first", label, path.string(), folder.string());
  }
}

std::string result_json(const Call& call, const Report& report) {
  return as_json(report, {call.command, call.arguments, call.settings.count("seed", 1),
                          call.context.messages(), call.registry.plugins()});
}

std::string format_report(const Call& call, const Report& report) {
  const Format format = read_format(call);
  if (format == Format::AsJson) return result_json(call, report);
  return format == Format::AsCsv ? as_csv(report) : format_settings(report.text, call.context.style());
}

void print(const Call& call, const Report& report) {
  call.context.end_progress();
  // The page goes first, since a reader such as `head` ends the program by leaving.
  if (const std::string page = call.settings.text("report"); !page.empty())
    write_whole(page, as_page(result_json(call, report)));
  write_whole("-", format_report(call, report));
}

void print_then_fail(const Call& call, const Report& report, const std::string& failure) {
  try {
    print(call, report);
  } catch (const PipeClosed&) {
    if (failure.empty()) throw;  // a reader that stops early must not turn a failure into success
  }
  if (!failure.empty()) throw std::runtime_error(failure);
}

}  // namespace spillway
