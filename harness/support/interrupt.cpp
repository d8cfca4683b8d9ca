#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <string_view>

#include <unistd.h>

#include <spillway/harness/support/interrupt.hpp>

namespace spillway {
namespace {

constexpr std::int64_t kSignalNumbers = 128;
// `timeout` signals the process and then its group, which is one request and not two.
constexpr std::int64_t kEchoMs = 100;

// Zero, or the first signal's time in milliseconds * kSignalNumbers + its number.
std::atomic<std::int64_t> first_signal = 0;
static_assert(std::atomic<std::int64_t>::is_always_lock_free, "a signal handler may not take a lock");

using Handler = void (*)(int);

// True for the first signal. A later one kills, unless it is the first one's echo.
bool take(int signal) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  std::int64_t first = 0;
  if (first_signal.compare_exchange_strong(first, now_ms * kSignalNumbers + signal)) return true;
  if (now_ms - first / kSignalNumbers > kEchoMs) _exit(Interrupted{signal}.exit_status());
  return false;
}

void defer(int signal) { take(signal); }

void exit_now(int signal) {
  if (!take(signal)) return;
  constexpr std::string_view kMessage = "\nspillway: interrupted\n";
  // Only a terminal is told: a pipe might be full, and the write would then block.
  if (isatty(STDERR_FILENO) == 1) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  }
  _exit(Interrupted{signal}.exit_status());
}

class Deferral {
 public:
  Deferral() = default;
  Deferral(const Deferral&) = delete;
  Deferral& operator=(const Deferral&) = delete;
  ~Deferral() {
    std::signal(SIGINT, on_interrupt_);
    std::signal(SIGTERM, on_terminate_);
  }

 private:
  Handler on_interrupt_ = std::signal(SIGINT, &defer);
  Handler on_terminate_ = std::signal(SIGTERM, &defer);
};

}  // namespace

void check_interrupt() {
  const std::int64_t first = first_signal.load(std::memory_order_relaxed);
  if (first != 0) throw Interrupted{static_cast<int>(first % kSignalNumbers)};
}

void exit_on_interrupt() {
  std::signal(SIGINT, &exit_now);
  std::signal(SIGTERM, &exit_now);
}

bool run_until_interrupted(const std::function<void()>& work) {
  const Deferral deferral;
  try {
    work();
    return true;
  } catch (const Interrupted&) {
    return false;
  }
}

}  // namespace spillway
