#include <gmock/gmock.h>
#include <unistd.h>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/formats/open_table.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/trace/key_table.hpp>
#include <spillway/tests/support/scratch.hpp>

namespace spillway::testing {
namespace {

using ::testing::ElementsAre;

TEST(TextColumn, IsHashedAsEachTextAloneWouldBe) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const std::uint64_t shortest = trial % 4 == 0 ? 0 : 1;
    const std::uint64_t lengths = 1 + random.below(10);
    TextColumn column;
    for (std::uint64_t rows = random.below(70); rows > 0; --rows) {
      std::string text(shortest + random.below(lengths), ' ');
      for (char& byte : text) byte = static_cast<char>(random.next());
      column.push_back(text);
    }
    std::vector<std::uint64_t> hashes;
    hash_keys(column, hashes);
    ASSERT_EQ(hashes.size(), column.size());
    for (std::size_t row = 0; row < column.size(); ++row) ASSERT_EQ(hashes[row], hash_key(column[row]));
  }
}

TEST(TextColumn, HoldsTextsOfEveryLengthFromAnywhere) {
  Random random(1);
  std::string buffer;
  while (buffer.size() < 200) buffer += static_cast<char>('a' + random.below(26));
  const std::string elsewhere = "elsewhere";
  std::vector<std::string_view> texts{elsewhere, {}};
  for (std::size_t start = 0; start <= buffer.size(); ++start)
    texts.push_back(std::string_view(buffer).substr(start, random.below(70)));
  TextColumn column;
  column.assign(texts, buffer);
  for (const std::string_view text : texts) column.push_back(text);
  ASSERT_EQ(column.size(), 2 * texts.size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    const std::string_view text = texts[row % texts.size()];
    ASSERT_EQ(column[row], text);
    std::uint64_t prefix = 0;
    for (std::size_t at = 0; at < std::min<std::size_t>(text.size(), 7); ++at)
      prefix |= static_cast<std::uint64_t>(text[at]) << (8 * at);
    ASSERT_EQ(column.prefix(row), prefix);
  }
}

const TableRequest kNumberAndText{{{ColumnType::Number, {{"n"}}}, {ColumnType::Text, {{"n"}}}},
                                  RowText::Padded};

TEST(Batches, CarryTypedColumnsLinesFaultsAndRows) {
  const Scratch scratch;
  Context context;
  const std::string path = scratch.write("t.csv", "n,note,\n007,a\n\nx,b,\n1\n2.5,\"c\nd\",,\n,e,\n");
  TableReader reader = open_table({path}, {.skip_bad = true}, kNumberAndText, context);
  const std::shared_ptr<const ColumnBatch> batch = reader.next();
  ASSERT_EQ(batch->size(), 3U);
  EXPECT_THAT(batch->columns[0].numbers, ElementsAre(7, 2.5, ::testing::IsNan()));
  EXPECT_EQ(batch->columns[1].texts[0], "007");
  EXPECT_THAT((std::array{batch->line(0), batch->line(1), batch->line(2)}), ElementsAre(2, 6, 8));
  EXPECT_THAT((std::array{batch->rows[0], batch->rows[1], batch->rows[2]}),
              ElementsAre("007,a,", "2.5,\"c\nd\",", ",e,"));
  EXPECT_THAT(batch->faults,
              ElementsAre(::testing::Field(&RowFault::line, 4), ::testing::Field(&RowFault::line, 5)));
  EXPECT_EQ(reader.next(), nullptr);
  EXPECT_THAT(context.messages(), ElementsAre(::testing::HasSubstr("skipped 2 bad rows, such as line 4")));
}

TEST(Batches, EndAtTheFirstFaultWhichTheNextCallRaises) {
  const Scratch scratch;
  Context context;
  TableReader reader = open_table({scratch.write("t.csv", "n\n1\nx\n3\n")}, {}, kNumberAndText, context);
  EXPECT_THAT(reader.next()->columns[0].numbers, ElementsAre(1));
  EXPECT_THROW(reader.next(), UserError);
}

TEST(Batches, StayAsTheyWereWhileTheyAreKept) {
  const Scratch scratch;
  Context context;
  std::string text = "n\n";
  for (int row = 0; row < 1000; ++row) text += fmt::format("{}\n", row);
  TableReader reader =
      open_table({scratch.write("t.csv", text)}, {.chunking = {16, 16}}, kNumberAndText, context);
  std::vector<std::shared_ptr<const ColumnBatch>> kept;
  while (auto batch = reader.next()) kept.push_back(std::move(batch));
  double next = 0;
  for (const auto& batch : kept) {
    for (const double number : batch->columns[0].numbers) ASSERT_EQ(number, next++);
  }
  EXPECT_EQ(next, 1000);
}

TEST(Batches, OfASilentPipeAreEmptyAtTheDeadline) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], "n\n1\n2", 5), 5);
  Context context;
  TableReader reader = open_table({fmt::format("/proc/self/fd/{}", ends[0])}, {.chunking = {.is_live = true}},
                                  kNumberAndText, context);
  EXPECT_THAT(reader.next()->columns[0].numbers, ElementsAre(1));
  EXPECT_EQ(reader.next(std::chrono::steady_clock::now())->size(), 0U);
  ASSERT_EQ(write(ends[1], "5\n", 2), 2);
  EXPECT_THAT(reader.next()->columns[0].numbers, ElementsAre(25));
  close(ends[1]);
  EXPECT_EQ(reader.next(), nullptr);
  close(ends[0]);
}

}  // namespace
}  // namespace spillway::testing
