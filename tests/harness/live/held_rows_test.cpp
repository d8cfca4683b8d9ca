#include <map>
#include <string>

#include <gtest/gtest.h>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/live/rows/held_rows.hpp>

namespace spillway::testing {
namespace {

std::string any_text(Random& random, std::size_t size) {
  std::string text(size, ' ');
  for (char& letter : text) letter = static_cast<char>('a' + random.below(3));
  return text;
}

TEST(TextPool, HoldsWhatAMapDoes) {
  Random random(1);
  TextPool pool;
  std::map<std::uint32_t, std::string> plain;
  std::string scratch;
  for (int step = 0; step < 6000; ++step) {
    const auto number = static_cast<std::uint32_t>(random.below(300));
    if (plain.contains(number)) {
      ASSERT_EQ(pool.get(number, scratch), plain[number]);
      pool.erase(number);
      plain.erase(number);
    } else {
      // Around each size at which a text is stored otherwise.
      constexpr std::array<std::size_t, 5> kSizes{0, 1010, 2040, 16'370, 40'000};
      pool.put(number, plain[number] =
                           any_text(random, kSizes.at(random.below(1 + random.below(5))) + random.below(24)));
    }
  }
  for (const auto& [number, text] : plain) EXPECT_EQ(pool.get(number, scratch), text);
}

// A key's parts may be in its row twice, or overlap there, or be absent as when they are escaped.
TEST(HeldRows, GivesBackEachRowWhateverItsKey) {
  Random random(2);
  HeldRows rows;
  std::map<std::uint64_t, std::string> plain;
  for (std::uint64_t event = 0; event < 30'000; ++event) {
    const std::string& text = plain[event] = any_text(random, 20 + random.below(300));
    std::string key = text.substr(random.below(10), 1 + random.below(20));
    for (std::uint64_t parts = random.below(3); parts > 0; --parts)
      (key += kKeyPartSeparator) +=
          random.below(4) == 0 ? any_text(random, 9) : text.substr(random.below(15), 1 + random.below(9));
    rows.add(text, {key, hash_key(key)}, kSides.at(event % 2));
    const auto leaving = plain.lower_bound(random.below(2 * event + 1));
    if (leaving == plain.end()) continue;
    ASSERT_EQ(rows.text(leaving->first), leaving->second);
    ASSERT_EQ(rows.side(leaving->first), kSides.at(leaving->first % 2));
    rows.remove(leaving->first);
    plain.erase(leaving);
  }
  for (const auto& [event, text] : plain) ASSERT_EQ(rows.text(event), text);
}

}  // namespace
}  // namespace spillway::testing
