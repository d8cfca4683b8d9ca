// Which events of several streams make a result. docs/streams.md defines the terms.
#pragma once

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

#include <spillway/core/join/model.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway {

inline constexpr std::size_t kMaxStreams = 8;

template <class Value>
using PerStream = std::array<Value, kMaxStreams>;

// An event has one byte for its side. In a join of more than two streams, that byte is its stream's index.
constexpr std::size_t stream_in(Side side) { return static_cast<std::size_t>(side); }
constexpr Side side_for(std::size_t stream) { return static_cast<Side>(stream); }

// The times from `first` to `last`, either of which may lie outside those that an event can have.
struct PartnerTimes {
  Int128 first;
  Int128 last;

  [[nodiscard]] bool holds(Time time) const { return first <= time && time <= last; }
};

// A result is one event of each stream, with equal keys. Both ways to make one throw std::invalid_argument.
class StreamLinks {
 public:
  // Each interval bounds the next stream's time less that of the one before it.
  static StreamLinks between(const std::vector<Interval>& intervals) { return {intervals, true}; }

  // All members are less than `window` apart.
  static StreamLinks window(std::size_t streams, Age window) {
    if (window == 0 || window - 1 > Age{kLatest})
      throw std::invalid_argument("a window must be from 1 to 2^63");
    const auto most = static_cast<Time>(window - 1);
    return {std::vector<Interval>(std::clamp<std::size_t>(streams, 1, kMaxStreams + 1) - 1, {-most, most}),
            false};
  }

  [[nodiscard]] std::size_t streams() const { return streams_; }
  [[nodiscard]] bool is_chain() const { return is_chain_; }

  // What the time of a result's member on stream `to`, less that of its member on `from`, may be.
  [[nodiscard]] const Interval& offsets(std::size_t from, std::size_t to) const { return offsets_[from][to]; }
  [[nodiscard]] PartnerTimes partner_times(std::size_t from, Time time, std::size_t to) const {
    return {Int128{time} + offsets(from, to).lower, Int128{time} + offsets(from, to).upper};
  }

  // Whether a tuple can be in a result that a later event completes, and up to what age.
  [[nodiscard]] bool waits(std::size_t stream) const { return latest_[stream] >= 0; }
  [[nodiscard]] Age reach(std::size_t stream) const {
    return waits(stream) ? elapsed(0, latest_[stream]) : 0;
  }
  [[nodiscard]] Age longest_reach() const { return elapsed(0, std::ranges::max(latest_)); }

 private:
  StreamLinks(const std::vector<Interval>& intervals, bool is_chain)
      : streams_(intervals.size() + 1), is_chain_(is_chain) {
    if (streams_ < 2 || streams_ > kMaxStreams)
      throw std::invalid_argument("a join has two to eight streams");
    latest_.fill(-1);
    for (std::size_t from = 0; from + 1 < streams_; ++from) {
      if (intervals[from].lower > intervals[from].upper)
        throw std::invalid_argument("an interval's lower bound is above its upper bound");
      PartnerTimes sum{0, 0};
      for (std::size_t to = from + 1; to < streams_; ++to) {
        if (!is_chain) sum = {0, 0};
        sum = {sum.first + intervals[to - 1].lower, sum.last + intervals[to - 1].upper};
        link(from, to, sum.first, sum.last);
        link(to, from, -sum.last, -sum.first);
      }
    }
  }

  void link(std::size_t from, std::size_t to, Int128 lower, Int128 upper) {
    if (std::max(upper, -lower) > kLatest)
      throw std::invalid_argument("the intervals add up to 2^63 or more");
    offsets_[from][to] = {static_cast<Time>(lower), static_cast<Time>(upper)};
    latest_[from] = std::max(latest_[from], static_cast<Time>(upper));
  }

  std::size_t streams_;
  bool is_chain_;
  PerStream<PerStream<Interval>> offsets_{};
  PerStream<Time> latest_{};  // the greatest offset of any other member
};

}  // namespace spillway
