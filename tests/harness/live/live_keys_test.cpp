#include <algorithm>
#include <cstdint>
#include <string>

#include <gtest/gtest.h>

#include <spillway/harness/live/rows/live_keys.hpp>
#include <spillway/harness/live/rows/recent_names.hpp>

namespace spillway::testing {
namespace {

TEST(LiveKeys, CollidingHashesStayApartAndNumbersAreReused) {
  LiveKeys<int> keys;
  const std::uint32_t a = keys.intern("a", 7);
  const std::uint32_t b = keys.intern("b", 7);
  EXPECT_NE(a, b);
  keys.use(a) = 5;
  keys.release(a);
  EXPECT_EQ(keys.intern("b", 7), b);
  EXPECT_EQ(keys.intern("c", 7), a);
  EXPECT_EQ(keys.use(a), 0);
  EXPECT_EQ(keys.intern("a", 7), 2U);
}

TEST(LiveKeys, KeepsItsNumbersWhenAllHashesCollide) {
  constexpr std::uint32_t kKeys = 200'000;
  LiveKeys<int> keys;
  for (int pass = 0; pass < 2; ++pass) {
    for (std::uint32_t key = 0; key < kKeys; ++key) ASSERT_EQ(keys.intern(std::to_string(key), 7), key);
  }
  std::uint32_t next = 0;
  keys.release_if([&](std::uint32_t key, int /*use*/) { return key == next++; });
  EXPECT_EQ(keys.size(), 0U);
}

TEST(RecentNames, OnlyIdleNamesOfACrowdAreForgotten) {
  RecentNames names;
  std::uint32_t highest = 0;
  for (std::uint64_t row = 1; row < 500'000; ++row) {
    const std::string name = std::to_string(row);
    ASSERT_EQ(names.number_of({"busy", 0}, 0), 0U);
    highest = std::max(highest, names.number_of({name, row}, 0));
    if (names.is_crowded()) names.forget_idle([](std::uint32_t, Time) { return true; });
  }
  EXPECT_LE(highest, 150'000U);
}

}  // namespace
}  // namespace spillway::testing
