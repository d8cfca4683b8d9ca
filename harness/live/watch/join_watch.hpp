#pragma once

#include <chrono>
#include <cstdint>

#include <spillway/core/support/state_archive.hpp>
#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/rate_limit.hpp>
#include <spillway/harness/trace/side_names.hpp>

namespace spillway {

// Warns of a live join that has no results, once it has had time or rows enough to make some.
class JoinWatch {
 public:
  explicit JoinWatch(Context& context) : context_(context) {}

  void count(Side side) { ++rows_[side]; }

  void check(std::uint64_t results, bool has_ended = false) {
    constexpr std::uint64_t kRowsEnough = 100'000;
    constexpr std::chrono::seconds kTimeEnough(5);
    const std::uint64_t rows = rows_[Side::Left] + rows_[Side::Right];
    if (results > 0 || rows == 0) return;
    const bool is_due =
        has_ended || rows >= kRowsEnough || std::chrono::steady_clock::now() - began_ >= kTimeEnough;
    if (!is_due || !warnings_.allows()) return;
    if (rows_[Side::Left] > 0 && rows_[Side::Right] > 0) {
      return context_.warn(
          message("{} have made no results; check `key`, and `window` or `between` and their units",
                  count_of(rows, "row")));
    }
    context_.warn(message("after {}, the {} side has not come; check its input, or `side` and `sides`",
                          count_of(rows, "row"), name_of(rows_[Side::Left] == 0 ? Side::Left : Side::Right)));
  }

  void serialize(StateArchive& archive) { archive(rows_); }

 private:
  Context& context_;
  PerSide<std::uint64_t> rows_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  RateLimit warnings_;
};

}  // namespace spillway
