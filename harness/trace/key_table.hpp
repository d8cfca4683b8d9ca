#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/core/support/salt.hpp>
#include <spillway/harness/support/growing_array.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/table/text_column.hpp>

namespace spillway {

// The hash that policies, partitions and samples see, in every command: XXH3 of the key's text.
std::uint64_t hash_key(std::string_view text);

// The same for each of a column's texts.
void hash_keys(const TextColumn& texts, std::vector<std::uint64_t>& hashes);

// For placing a text in a table. It differs from run to run.
std::uint64_t salted_hash(std::string_view text, const Salt& salt);

struct HashedText {
  std::string_view text;
  std::uint64_t hash = 0;
};

// A key for people, its parts separated by commas.
std::string format_key(std::string_view key);
// The same with parts quoted as in CSV, so that different groups have different names.
std::string format_group(std::string_view key);

// Numbers distinct keys from zero, in order of first appearance.
class KeyTable {
 public:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  std::uint32_t intern(std::string_view text) { return intern(text, word_of(text)); }
  [[nodiscard]] std::uint32_t find(std::string_view text) const { return look_up(text, word_of(text)); }
  [[nodiscard]] bool contains(std::string_view text) const { return find(text) != kAbsent; }

  // The same for those of a column's rows whose key is kAbsent so far. The second tells if it found them all.
  void intern_all(const TextColumn& texts, std::span<const std::uint32_t> rows,
                  std::span<std::uint32_t> keys);
  bool find_all(const TextColumn& texts, std::span<const std::uint32_t> rows,
                std::span<std::uint32_t> keys) const;

  [[nodiscard]] std::size_t size() const { return hashes_.size(); }
  [[nodiscard]] std::uint64_t hash(std::uint32_t key) const { return hashes_[key]; }
  [[nodiscard]] std::span<const std::uint64_t> hashes() const { return hashes_; }
  [[nodiscard]] std::string_view text(std::uint32_t key) const {
    const std::size_t start = key == 0 ? 0 : ends_[key - 1];
    return {texts_.begin() + start, ends_[key] - start};
  }
  [[nodiscard]] std::size_t bytes() const {
    return cells_.size() * sizeof(Cell) + hashes_.bytes() + ends_.bytes() + texts_.bytes();
  }

 private:
  static constexpr std::size_t kLongestShort = 7;

  // A short text is all in its word, with its size in the top byte, so that finding it reads one cell. A
  // longer one has a salted hash there, since any number of texts can be given one plain hash.
  struct [[gnu::packed]] Cell {
    std::uint64_t word = 0;
    std::uint32_t key = kAbsent;
  };

  [[nodiscard]] std::uint64_t word_of(std::string_view text) const;
  [[nodiscard]] std::uint64_t word_of_long(std::string_view text) const;
  [[nodiscard]] std::size_t home_of(std::uint64_t word) const {
    return ((word ^ word >> 29U) * multiplier_) >> shift_;
  }

  std::uint32_t intern(std::string_view text, std::uint64_t word) {
    const std::uint32_t key = look_up(text, word);
    return key == kAbsent ? add(text, word) : key;
  }

  [[nodiscard]] std::uint32_t look_up(std::string_view wanted, std::uint64_t word) const {
    for (std::size_t at = home_of(word);; at = (at + 1) & (cells_.size() - 1)) {
      const Cell cell = cells_[at];
      if (cell.key == kAbsent ||
          (cell.word == word && (wanted.size() <= kLongestShort || text(cell.key) == wanted)))
        return cell.key;
    }
  }

  void fetch_texts(std::span<const std::uint64_t> words) const;
  template <class Search>
  void number_all(const TextColumn& texts, std::span<const std::uint32_t> rows, std::span<std::uint32_t> keys,
                  Search search) const;
  std::uint32_t add(std::string_view text, std::uint64_t word);
  std::size_t place(std::uint64_t word, std::uint32_t key);
  void place_all(std::size_t cells);

  Salt salt_;
  // The golden ratio spreads keys that count up more evenly than chance would.
  std::uint64_t multiplier_ = 0x9E37'79B9'7F4A'7C15;
  unsigned shift_ = 58;
  std::vector<Cell> cells_ = std::vector<Cell>(64);
  GrowingArray<std::uint64_t> hashes_;
  GrowingArray<std::size_t> ends_;
  GrowingArray<char> texts_;
};

}  // namespace spillway
