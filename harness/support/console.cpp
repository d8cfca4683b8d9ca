#include <algorithm>
#include <iostream>

#include <unistd.h>

#include <spillway/harness/support/console.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

Console::Console(Mode mode)
    : prints_(mode == Mode::Print), shows_progress_(prints_ && isatty(STDERR_FILENO) == 1) {}

Console::~Console() { erase(); }

std::vector<std::string> Console::messages() const {
  const std::scoped_lock lock(mutex_);
  return messages_;
}

void Console::begin(std::string task, std::size_t parts) {
  const std::scoped_lock lock(mutex_);
  task_ = std::move(task);
  parts_ = parts;
  done_ = 0;
  draw();
}

void Console::advance() {
  const std::scoped_lock lock(mutex_);
  ++done_;
  draw();
}

void Console::clear_progress() {
  const std::scoped_lock lock(mutex_);
  erase();
}

void Console::say(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::find(messages_, message) != messages_.end()) return;
  messages_.push_back(message);
  erase();
  if (prints_) std::cerr << printable(message) + "\n";
}

void Console::draw() {
  if (!shows_progress_) return;
  const std::string count =
      parts_ > 1 ? ": " + std::to_string(done_) + " of " + std::to_string(parts_) : "...";
  std::cerr << "\r\x1b[K" + printable(task_) + count;
  is_drawn_ = true;
}

void Console::erase() {
  if (is_drawn_) std::cerr << "\r\x1b[K";
  is_drawn_ = false;
}

}  // namespace spillway
