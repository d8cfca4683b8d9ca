#pragma once

#include <string>
#include <vector>

namespace spillway {

// Runs the command that the arguments name, says what went wrong if anything, and returns the exit status.
int run_program(const std::vector<std::string>& arguments);

}  // namespace spillway
