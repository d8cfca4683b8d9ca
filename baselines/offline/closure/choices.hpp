// The shape that more streams, the archive metric and a slow CPU share: a gain is earned only if several
// choices are all made.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <spillway/baselines/offline/schedule.hpp>

namespace spillway::offline {

// Of gains and of prices, in whole parts so that a bound can be summed exactly.
using Worth = std::int64_t;
inline constexpr Worth kWholeGain = Worth{1} << 20U;
// Of one problem, so that no sum of them overflows.
inline constexpr std::uint64_t kMaxGains = std::uint64_t{1} << 38U;

// To hold an event's tuple until a later event, or only to process the event.
struct Choice {
  std::uint32_t event;
  std::uint32_t until;
  Worth worth = 0;  // what it earns by itself
};

struct Choices {
  // By event, then by `until`. Those of one event are a chain, in which each needs the one before it.
  std::vector<Choice> all{};
  // Each gain is worth kWholeGain, and needs two choices or more.
  std::vector<std::uint32_t> first_need{0};
  std::vector<std::uint32_t> needs{};
  std::uint64_t free_gains = 0;  // that are granted whatever is chosen

  [[nodiscard]] std::size_t gains() const { return first_need.size() - 1; }
  [[nodiscard]] std::span<const std::uint32_t> needs_of(std::size_t gain) const {
    return std::span(needs).subspan(first_need[gain], first_need[gain + 1] - first_need[gain]);
  }
  [[nodiscard]] bool starts_chain(std::size_t choice) const {
    return choice == 0 || choice == all.size() || all[choice - 1].event != all[choice].event;
  }

  // Makes one gain of the needs that were added since the last.
  void end_gain() {
    const std::size_t count = needs.size() - first_need.back();
    if (count == 0) ++free_gains;
    if (count > 1) first_need.push_back(static_cast<std::uint32_t>(needs.size()));
    if (count != 1) return;
    all[needs.back()].worth += kWholeGain;
    needs.pop_back();
  }

  // Holds each event for the last of its choices that is made.
  [[nodiscard]] Schedule schedule(const std::vector<bool>& is_made, std::size_t events) const {
    Schedule until = empty_schedule(events);
    for (std::size_t choice = 0; choice < all.size(); ++choice) {
      if (is_made[choice]) until[all[choice].event] = all[choice].until;
    }
    return until;
  }
};

// By choice: the first of those that chains and these gains tie it to.
std::vector<std::uint32_t> tied_parts(const Choices& choices, std::span<const std::uint32_t> gains);

// One of so many equal parts of some gains. It is rounded up, which keeps an upper bound true.
constexpr Worth part_of_gains(std::uint64_t gains, std::uint64_t parts) {
  return static_cast<Worth>((gains * kWholeGain + parts - 1) / parts);
}

// The needs that are worth listing. Past that, a key's gains are split evenly among their choices.
constexpr std::uint64_t needs_to_list(std::size_t events) {
  return std::min<std::uint64_t>(4'000'000 + 16 * std::uint64_t{events}, 1'000'000'000);
}
// Such a key's tuples choose among about so many stays, each of which earns all that comes before the next.
inline constexpr std::uint32_t kCoarseStays = 12;

// What a key would take, and how many events it has.
struct KeyLoad {
  double load = 0;
  std::uint64_t events = 0;
};

// Which keys fit in `most`, when those with the least load for each event go first.
std::vector<bool> lightest_keys(std::span<const KeyLoad> keys, double most);

// The indices of the scores, from the highest down. Equal ones keep their order.
std::vector<std::uint32_t> highest_first(std::span<const float> scores);

}  // namespace spillway::offline
