#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/harness/trace/key_table.hpp>

namespace spillway {

// Numbers a stream's keys a column at a time, so that their cache misses overlap. No key is ever erased: the
// table is made again from those that are still needed, which keep their numbers.
class PushedKeys {
 public:
  std::uint32_t number_of(std::string_view text) {
    const std::uint32_t entry = table_.intern(text);
    number_new_entries();
    return numbers_[entry];
  }

  void number_all(const TextColumn& texts, std::span<const std::uint32_t> rows,
                  std::vector<std::uint32_t>& numbers) {
    numbers.assign(rows.size(), KeyTable::kAbsent);
    table_.intern_all(texts, rows, numbers);
    number_new_entries();
    for (std::uint32_t& number : numbers) number = numbers_[number];
  }

  [[nodiscard]] std::size_t size() const { return table_.size(); }
  [[nodiscard]] std::string_view text(std::uint32_t number) const { return table_.text(entries_[number]); }

  // They may repeat.
  void keep_only(std::span<const std::uint32_t> needed) {
    PushedKeys kept;
    kept.entries_.assign(entries_.size(), KeyTable::kAbsent);
    for (const std::uint32_t number : needed) {
      if (kept.entries_[number] != KeyTable::kAbsent) continue;
      kept.entries_[number] = kept.table_.intern(text(number));
      kept.numbers_.push_back(number);
    }
    while (!kept.entries_.empty() && kept.entries_.back() == KeyTable::kAbsent) kept.entries_.pop_back();
    *this = std::move(kept);
  }

 private:
  void number_new_entries() {
    while (numbers_.size() < table_.size()) {
      while (first_free_ < entries_.size() && entries_[first_free_] != KeyTable::kAbsent) ++first_free_;
      if (first_free_ == entries_.size()) entries_.emplace_back();
      entries_[first_free_] = static_cast<std::uint32_t>(numbers_.size());
      numbers_.push_back(first_free_++);
    }
  }

  KeyTable table_;
  std::vector<std::uint32_t> numbers_;  // by the table's entry
  std::vector<std::uint32_t> entries_;  // by number
  std::uint32_t first_free_ = 0;
};

}  // namespace spillway
