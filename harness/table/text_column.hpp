#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/harness/support/text.hpp>

namespace spillway {

// Separates the parts of a text that spans columns. No cell can hold it.
inline constexpr char kKeyPartSeparator = '\0';

// Texts end to end with their offsets, as in Arrow. A missing one is empty.
class TextColumn {
 public:
  [[nodiscard]] std::size_t size() const { return offsets_.size() - 1; }
  [[nodiscard]] std::size_t bytes() const { return offsets_.back(); }
  std::string_view operator[](std::size_t row) const {
    return {bytes_.data() + offsets_[row], offsets_[row + 1] - offsets_[row]};
  }

  // So many texts, end to end.
  [[nodiscard]] std::string_view first(std::size_t rows) const { return {bytes_.data(), offsets_[rows]}; }

  [[nodiscard]] bool has_empty() const {
    unsigned found = 0;
    for (std::size_t row = 0; row < size(); ++row) found |= offsets_[row] == offsets_[row + 1] ? 1U : 0U;
    return found != 0;
  }

  // A text's first seven bytes, which tell most short texts apart without a branch.
  [[nodiscard]] std::uint64_t prefix(std::size_t row) const {
    static_assert(std::endian::native == std::endian::little);
    const std::uint32_t size = offsets_[row + 1] - offsets_[row];
    std::uint64_t word = 0;
    std::memcpy(&word, bytes_.data() + offsets_[row], sizeof word);
    static constexpr std::array<std::uint64_t, 8> kMasks{
        0, 0xFF, 0xFFFF, 0xFF'FFFF, 0xFFFF'FFFF, 0xFF'FFFF'FFFF, 0xFFFF'FFFF'FFFF, 0xFF'FFFF'FFFF'FFFF};
    return word & kMasks[size < 7 ? size : 7];
  }

  // Whether every text has 1 to 7 bytes.
  [[nodiscard]] bool has_only_prefixes() const {
    unsigned found = 0;
    for (std::size_t row = 0; row < size(); ++row)
      found |= offsets_[row + 1] - offsets_[row] - 1 >= 7 ? 1U : 0U;
    return found == 0;
  }

  void clear() { offsets_.resize(1); }

  void push_back(std::string_view text) {
    const std::size_t end = bytes() + text.size();
    if (end + kPadding > bytes_.size()) make_room(end);
    text.copy(bytes_.data() + bytes(), text.size());
    offsets_.push_back(static_cast<std::uint32_t>(end));
  }

  // Short texts that lie well inside `buffer` are copied in one move.
  void assign(std::span<const std::string_view> texts, std::string_view buffer) {
    offsets_.resize(texts.size() + 1);
    std::uint32_t* offset = offsets_.data();
    std::span<char> room = bytes_;
    std::size_t end = 0;
    for (const std::string_view text : texts) {
      if (end + text.size() + kPadding > room.size()) [[unlikely]]
        room = make_room(end + text.size());
      if (text.size() <= kPadding && has_room_in(buffer, text, kPadding)) [[likely]] {
        std::memcpy(room.data() + end, text.data(), kPadding);
      } else {
        text.copy(room.data() + end, text.size());
      }
      *++offset = static_cast<std::uint32_t>(end += text.size());
    }
  }

 private:
  static constexpr std::size_t kPadding = 16;  // after the last text

  [[gnu::noinline]] std::span<char> make_room(std::size_t bytes) {
    bytes_.resize(bytes + bytes / 2 + kPadding);
    return bytes_;
  }

  std::vector<std::uint32_t> offsets_{0};
  std::vector<char> bytes_;
};

}  // namespace spillway
