#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/rate_limit.hpp>
#include <spillway/harness/trace/duration.hpp>

namespace spillway {

// Warns of a silent pipe, and says when the other inputs are to go on without it.
class SilenceWatch {
 public:
  SilenceWatch(std::string name, std::optional<Duration> idle, Context& context)
      : name_(std::move(name)), idle_(std::move(idle)), context_(context) {}

  [[nodiscard]] bool is_idle() const { return is_idle_; }

  // Rows came, or the end did.
  void hear(bool has_rows) {
    heard_ = Clock::now();
    blocking_since_.reset();
    if (std::exchange(is_idle_, false) && has_rows && returns_.allows())
      context_.note(
          fmt::format("{} is heard again; its rows from before what the others reached are late", name_));
  }

  // Nothing came. Returns whether it has just become idle.
  bool endure(bool others_have_rows, bool may_idle) {
    constexpr std::chrono::seconds kLongSilence(5);
    const Clock::time_point now = Clock::now();
    const bool blocks = !is_idle_ && others_have_rows;
    const Clock::time_point since = blocking_since_.value_or(now);
    blocking_since_ = blocks ? std::optional(since) : std::nullopt;
    if (blocks && may_idle && idle_ && std::chrono::nanoseconds(now - since).count() >= idle_->billionths) {
      if (idlings_.allows())
        context_.warn(message("{} is silent, so by `idle` the filter goes on without it", name_));
      return is_idle_ = true;
    }
    if (now - heard_ >= kLongSilence && silences_.allows()) {
      const std::string others =
          !blocks     ? ""
          : !may_idle ? ", and the other input waits for it, since the output needs its columns"
                      : message(", and the other input waits for it; see `idle`");
      context_.warn(fmt::format("{} has been silent for {} s{}", name_,
                                std::chrono::duration_cast<std::chrono::seconds>(now - heard_).count(),
                                others));
    }
    return false;
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::string name_;
  std::optional<Duration> idle_;
  Context& context_;
  bool is_idle_ = false;
  Clock::time_point heard_ = Clock::now();
  std::optional<Clock::time_point> blocking_since_;
  RateLimit silences_;
  RateLimit idlings_;
  RateLimit returns_;
};

}  // namespace spillway
