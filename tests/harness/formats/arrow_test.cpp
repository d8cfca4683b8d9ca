#include <gtest/gtest.h>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/formats/arrow/arrow_column.hpp>

namespace spillway::testing {
namespace {

TEST(ArrowColumns, WriteIntegersAsTheStandardLibraryDoesThroughSlicesAndNulls) {
  Random random(1);
  std::vector<std::int64_t> numbers{7, 7, 7, 7, 0, INT64_MIN, INT64_MAX, 99'999'999, 100'000'000};
  for (std::int64_t number = 0; number < 10'000; ++number) numbers.push_back(number * 10'001);
  while (numbers.size() < 20'000)
    numbers.push_back(static_cast<std::int64_t>(random.next()) >> random.below(64));
  std::vector<std::uint8_t> validity(numbers.size() / 8, 0xFF);
  validity[0] = 0b1111'0111;
  std::array<const void*, 2> buffers{validity.data(), numbers.data()};
  std::array<const void*, 1> no_nulls{};
  const std::int64_t rows = std::ssize(numbers) - 3;
  ArrowArray leaf{rows + 1, 1, 2, 2, 0, buffers.data(), nullptr, nullptr, nullptr, nullptr};
  ArrowArray* child = &leaf;
  const ArrowArray batch{rows, 0, 1, 1, 1, no_nulls.data(), &child, nullptr, nullptr, nullptr};
  const ArrowLeaf type{"n", {0}, {.kind = ArrowKind::Signed, .size = 8}};
  CellColumn cells;
  std::string storage;
  ASSERT_TRUE(ArrowColumn(type, batch).copy_texts(cells, storage));
  ASSERT_EQ(std::ssize(cells.texts), rows);
  EXPECT_EQ(cells.texts[0], "");
  for (std::size_t row = 1; row < cells.texts.size(); ++row)
    ASSERT_EQ(cells.texts[row], std::to_string(numbers[row + 3]));
}

}  // namespace
}  // namespace spillway::testing
