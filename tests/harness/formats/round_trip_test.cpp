#include <algorithm>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/formats/csv/csv_rows.hpp>
#include <spillway/tests/harness/trace/loading.hpp>

namespace spillway::testing {
namespace {

using RoundTrip = Loading;

std::string draw_text(Random& random, std::string_view alphabet, std::size_t size) {
  std::string text;
  while (text.size() < size) text += alphabet[random.below(alphabet.size())];
  return text;
}

TEST(Scanner, AgreesWithAPlainLoopAtEveryLengthAndOffset) {
  Random random(1);
  const std::string text = draw_text(random, std::string_view("ab,;\"\r\n\0\xFF", 9), 300);
  std::vector<std::uint64_t> marks;
  for (std::size_t start = 0; start < 65; ++start) {
    for (std::size_t size = 0; size < 200; ++size) {
      const std::string_view part = std::string_view(text).substr(start, size);
      std::vector<std::uint64_t> expected(size / 64 + 1);
      for (std::size_t at = 0; at < size; ++at) {
        const char c = part[at];
        if (c == ';' || c == '"' || c == '\r' || c == '\n' || c == 0)
          expected[at / 64] |= std::uint64_t{1} << (at % 64);
      }
      mark_special_bytes(part, {';'}, marks);
      ASSERT_EQ(marks, expected) << start << ' ' << size;
    }
  }
}

TEST(SameText, NoticesADifferenceAtEveryPlace) {
  for (std::size_t size = 1; size < 10; ++size) {
    const std::string text(size, 'a');
    EXPECT_TRUE(same_text(text, text));
    for (std::size_t at = 0; at < size; ++at)
      EXPECT_FALSE(same_text(text, std::string(text).replace(at, 1, "b")));
  }
}

struct Written {
  std::string file;
  std::string events;
  std::size_t lines = 1;
};

Written write_table(Random& random) {
  const char delimiter = ",;\t|"[random.below(4)];
  const std::string line_end = std::array{"\n", "\r\n", "\r"}[random.below(3)];
  Written written{fmt::format("time{0}side{0}key{1}", delimiter, line_end), ""};
  std::vector<std::string> events;
  for (int row = 0; row < 12; ++row) {
    const std::string key = draw_text(random, "ab ,;\t|\"\n", 1 + random.below(6));
    std::string cell = key;
    if (key.find_first_not_of("ab") != std::string::npos || random.below(2) == 0) {
      cell = "\"";
      for (const char c : key) cell.append(c == '"' ? 2 : 1, c);
      cell += '"';
    }
    const bool is_left = random.below(2) == 0;
    written.file +=
        fmt::format("{1}{0}{2}{0}{3}{4}", delimiter, row, is_left ? "left" : "right", cell, line_end);
    written.lines += 1 + static_cast<std::size_t>(std::ranges::count(key, '\n'));
    events.push_back(fmt::format("{} {} {}", row, is_left ? 'L' : 'R', key));
  }
  written.events = joined(events, "; ");
  return written;
}

TEST_F(RoundTrip, TablesSurviveAChunkBoundaryAtEveryByte) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    const Written written = write_table(random);
    for (std::size_t bytes = 1; bytes <= written.file.size(); ++bytes) {
      spec.read.chunking = {.bytes = 1 + bytes % 17, .first_bytes = bytes};
      ASSERT_EQ(refusal(written.file), "it was read as " + written.events) << seed << ' ' << bytes;
      ASSERT_THAT(refusal(written.file + "x"),
                  ::testing::HasSubstr(fmt::format("line {},", written.lines + 1)))
          << seed << ' ' << bytes;
    }
  }
}

TEST_F(RoundTrip, DatesAgreeWithAbseilsFormatter) {
  Random random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto time =
        static_cast<Time>(random.next()) / (trial % 2 == 0 ? 1 : kBillion) * (trial % 2 == 0 ? 1 : kBillion);
    const int offset = trial % 3 == 0 ? 0 : (static_cast<int>(random.below(97)) - 48) * 900;
    const std::string text = format_calendar(time, absl::FixedTimeZone(offset));
    ASSERT_EQ(parse_calendar(text, {}).time, time) << text;
  }
}

TEST_F(RoundTrip, NumbersSurviveEitherDecimalMark) {
  Random random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::uint64_t whole = random.next() >> (1 + random.below(63));
    const std::uint64_t billionths = random.below(kBillion);
    const std::string text = fmt::format("-{}.{:09}", with_commas(whole), billionths);
    std::string swapped = text;
    for (char& c : swapped) c = c == '.' || c == ',' ? static_cast<char>('.' + ',' - c) : c;
    const Int128 expected = -(Int128{whole} * kBillion + billionths);
    ASSERT_TRUE(parse_decimal(text, DecimalMark::Point).value_or(Decimal{}).in_billionths() == expected)
        << text;
    ASSERT_TRUE(parse_decimal(swapped, DecimalMark::Unknown).value_or(Decimal{}).in_billionths() == expected)
        << swapped;
    ASSERT_EQ(parse_number(swapped, DecimalMark::Comma),
              std::stod(fmt::format("-{}.{:09}", whole, billionths)));
  }
}

}  // namespace
}  // namespace spillway::testing
