#pragma once

#include <string_view>

#include <spillway/harness/support/context.hpp>

namespace spillway {

// Shows a run's notes on standard error and, if that is a terminal, its progress as one line that rewrites
// itself.
class Terminal {
 public:
  Terminal() = default;
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { draw({}); }

  Listener listener(SettingStyle style);

 private:
  void draw(const Progress& progress);

  bool is_drawn_ = false;
};

// Empty between tasks.
std::string format_progress(const Progress& progress);

// The program's own line on standard error.
void tell_user(std::string_view text);

// Ctrl-C and SIGTERM.
// From now on a first signal cancels the context if that keeps partial results, and otherwise ends the
// process where it stands, even in a blocked read. A second signal always does. The context must last until
// the exit.
void handle_signals(Context& context);

// What the process should exit with after that.
int interrupted_status();

}  // namespace spillway
