#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <spillway/harness/support/message.hpp>

namespace spillway {

using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline kNoDeadline = Deadline::max();

// Not a std::exception, so that no handler of errors takes it for one.
struct Cancelled {};

struct Progress {
  std::string task{};  // empty between tasks
  std::size_t parts = 0;
  std::size_t done = 0;
};

// What a caller wants to hear of a run. Calls come one at a time, from any thread.
struct Listener {
  SettingStyle style = &in_backticks;
  std::function<void(const std::string&)> on_message{};
  std::function<void(const Progress&)> on_progress{};
};

// A run's notes, progress and cancellation. The caller owns it, and any thread may use it.
class Context {
 public:
  explicit Context(Listener listener = {}) : listener_(std::move(listener)) {}
  // For a part of a run, which can be cancelled by itself, and is with the whole. Its messages are the
  // whole's.
  explicit Context(Context* whole) : whole_(whole) {}

  // Each message is given once, however often it comes up.
  void note(const std::string& text) { say("note: " + text); }
  void warn(const std::string& text) { say("warning: " + text); }

  [[nodiscard]] std::vector<std::string> messages() const {
    const std::scoped_lock lock(mutex_);
    return messages_;
  }
  [[nodiscard]] SettingStyle style() const { return listener_.style; }

  void begin(std::string task, std::size_t parts) {
    const std::scoped_lock lock(mutex_);
    progress_ = {std::move(task), parts};
    if (listener_.on_progress) listener_.on_progress(progress_);
  }

  void advance() {
    const std::scoped_lock lock(mutex_);
    ++progress_.done;
    if (listener_.on_progress) listener_.on_progress(progress_);
  }
  void end_progress() { begin("", 0); }

  // A signal handler may call these two.
  void cancel() { is_cancelled_ = true; }
  [[nodiscard]] bool keeps_partial_results() const { return keeps_partial_results_; }

  // Throws Cancelled once the run is cancelled. It is cheap.
  void check() const {
    if (is_cancelled_.load(std::memory_order_relaxed)) throw Cancelled{};
    if (whole_ != nullptr) whole_->check();
  }
  // For work whose finished part is worth keeping. False if it was cancelled.
  [[nodiscard]] bool run_until_cancelled(const std::function<void()>& work) {
    const auto reset = [](std::atomic<bool>* flag) { *flag = false; };
    const std::unique_ptr<std::atomic<bool>, decltype(reset)> guard(&keeps_partial_results_, reset);
    keeps_partial_results_ = true;
    try {
      work();
      return true;
    } catch (const Cancelled&) {
      return false;
    }
  }

 private:
  void say(const std::string& text) {
    if (whole_ != nullptr) return whole_->say(text);
    const std::string shown = format_settings(text, listener_.style);
    const std::scoped_lock lock(mutex_);
    if (!said_.insert(shown).second) return;
    messages_.push_back(shown);
    if (listener_.on_message) listener_.on_message(shown);
  }

  Listener listener_;
  Context* whole_ = nullptr;
  mutable std::mutex mutex_;
  std::vector<std::string> messages_;
  std::set<std::string> said_;
  Progress progress_;
  std::atomic<bool> is_cancelled_ = false;
  std::atomic<bool> keeps_partial_results_ = false;
};

}  // namespace spillway
