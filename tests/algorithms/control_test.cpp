#include <deque>
#include <map>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/algorithms/control/codel.hpp>
#include <spillway/algorithms/control/feedback.hpp>
#include <spillway/algorithms/control/semantic_dropper.hpp>
#include <spillway/algorithms/control/tail_drop.hpp>

namespace spillway {
namespace {

// Asks about one event at a time, so that a share of 0 or 1 is the whole decision.
std::vector<bool> admitted_by(Controller& controller, std::span<const Time> arrivals, Time cost) {
  std::vector<bool> admitted;
  Time now = 0;
  for (const Time& arrival : arrivals) {
    now = std::max(now, arrival);
    admitted.push_back(controller.share(now, {&arrival, 1}) > 0);
    const Time done = now + (admitted.back() ? cost : 0);
    controller.served({now, done, admitted.back() ? 1U : 0U});
    now = done;
  }
  return admitted;
}

TEST(TailDrop, AdmitsWhatARealBoundedQueueWould) {
  Random random(1);
  std::vector<Time> arrivals(5000);
  for (std::size_t at = 1; at < arrivals.size(); ++at)
    arrivals[at] = arrivals[at - 1] + static_cast<Time>(random.below(15));

  std::vector<bool> expected;
  std::deque<Time> queue;
  for (const Time arrival : arrivals) {
    while (!queue.empty() && queue.front() <= arrival) queue.pop_front();
    expected.push_back(queue.size() < 4);
    if (expected.back()) queue.push_back((queue.empty() ? arrival : queue.back()) + 10);
  }
  TailDrop controller({.target = 1000, .parameters = {.numbers = {{"size", 4}}}});
  EXPECT_EQ(admitted_by(controller, arrivals, 10), expected);
  EXPECT_GT(std::ranges::count(expected, false), 1000);
}

TEST(Codel, LetsABurstThroughButNotAStandingQueue) {
  // 50 events at once wait up to five targets, but are gone within an interval.
  Codel patient({.target = 100});
  EXPECT_EQ(admitted_by(patient, std::vector<Time>(50, 0), 10), std::vector<bool>(50, true));

  std::vector<Time> steady(20'000);
  for (std::size_t at = 0; at < steady.size(); ++at) steady[at] = 5 * static_cast<Time>(at);
  Codel controller({.target = 100});
  const std::vector<bool> admitted = admitted_by(controller, steady, 10);
  // The first interval saw an empty queue, so dropping starts after the second: at time 4000.
  EXPECT_EQ(std::ranges::find(admitted, false) - admitted.begin(), 400);
  EXPECT_NEAR(static_cast<double>(std::count(admitted.begin() + 10'000, admitted.end(), true)), 5000, 1);
}

TEST(Feedback, KeepsGapOverCostAtItsAimAndCorrectsByTheBacklog) {
  const auto share_at = [](Time backlog) {
    Feedback controller({.target = 100'000});
    std::vector<Time> arrivals(100);
    double share = 0;
    for (Time first = 0; first < 1'000'000; first += 100) {
      std::iota(arrivals.begin(), arrivals.end(), first);
      share = controller.share(first + backlog, arrivals);
      controller.served({0, 100, 25});
    }
    return share;
  };
  EXPECT_NEAR(share_at(40'000), 0.25, 1e-3);
  EXPECT_NEAR(share_at(60'000), 0.15, 1e-3);
  EXPECT_EQ(share_at(1000), 1);
  EXPECT_NEAR(share_at(500'000), 0.0125, 1e-3);
}

template <class Draw>
std::vector<JoinEvent> kept_by(Dropper& dropper, double share, Draw draw) {
  std::vector<JoinEvent> kept;
  for (Time time = 0; time < 200'000;) {
    std::vector<JoinEvent> events;
    for (; events.size() < 100; ++time) {
      const auto [key, side] = draw(time);
      events.push_back({time, mix(key + 1), nullptr, static_cast<std::uint32_t>(key), side});
    }
    std::vector<std::uint32_t> chosen;
    dropper.choose(events, share, chosen);
    for (const std::uint32_t at : chosen) {
      if (events[at].time >= 100'000) kept.push_back(events[at]);
    }
  }
  return kept;
}

TEST(KeyDropper, KeepsAHashRangeThatHoldsTheShare) {
  Random random(1);
  KeyDropper dropper({.interval = {}, .seed = 7});
  // Keys in the lower half of the range are three times as frequent.
  const auto kept = kept_by(dropper, 0.3, [&](Time /*time*/) {
    std::uint64_t key = random.below(10'000);
    while (place_of_key(mix(key + 1), 7) >= 0.5 && random.below(3) > 0) key = random.below(10'000);
    return std::pair{key, Side::Left};
  });
  EXPECT_NEAR(static_cast<double>(kept.size()), 30'000, 600);
  for (const JoinEvent& event : kept) ASSERT_LT(place_of_key(event.hash, 7), 0.22);
}

TEST(SemanticDropper, KeepsBothSidesOfTheKeysThatPay) {
  // A fifth of the events have key 0, on both sides. Key 1 is hotter, but only on the left, and the rest are
  // unique.
  Random random(1);
  SemanticDropper dropper({.interval = {-50, 50}});
  const auto kept = kept_by(dropper, 0.21, [&](Time time) {
    const std::uint64_t tenth = random.below(10);
    if (tenth < 2) return std::pair{std::uint64_t{0}, kSides.at(tenth)};
    return std::pair{tenth < 7 ? 1 : static_cast<std::uint64_t>(time) + 2, Side::Left};
  });
  for (const Side side : kSides) {
    const auto count = std::ranges::count_if(
        kept, [&](const JoinEvent& event) { return event.key == 0 && event.side == side; });
    EXPECT_NEAR(static_cast<double>(count), 10'000, 400);
  }
}

TEST(SemanticDropper, KeepsALatePartnerOnlyIfItsFirstHalfStayed) {
  for (const Time lower : {0, -10}) {
    SemanticDropper dropper({.interval = {lower, 10}});
    const auto kept = kept_by(dropper, 0.25, [](Time time) {
      return std::pair{static_cast<std::uint64_t>(time / 2), kSides.at(static_cast<std::size_t>(time % 2))};
    });
    std::map<std::uint32_t, int> halves;
    for (const JoinEvent& event : kept) ++halves[event.key];
    EXPECT_NEAR(static_cast<double>(kept.size()), 25'000, 1000);
    EXPECT_EQ(halves.size() * 2, kept.size());
  }
}

}  // namespace
}  // namespace spillway
