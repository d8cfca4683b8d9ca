#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/report/list_report.hpp>

namespace spillway {

Command list_command() {
  return {.name = "list",
          .summary = "Name the policies, controllers and workloads, with their parameters",
          .operands = "",
          .example = "list",
          .groups = {{"Plug-ins", {plugin_flag()}}, format_flags()},
          .run = [](const Call& call) { print(call, list_report(call.registry)); }};
}

}  // namespace spillway
