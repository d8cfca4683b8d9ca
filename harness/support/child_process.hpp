#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/descriptor.hpp>

namespace spillway {

// For a child's input or output, since a pipe could fill.
Descriptor file_in_memory(std::string_view text = {});
std::string text_of(const Descriptor& file);

// Gives the status as waitpid() does. If the run is cancelled, it kills the child.
int wait_for_child(pid_t child, const Context& context);

struct ChildOutcome {
  int status;
  std::string output;
  std::string errors;
};

// Runs a program from the PATH in that folder, with no shell. Gives nothing if there is no such program.
std::optional<ChildOutcome> run_child(std::vector<std::string> words, std::string_view input,
                                      const std::string& folder, const Context& context);

}  // namespace spillway
