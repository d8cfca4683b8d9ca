#include <iostream>

#include <unistd.h>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/cli/terminal.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

Listener Terminal::listener(SettingStyle style) {
  const auto say = [this](const std::string& text) {
    draw({});
    std::cerr << printable(text) + "\n";
  };
  Listener listener{style, say};
  if (isatty(STDERR_FILENO) == 1) listener.on_progress = [this](const Progress& progress) { draw(progress); };
  return listener;
}

std::string format_progress(const Progress& progress) {
  if (progress.task.empty()) return "";
  return printable(progress.task) +
         (progress.parts > 1 ? fmt::format(": {} of {}", progress.done, progress.parts) : "...");
}

void Terminal::draw(const Progress& progress) {
  if (std::exchange(is_drawn_, !progress.task.empty())) std::cerr << "\r\x1b[K";
  std::cerr << format_progress(progress);
}

void tell_user(std::string_view text) {
  std::cerr << "spillway: " + printable(format_settings(text, &as_flag)) + "\n";
}

}  // namespace spillway
