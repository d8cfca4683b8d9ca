#pragma once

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

  // A text's first seven bytes, which tell most short texts apart without a branch.
  [[nodiscard]] std::uint64_t prefix(std::size_t row) const {
    static_assert(std::endian::native == std::endian::little);
    const std::uint32_t size = offsets_[row + 1] - offsets_[row];
    std::uint64_t word = 0;
    std::memcpy(&word, bytes_.data() + offsets_[row], sizeof word);
    return word & ((std::uint64_t{1} << (8 * (size < 7 ? size : 7))) - 1);
  }

  void clear() { offsets_.resize(1); }

  void push_back(std::string_view text) {
    const std::size_t end = bytes() + text.size();
    if (end + kPadding > bytes_.size()) bytes_.resize(end + end / 2 + kPadding);
    text.copy(bytes_.data() + bytes(), text.size());
    offsets_.push_back(static_cast<std::uint32_t>(end));
  }

  // Short texts that lie well inside `buffer` are copied in one move.
  void assign(std::span<const std::string_view> texts, std::string_view buffer) {
    offsets_.resize(texts.size() + 1);
    std::uint32_t end = 0;
    std::uint32_t* offset = offsets_.data();
    for (const std::string_view text : texts) *++offset = end += static_cast<std::uint32_t>(text.size());
    if (end + kPadding > bytes_.size()) bytes_.resize(end + kPadding);
    char* to = bytes_.data();
    for (const std::string_view text : texts) {
      if (text.size() <= kPadding && has_room_in(buffer, text, kPadding)) {
        std::memcpy(to, text.data(), kPadding);
      } else {
        text.copy(to, text.size());
      }
      to += text.size();
    }
  }

 private:
  static constexpr std::size_t kPadding = 32;  // after the last text

  std::vector<std::uint32_t> offsets_{0};
  std::vector<char> bytes_;
};

}  // namespace spillway
