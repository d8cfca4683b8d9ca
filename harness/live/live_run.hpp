// What both filters share: their outputs, checkpoints and metrics.
#pragma once

#include <functional>
#include <span>
#include <string>

#include <spillway/harness/live/input/axis_keeper.hpp>
#include <spillway/harness/query/live_spec.hpp>
#include <spillway/harness/support/output.hpp>

namespace spillway {

struct LiveQuery {
  // Once every input's columns are known. It makes the writer, and gives it the header.
  std::function<BatchSink&(std::span<const BatchSource* const>, Output&)> begin_output;
  AxisKeeper::MakeOperator make_operator;
  // What follows "read 10 rows (1 late) and wrote ".
  std::function<std::string()> summary;
  bool needs_every_input = false;  // see OrderedInputs::Plan
};

// Throws UserError if there is to be a checkpoint, and the policy that is named has not opted in.
template <class Entries>
void require_saves_state(const LiveSpec& live, const Entries& entries, const std::string& policy) {
  for (const auto& entry : entries) {
    if (live.state.empty() || entry.saves_state || entry.info.name != parse_named_options(policy).name)
      continue;
    refuse(
        "`state`: {} cannot save what it holds; give its type `void serialize(StateArchive&)`, as "
        "docs/plugins.md shows",
        entry.info.name);
  }
}

// Returns the summary. It writes to `output` unless the specification names a file.
std::string run_live(const TraceSpec& trace, const LiveSpec& live, const LiveQuery& query, Output& output,
                     Context& context);

}  // namespace spillway
