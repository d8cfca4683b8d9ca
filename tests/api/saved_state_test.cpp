#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/spillway.hpp>
#include <spillway/tests/support/scratch.hpp>

namespace spillway {
namespace {

struct SavedOrder {
  int id = 0;
  std::vector<std::string> items;

  void serialize(StateArchive& archive) { archive(id, items); }
};

// Each step is made by a new join, restored from the last, and by one that is never stopped.
template <class Key, class Policy>
void expect_join_to_go_on(const JoinConfig& config, Key (*key_of)(std::uint64_t)) {
  using Joiner = BoundedJoin<Key, SavedOrder, double, Policy>;
  Joiner unbroken(config);
  std::string saved = unbroken.save();
  Random random(5);
  for (int time = 0; time < 3000;) {
    Joiner restored(config);
    restored.restore(saved);
    PerSide<std::string> pairs;
    for (const int end = time + 300; time < end; ++time) {
      const Key key = key_of(random.below(1 + random.below(80)));
      const bool is_left = random.below(2) == 0;
      const Attributes attributes{.size = 1 + random.below(99)};
      for (const Side which : kSides) {
        Joiner& join = which == Side::Left ? unbroken : restored;
        const auto note = [&](const SavedOrder& order, double paid) {
          pairs[which] += order.items.at(0) + std::to_string(order.id + paid);
        };
        is_left ? join.push_left(time, key, {time, {std::string(20, 'x')}}, note, attributes)
                : join.push_right(time, key, time / 2.0, note, attributes);
        if (time == 1000 && !config.budget) join.set_memory(9);
      }
    }
    ASSERT_EQ(pairs[Side::Left], pairs[Side::Right]);
    saved = restored.save();
    EXPECT_EQ(restored.footprint(), unbroken.footprint());
    EXPECT_EQ(restored.counts().results, unbroken.counts().results);
  }
  EXPECT_GT(unbroken.counts().results, 300U);
  EXPECT_GT(unbroken.counts().shed, 300U);
}

TEST(SavedState, ARestoredJoinGoesOnAsOneThatNeverStopped) {
  const auto number = +[](std::uint64_t key) { return static_cast<int>(key); };
  const auto text = +[](std::uint64_t key) { return "a key that is not short, " + std::to_string(key); };
  expect_join_to_go_on<int, Fifo>({.interval = {3, 200}, .memory = 20}, number);
  expect_join_to_go_on<int, RandomDrop>({.interval = {-90, 90}, .memory = 20}, number);
  expect_join_to_go_on<std::string, Adaptive>({.interval = {-90, 90}, .memory = 20}, text);
  expect_join_to_go_on<std::string, Adaptive>(
      {.interval = {-900, 900}, .budget = 40'000, .outer = Outer::Full}, text);
}

TEST(SavedState, DamageOrOtherSettingsAreRefusedAndChangeNothing) {
  using Joiner = BoundedJoin<int, SavedOrder, double, Fifo>;
  const auto ignore = [](const SavedOrder&, double) {};
  Joiner join({.interval = {0, 9}, .memory = 5});
  const std::string empty = join.save();
  join.push_left(1, 1, {}, ignore);
  for (std::size_t at = 0; at < empty.size(); at += 37) {
    std::string damaged = empty;
    damaged[at] ^= 4;
    EXPECT_THROW(join.restore(damaged), StateError);
    EXPECT_THROW(join.restore(empty.substr(0, at)), StateError);
  }
  EXPECT_THROW(join.restore(Joiner({.interval = {0, 8}, .memory = 5}).save()), StateError);
  EXPECT_THROW(
      join.restore(
          BoundedJoin<int, SavedOrder, double, RandomDrop>({.interval = {0, 9}, .memory = 5}).save()),
      StateError);
  EXPECT_EQ(join.push_right(2, 1, 0, ignore), 1U);
  join.restore(empty);
  EXPECT_EQ(join.push_right(2, 1, 0, ignore), 0U);
}

TEST(SavedState, ARestoredSamplerGoesOnAsOneThatNeverStopped) {
  const SamplerConfig config{.rate = 0.2, .window = 500};
  StreamSampler<std::string> unbroken(config);
  Random random(6);
  for (int time = 0; time < 5000;) {
    StreamSampler<std::string> restored(config);
    restored.restore(unbroken.save());
    EXPECT_EQ(restored.rate(), unbroken.rate());
    for (const int end = time + 333; time < end; ++time) {
      const std::string group = std::to_string(random.below(9));
      const double value = random.unit();
      ASSERT_EQ(restored.offer(time, group, value).weight, unbroken.offer(time, group, value).weight);
    }
    unbroken.forget("3");
    unbroken.set_rate(0.3);
  }
  EXPECT_THROW(StreamSampler<std::string>({.window = 400}).restore(unbroken.save()), StateError);
}

// The stored states are of these two after their first 100 events.
TEST(SavedState, TheStatesOfEveryVersionGoOn) {
  const auto stored = [](const std::string& name) {
    return testing::read_file(testing::data_path("formats/" + name));
  };
  std::vector joins(2, BoundedJoin<int, int, int, Prob>({.interval = {-30, 30}, .memory = 6}));
  std::vector samplers(2, StreamSampler<int>({.rate = 0.3, .window = 70}));
  for (int time = 0; time < 200; ++time) {
    if (time == 100) {
      joins[1].restore(stored("join-state-1"));
      samplers[1].restore(stored("sampler-state-1"));
    }
    std::vector<std::pair<std::size_t, double>> outcomes;
    for (std::size_t at = 0; at < (time < 100 ? 1 : 2); ++at) {
      const auto ignore = [](int, int) {};
      outcomes.emplace_back(time % 3 == 0 ? joins[at].push_left(time, time * time % 7, time, ignore)
                                          : joins[at].push_right(time, time % 5, time, ignore),
                            samplers[at].offer(time, time % 2, time * time % 13).weight);
    }
    EXPECT_EQ(outcomes.front(), outcomes.back()) << time;
  }
  EXPECT_EQ(joins[1].counts().results, joins[0].counts().results);
}

// Likewise.
TEST(SavedState, TheStatesOfSeveralStreamsGoOn) {
  using Joiner = BoundedMultiJoin<int, int, MultiProb>;
  const MultiJoinConfig config{StreamLinks::window(3, 30), 9};
  Joiner unbroken(config);
  Joiner restored(config);
  restored.restore(testing::read_file(testing::data_path("formats/multi-join-state-1")));
  for (int time = 0; time < 200; ++time) {
    const auto push = [&](Joiner& join) {
      return join.push(static_cast<std::size_t>(time % 3), time, time * time % 7, time);
    };
    const std::uint64_t results = push(unbroken);
    EXPECT_EQ(time < 100 ? results : push(restored), results) << time;
  }
  EXPECT_EQ(restored.counts().results, unbroken.counts().results);
  EXPECT_GT(restored.counts().results, 50U);
}

}  // namespace
}  // namespace spillway
