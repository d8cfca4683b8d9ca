#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <spillway/harness/query/settings.hpp>
#include <spillway/harness/report/model/report.hpp>
#include <spillway/harness/support/context.hpp>

namespace spillway {

// One call of the program.
struct Call : Request {
  std::vector<std::string> arguments;  // everything, as typed
  Context& context;
  std::map<std::string, std::string> documents{};  // the JSON of results that some of the operands name
};

struct Command {
  std::string name;  // one word, or two as in "compare join"
  std::string summary;
  std::string operands;  // how the help describes them; empty if it takes none
  std::string example;   // what follows "spillway"
  std::vector<SettingGroup> groups;
  // One that is only run to be printed gives its report, so that any front end can show it.
  std::variant<void (*)(const Call&), Report (*)(const Call&)> run;
};

// Does the work on as many threads as the setting allows.
void run_on_threads(const Options& settings, const std::function<void()>& work);

inline std::string as_flag(std::string_view name) { return fmt::format("--{}", name); }

inline constexpr const char* kJoinOperands =
    "LEFT RIGHT [MORE...], or one file with a side column. Each may be a folder or a quoted glob; - is "
    "standard input";

enum class Format { AsTable, AsJson, AsCsv, AsMarkdown, AsLatex };

// --format alone, for a result that has nothing to chart.
SettingGroup format_flags();
// --format and --report.
SettingGroup output_flags();
// The last two are a summary's.
Format read_format(const Call& call);
// Refuses a place where the page that a flag names cannot be written, or would replace what is no page.
void check_page_file(const Call& call, std::string_view flag);
// With its version and environment.
std::string result_json(const Call& call, const Report& report);
std::string format_report(const Call& call, const Report& report);
// Writes the report to standard output in the format asked for, and to the page that --report names.
void print(const Call& call, const Report& report);
// The program then exits with 1, unless `failure` is empty.
void print_then_fail(const Call& call, const Report& report, const std::string& failure);

// compare, bench and bound, which are those that a sweep can run.
std::vector<Command> experiment_commands();
// summarize, plot and report.
std::vector<Command> paper_commands();
// As it follows the sweep's own lines.
std::string summary_of_sweep(const Report& sweep);
Command sweep_command();
Command check_command();
Command inspect_command();
Command generate_command();
// What a call of that asks for.
NamedOptions read_workload(const Call& call);
// Those and the rest, in the order of the help.
std::vector<Command> all_commands();

struct ParsedLine {
  const Command* command = nullptr;  // null if the line only asked for `text`
  std::vector<std::string> operands{};
  Options settings{};
  std::string text{};  // the help or the version
};

// Throws UserError for a wrong call.
ParsedLine parse_command_line(std::span<const Command> commands, const std::vector<std::string>& arguments);

}  // namespace spillway
