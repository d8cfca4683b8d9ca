#include <spillway/harness/cli/timing_flags.hpp>
#include <spillway/harness/report/topology_report.hpp>

namespace spillway {

Command topology_command() {
  return {.name = "topology",
          .summary = "Show the CPUs open to this process, in the order in which bench uses them",
          .operands = "",
          .example = "topology --placement spread",
          .groups = {placement_flags(), format_flags()},
          .run = [](const Call& call) {
            print(call, topology_report(Topology::of_this_process(read_cpu_choice(call.flags))));
          }};
}

}  // namespace spillway
