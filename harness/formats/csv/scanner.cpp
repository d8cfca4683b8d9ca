#include <array>
#include <bit>
#include <utility>

#include <spillway/harness/formats/csv/csv_rows.hpp>

// Highway compiles this file once for each instruction set, by including it again.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spillway/harness/formats/csv/scanner.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace spillway::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

std::size_t mark_blocks(const std::uint8_t* bytes, std::size_t blocks, CsvSyntax syntax,
                        std::uint64_t* marks) {
  static_assert(std::endian::native == std::endian::little);
  const hn::CappedTag<std::uint8_t, 64> tag;
  const std::array letters{
      syntax.delimiter, syntax.other_delimiter(), syntax.quote, syntax.escape, '\n', '\r'};
  std::size_t delimiters = 0;
  for (std::size_t block = 0; block < blocks; ++block) {
    std::uint64_t word = 0;
    for (std::size_t at = 0; at < 64; at += hn::Lanes(tag)) {
      const auto text = hn::LoadU(tag, bytes + 64 * block + at);
      auto special = hn::Eq(text, hn::Zero(tag));
      for (const char letter : letters)
        special = hn::Or(special, hn::Eq(text, hn::Set(tag, static_cast<std::uint8_t>(letter))));
      delimiters +=
          hn::CountTrue(tag, hn::Eq(text, hn::Set(tag, static_cast<std::uint8_t>(syntax.delimiter))));
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(tag, special, bits.data());
      word |= std::bit_cast<std::uint64_t>(bits) << at;
    }
    marks[block] = word;
  }
  return delimiters;
}

// It is here for the instructions that count bits. Eight at a time, past the last if need be, saves branches.
std::size_t list_marks(std::span<const std::uint64_t> marks, std::vector<std::uint32_t>& starts) {
  constexpr std::size_t kAtOnce = 8;
  std::size_t count = 0;
  for (const std::uint64_t word : marks) count += static_cast<std::size_t>(std::popcount(word));
  if (starts.size() <= count + kAtOnce) starts.resize(count + count / 8 + kAtOnce + 1);
  std::uint32_t* next = starts.data() + 1;
  std::uint32_t base = 1;
  for (std::uint64_t word : marks) {
    std::uint32_t* to = std::exchange(next, next + std::popcount(word));
    for (; to < next; to += kAtOnce) {
      for (std::size_t at = 0; at < kAtOnce; ++at, word &= word - 1)
        to[at] = base + static_cast<std::uint32_t>(std::countr_zero(word));
    }
    base += 64;
  }
  return count;
}

}  // namespace spillway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spillway {

HWY_EXPORT(mark_blocks);
HWY_EXPORT(list_marks);

std::size_t list_marked_bytes(std::span<const std::uint64_t> marks, std::vector<std::uint32_t>& starts) {
  return HWY_DYNAMIC_DISPATCH(list_marks)(marks, starts);
}

std::size_t mark_special_bytes(std::string_view text, const CsvSyntax& syntax,
                               std::vector<std::uint64_t>& marks) {
  const auto mark = [&](const char* bytes, std::size_t blocks, std::uint64_t* into) {
    return HWY_DYNAMIC_DISPATCH(mark_blocks)(reinterpret_cast<const std::uint8_t*>(bytes), blocks, syntax,
                                             into);
  };
  const std::size_t whole = text.size() / 64;
  marks.resize(whole + 1);
  std::size_t delimiters = mark(text.data(), whole, marks.data());

  std::array<char, 64> tail{};
  const std::size_t rest = text.copy(tail.data(), tail.size(), 64 * whole);
  delimiters += mark(tail.data(), 1, &marks[whole]);
  marks[whole] &= (std::uint64_t{1} << rest) - 1;
  return delimiters;
}

}  // namespace spillway
#endif
