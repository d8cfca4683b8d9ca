#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/report/topology_report.hpp>

namespace spillway {

Command topology_command() {
  return {.name = "topology",
          .summary = "Show the CPUs open to this process, in the order in which bench uses them",
          .operands = "",
          .example = "topology",
          .groups = {output_flags()},
          .run = [](const Call& call) { print(call, topology_report(Topology::of_this_process())); }};
}

}  // namespace spillway
