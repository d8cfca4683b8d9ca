#pragma once

#include <string>
#include <vector>

#include <spillway/harness/policies/registry.hpp>
#include <spillway/harness/report/report.hpp>
#include <spillway/harness/support/console.hpp>
#include <spillway/harness/support/options.hpp>

namespace spillway {

struct Flag {
  std::string name;   // without the dashes
  std::string value;  // how the help calls its value; empty for a switch
  std::string help;
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

// One call of the program.
struct Call {
  std::string command;
  std::vector<std::string> operands;  // what is not a flag
  Options flags;
  std::vector<std::string> arguments;  // everything, as typed
  Console& console;
  PolicyRegistry registry{};  // with the plug-ins of plugin_flag()
};

struct Command {
  std::string name;  // one word, or two as in "compare join"
  std::string summary;
  std::string operands;  // how the help describes them; empty if it takes none
  std::string example;   // what follows "spillway"
  std::vector<FlagGroup> groups;
  void (*run)(const Call&);
};

enum class Format { AsTable, AsJson, AsCsv };

// A command that lists this flag finds its plug-ins in Call::registry, and in the specifications read from
// it.
inline Flag plugin_flag() {
  return {"plugin", "FILE.so", "add the join policies or samplers of a plug-in; may be repeated"};
}

// --format alone, for a result that has nothing to chart.
FlagGroup format_flags();
// --format and --report.
FlagGroup output_flags();
Format read_format(const Options& flags);
// The further file that a flag names to be written, or "". It may be neither an input nor standard output.
std::string result_file(const Call& call, std::string_view flag);
// Refuses a place where the page that a flag names cannot be written, or would replace what is no page.
void check_page_file(const Call& call, std::string_view flag);
// Writes the report to standard output in the format asked for, with its version and environment, and to
// the page that --report names.
void print(const Call& call, const Report& report);

Command compare_join_command();
Command compare_aggregate_command();
Command bench_join_command();
Command bench_aggregate_command();
Command bound_join_command();
Command bound_static_command();
Command shed_join_command();
Command shed_aggregate_command();
Command sweep_command();
Command report_command();
Command diff_command();
Command inspect_command();
Command generate_command();
Command list_command();
Command topology_command();

}  // namespace spillway
