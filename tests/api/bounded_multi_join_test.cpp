#include <memory>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/spillway.hpp>

namespace spillway {
namespace {

struct TicketLog {
  std::vector<std::string> lines;

  void operator()(std::span<const std::unique_ptr<int>* const> members) {
    std::string& line = lines.emplace_back("result");
    for (const std::unique_ptr<int>* member : members) line += " " + std::to_string(**member);
  }
  void departed(std::size_t stream, const std::unique_ptr<int>& payload, Departure why) {
    lines.push_back((why == Departure::Shed ? "shed " : "expired ") + std::to_string(*payload) + " of " +
                    std::to_string(stream));
  }
};

TEST(BoundedMultiJoin, TellsOfEachResultAndDeparture) {
  BoundedMultiJoin<std::string, std::unique_ptr<int>, MultiFifo> join(
      {StreamLinks::between({{1, 5}, {1, 5}}), 3});
  TicketLog log;
  const auto push = [&](std::size_t stream, int time, const char* key) {
    return join.push(stream, time, key, std::make_unique<int>(time), log);
  };
  push(0, 0, "b");
  push(0, 1, "a");
  push(0, 2, "a");
  push(1, 3, "a");
  EXPECT_EQ(push(2, 8, "a"), 2U);
  EXPECT_EQ(push(2, 7, "a"), 0U);
  join.advance_to(9, log);
  join.set_memory(1, log);
  join.finish(log);
  EXPECT_EQ(log.lines,
            (std::vector<std::string>{"shed 0 of 0", "result 1 3 8", "result 2 3 8", "expired 8 of 2",
                                      "expired 7 of 2", "expired 3 of 1", "shed 1 of 0", "expired 2 of 0"}));
  EXPECT_EQ(join.counts().late, 1U);
  EXPECT_EQ(join.size(), 0U);
}

TEST(BoundedMultiJoin, RefusesWhatItCannotTake) {
  using Joiner = BoundedMultiJoin<int, int, MultiTtl>;
  EXPECT_THROW(StreamLinks::window(9, 5), std::invalid_argument);
  EXPECT_THROW(StreamLinks::between({{0, 1}, {2, 1}}), std::invalid_argument);
  EXPECT_THROW(StreamLinks::between({{0, kLatest}, {0, 1}}), std::invalid_argument);
  EXPECT_THROW(Joiner({StreamLinks::window(3, 5)}, {.durations = {{"stream4", 1}}}), std::invalid_argument);
  Joiner join({StreamLinks::window(8, 5)});
  EXPECT_THROW(join.push(8, 0, 0, 0), std::invalid_argument);
  for (std::size_t event = 1; event < std::size_t{8} * 256; ++event) join.push(event % 8, 0, 0, 0);
  EXPECT_THROW(join.push(0, 0, 0, 0), std::overflow_error);
}

TEST(BoundedMultiJoin, ARestoredOneGoesOnAsOneThatNeverStopped) {
  using Joiner = BoundedMultiJoin<std::string, int>;
  const MultiJoinConfig config{.links = StreamLinks::between({{-90, 90}, {0, 200}}), .budget = 150'000};
  Joiner unbroken(config);
  Random random(2);
  for (int time = 0; time < 3000;) {
    Joiner restored(config);
    restored.restore(unbroken.save());
    for (const int end = time + 500; time < end; ++time) {
      const std::size_t stream = random.below(3);
      const std::string key = std::to_string(random.below(1 + random.below(30)));
      const std::size_t size = random.below(1000);
      ASSERT_EQ(restored.push(stream, time, key, time, {}, size),
                unbroken.push(stream, time, key, time, {}, size));
      ASSERT_LE(restored.footprint(), 150'000U);
    }
  }
  EXPECT_GT(unbroken.counts().results, 1000U);
  EXPECT_GT(unbroken.counts().shed, 1000U);
  EXPECT_THROW(Joiner({StreamLinks::window(3, 90)}).restore(unbroken.save()), StateError);
}

}  // namespace
}  // namespace spillway
