#pragma once

#include <chrono>
#include <cstdint>
#include <numeric>

#include <spillway/core/support/state_archive.hpp>
#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/rate_limit.hpp>
#include <spillway/harness/trace/side_names.hpp>

namespace spillway {

// Warns of a live join that has no results, once it has had time or rows enough to make some.
class JoinWatch {
 public:
  JoinWatch(std::size_t streams, Context& context) : context_(context), rows_(streams) {}

  void count(std::size_t stream) { ++rows_[stream]; }

  void check(std::uint64_t results, bool has_ended = false) {
    constexpr std::uint64_t kRowsEnough = 100'000;
    constexpr std::chrono::seconds kTimeEnough(5);
    const std::uint64_t rows = std::reduce(rows_.begin(), rows_.end());
    if (results > 0 || rows == 0) return;
    const bool is_due =
        has_ended || rows >= kRowsEnough || std::chrono::steady_clock::now() - began_ >= kTimeEnough;
    if (!is_due || !warnings_.allows()) return;
    const auto missing = static_cast<std::size_t>(std::ranges::find(rows_, 0U) - rows_.begin());
    if (missing == rows_.size()) {
      return context_.warn(
          message("{} have made no results; check `key`, and `window` or `between` and their units",
                  count_of(rows, "row")));
    }
    context_.warn(message("after {}, the {} side has not come; check its input, or `side` and `sides`",
                          count_of(rows, "row"), name_of_stream(missing, rows_.size())));
  }

  void serialize(StateArchive& archive) {
    for (std::uint64_t& rows : rows_) archive(rows);
  }

 private:
  Context& context_;
  std::vector<std::uint64_t> rows_;  // by stream
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  RateLimit warnings_;
};

}  // namespace spillway
