#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/harness/live/rows/live_keys.hpp>
#include <spillway/harness/live/rows/older_rows.hpp>
#include <spillway/harness/trace/key_table.hpp>

namespace spillway {

// The text and key of each event that a join has been given and not let go of. Events are numbered from zero.
class HeldRows {
 public:
  // Stores the next event, and returns its key's number.
  std::uint32_t add(std::string_view text, const HashedText& key, Side side) {
    Row& row = recent_[added_ % kRecent];
    if (row.is_held) keep_longer(added_ - kRecent, row.text, row.key, row.side);
    row.key = keys_.intern(key.text, key.hash);
    row.side = side;
    row.is_held = text.size() <= kMaxRecentBytes;
    ++keys_.use(row.key);
    row.text.clear();
    if (row.is_held) {
      row.text += text;
    } else {
      keep_longer(added_, text, row.key, side);
    }
    ++added_;
    return row.key;
  }

  // It lasts until a row comes or goes, or another of its side is asked for.
  [[nodiscard]] std::string_view text(std::uint64_t event) {
    return is_recent(event) ? recent_[event % kRecent].text : older_text(event);
  }

  [[nodiscard]] Side side(std::uint64_t event) {
    return is_recent(event) ? recent_[event % kRecent].side : older_.find(event).side;
  }

  void remove(std::uint64_t event) {
    Row& row = recent_[event % kRecent];
    const bool was_recent = is_recent(event);
    const std::uint32_t key = was_recent ? row.key : older_.remove(event);
    if (was_recent) row.is_held = false;
    if (--keys_.use(key) == 0) keys_.release(key);
  }

  void serialize(StateArchive& archive);

 private:
  // Most tuples leave young, and those need no look-up. Their places keep their size, so they take short rows
  // only.
  static constexpr std::size_t kRecent = 1U << 13U;
  static constexpr std::size_t kMaxRecentBytes = 200;

  struct Row {
    std::string text;
    std::uint32_t key = 0;
    Side side = Side::Left;
    bool is_held = false;
  };

  [[nodiscard]] bool is_recent(std::uint64_t event) const {
    return added_ - event <= kRecent && recent_[event % kRecent].is_held;
  }

  void keep_longer(std::uint64_t event, std::string_view text, std::uint32_t key, Side side);
  std::string_view older_text(std::uint64_t event);

  LiveKeys<std::uint32_t> keys_;  // with how many rows have each
  std::vector<Row> recent_ = std::vector<Row>(kRecent);
  OlderRows older_;
  std::uint64_t added_ = 0;
  PerSide<std::string> scratch_;
};

}  // namespace spillway
