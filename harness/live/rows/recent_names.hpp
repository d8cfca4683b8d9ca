#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <spillway/core/time.hpp>
#include <spillway/harness/live/rows/live_keys.hpp>
#include <spillway/harness/trace/key_table.hpp>

namespace spillway {

// Numbers groups or sources. They are remembered for ever unless there are very many, so that an ordinary
// stream is treated as a loaded trace is.
class RecentNames {
 public:
  // With `most_bytes`, it is crowded soon enough to stay within them. A crowd grows by half before it is
  // thinned.
  explicit RecentNames(std::optional<std::size_t> most_bytes = {}, std::size_t extra_per_name = 0)
      : bytes_per_name_(kBytesPerName + extra_per_name),
        limit_(std::clamp<std::size_t>(most_bytes.value_or(SIZE_MAX) / 2 / bytes_per_name_, 1, kUsualLimit)),
        text_limit_(most_bytes.value_or(SIZE_MAX) / 6) {}

  // `kept_bytes` is what the caller keeps with the name, such as its last row.
  std::uint32_t number_of(const HashedText& name, Time time, std::size_t kept_bytes = 0) {
    const std::uint32_t number = names_.intern(name.text, name.hash);
    LastSeen& last = names_.use(number);
    text_bytes_ += name.text.size() + kept_bytes - last.bytes;
    last = {++rows_, time, name.text.size() + kept_bytes};
    return number;
  }

  // It lasts until the next call.
  [[nodiscard]] std::string_view text(std::uint32_t number) { return names_.text(number); }

  [[nodiscard]] bool is_crowded() const { return names_.size() > crowd_ || text_bytes_ > text_crowd_; }
  // Tables by number never shrink.
  [[nodiscard]] std::size_t bytes() const { return names_.numbers() * bytes_per_name_ + text_bytes_; }

  // Frees the number of each long idle name for which `forget(number, its last time)` agrees.
  template <class Forget>
  void forget_idle(Forget forget) {
    std::size_t idle_rows = limit_;
    do {
      names_.release_if([&](std::uint32_t number, const LastSeen& last) {
        const bool goes = rows_ - last.row > idle_rows && forget(number, last.time);
        text_bytes_ -= goes ? last.bytes : 0;
        return goes;
      });
      idle_rows = std::min(idle_rows, names_.size()) / 2;
    } while (text_bytes_ > text_limit_ && idle_rows > 0);
    crowd_ = std::max(limit_, names_.size() + names_.size() / 2);
    text_crowd_ = std::max(text_limit_, text_bytes_ + text_bytes_ / 2);
  }

  void serialize(StateArchive& archive) { archive(names_, rows_, text_bytes_, crowd_, text_crowd_); }

 private:
  static constexpr std::size_t kUsualLimit = 100'000;
  // For its entries here and in a meter or a plain sampler, while their lists grow.
  static constexpr std::size_t kBytesPerName = 640;

  struct LastSeen {
    std::uint64_t row = 0;
    Time time = 0;
    std::size_t bytes = 0;
  };

  std::size_t bytes_per_name_;
  std::size_t limit_;  // both the names that make a crowd, and the rows after which one is idle
  std::size_t text_limit_;
  LiveKeys<LastSeen> names_;
  std::uint64_t rows_ = 0;
  std::size_t text_bytes_ = 0;
  std::size_t crowd_ = limit_;
  std::size_t text_crowd_ = text_limit_;
};

}  // namespace spillway
