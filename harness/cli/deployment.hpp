// The call of `shed` that deploys what a comparison advises.
#pragma once

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/report/render/opening.hpp>

namespace spillway {

// Each adds the command and the sentence that introduces it, or says why `shed` cannot run this.
void add_shed_command(Opening& opening, const Call& call, const Comparison& comparison);
void add_shed_command(Opening& opening, const Call& call, const Trace& aggregated);

}  // namespace spillway
