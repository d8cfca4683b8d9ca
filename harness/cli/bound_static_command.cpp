#include <algorithm>

#include <spillway/harness/cli/join_flags.hpp>
#include <spillway/harness/cli/read_flags.hpp>
#include <spillway/harness/report/bound_report.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

void run(const Call& call) {
  const Options& flags = call.flags;
  if (call.operands.size() < 2) refuse("bound static takes two files or more: LEFT RIGHT [MORE...]");
  if (std::ranges::count(call.operands, "-") > 1) refuse("standard input can be only one of the relations");
  StaticSpec spec{
      .read = read_options(flags), .keep_path = result_file(call, "keep"), .seed = flags.count("seed", 1)};
  const Wanted key = wanted_by(flags, "key", {{"key"}, "--key"});
  for (const std::string& operand : call.operands) spec.relations.push_back({operand, key});
  spec.relations[1].key = wanted_by(flags, "right-key", key);
  require_same_width(key, spec.relations[1].key);
  for (const std::string& size : flags.list("memory", flags.has("curve") ? "100%" : kUsualMemories)) {
    spec.memories.push_back(parse_memory_size(size, flags.count("row-bytes", 0, 1, kMostTupleBytes)));
  }
  if (flags.has("keep") && (!flags.has("memory") || spec.memories.size() != 1)) {
    refuse("--keep is for one size; give exactly one with --memory");
  }
  print(call, static_report(bound_static(spec, call.console), flags.has("curve")));
}

}  // namespace

Command bound_static_command() {
  const FlagGroup choice{
      "Choice",
      {{"key", "COL[,COL]", "the join key, compared as text (default key)"},
       {"right-key", "COL[,COL]", "where the second file differs"},
       {"memory", "K[,K]", fmt::format("rows to keep, or shares of all rows (default {})", kUsualMemories)},
       {"row-bytes", "N", "what one row takes, so that memory can be given in bytes"},
       {"curve", "", "list every size up to the largest --memory (default: all rows)"},
       {"keep", "FILE", "write the rows to keep, as CSV"},
       {"seed", "N", "for the random choice (default 1)"},
       {"threads", "N", "for reading and solving (default: every core)"}}};
  return {.name = "bound static",
          .summary = "Choose the rows of stored relations that keep their join largest",
          .operands = "LEFT RIGHT [MORE...]. Each may be a folder or a quoted glob; - is standard input",
          .example = "bound static customers.csv orders.csv --key customer_id --memory 1000 --keep kept.csv",
          .groups = {choice, table_flags(), output_flags()},
          .run = run};
}

}  // namespace spillway
