#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

// Notes and progress, on standard error. Any thread may call it.
class Console {
 public:
  enum class Mode { Print, Silent };

  explicit Console(Mode mode = Mode::Silent);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  // Each message is given once, however often it comes up.
  void note(const std::string& message) { say("note: " + message); }
  void warn(const std::string& message) { say("warning: " + message); }
  [[nodiscard]] std::vector<std::string> messages() const;

  // Progress is one line that rewrites itself, and only a terminal gets it.
  void begin(std::string task, std::size_t parts);
  void advance();
  void clear_progress();

 private:
  void say(const std::string& message);
  void draw();
  void erase();

  mutable std::mutex mutex_;
  bool prints_;
  bool shows_progress_;
  bool is_drawn_ = false;
  std::vector<std::string> messages_;
  std::string task_;
  std::size_t parts_ = 0;
  std::size_t done_ = 0;
};

}  // namespace spillway
