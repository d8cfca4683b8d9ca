// Ctrl-C and SIGTERM: work that has results to save stops at its next check, and anything else at once.
#pragma once

#include <functional>

namespace spillway {

// Not a std::exception, so that no handler of errors takes it for one.
struct Interrupted {
  int signal = 0;

  [[nodiscard]] int exit_status() const { return 128 + signal; }
};

// Throws Interrupted once a signal has come. Any thread may call it, and it costs one load.
void check_interrupt();

// From now on a signal ends the process where it stands, even in a blocked read, with Interrupted's status.
void exit_on_interrupt();

// While `work` runs, a first signal only makes check_interrupt() throw; a second kills. False if that ended
// it.
[[nodiscard]] bool run_until_interrupted(const std::function<void()>& work);

}  // namespace spillway
