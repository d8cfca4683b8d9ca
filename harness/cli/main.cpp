#include <csignal>

#include <spillway/harness/cli/program.hpp>

int main(int count, char** words) {
  // A closed pipe or a file size limit then shows as a failed write, which can be handled.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return spillway::run_program({words + 1, words + count});
}
