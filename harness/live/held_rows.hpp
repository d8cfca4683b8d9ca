#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include <spillway/core/join/model.hpp>
#include <spillway/harness/live/live_keys.hpp>
#include <spillway/harness/trace/key_table.hpp>

namespace spillway {

// The text and key of each event that a join has been given and not let go of. Events are numbered from zero.
class HeldRows {
 public:
  // Stores the next event, and returns its key's number.
  std::uint32_t add(std::string_view text, const HashedText& key, Side side) {
    Row& row = recent_[added_ % kRecent];
    if (row.is_held) older_.emplace(added_ - kRecent, OlderRow(row));
    ++added_;
    if (row.text.capacity() > kMaxBytesReused) std::string().swap(row.text);
    row.text.clear();
    row.text += text;
    row.key = keys_.intern(key.text, key.hash);
    row.side = side;
    row.is_held = true;
    ++keys_.use(row.key);
    return row.key;
  }

  [[nodiscard]] std::string_view text(std::uint64_t event) const {
    return is_recent(event) ? recent_[event % kRecent].text : older_.at(event).text();
  }

  [[nodiscard]] Side side(std::uint64_t event) const {
    return is_recent(event) ? recent_[event % kRecent].side
                            : static_cast<Side>(older_.at(event).head().is_right);
  }

  void remove(std::uint64_t event) {
    if (is_recent(event)) return release(recent_[event % kRecent]);
    const auto found = older_.find(event);
    release_key(found->second.head().key);
    older_.erase(found);
  }

 private:
  // Most tuples leave young, and those need no look-up and no allocation.
  static constexpr std::size_t kRecent = 1U << 13U;
  // So that a few long rows do not leave every place large.
  static constexpr std::size_t kMaxBytesReused = 4096;

  struct Row {
    std::string text;
    std::uint32_t key = 0;
    Side side = Side::Left;
    bool is_held = false;
  };

  // One block of just its size, behind one pointer, since there may be very many.
  class OlderRow {
   public:
    struct Head {
      std::uint32_t key;
      std::uint32_t size : 31;
      bool is_right : 1;
    };

    explicit OlderRow(const Row& row)
        : block_(std::make_unique_for_overwrite<char[]>(sizeof(Head) + row.text.size())) {
      const Head head{row.key, static_cast<std::uint32_t>(row.text.size()) & INT32_MAX,
                      row.side == Side::Right};
      std::memcpy(block_.get(), &head, sizeof head);
      row.text.copy(block_.get() + sizeof head, head.size);
    }

    [[nodiscard]] Head head() const {
      Head head{};
      std::memcpy(&head, block_.get(), sizeof head);
      return head;
    }
    [[nodiscard]] std::string_view text() const { return {block_.get() + sizeof(Head), head().size}; }

   private:
    std::unique_ptr<char[]> block_;
  };

  void release_key(std::uint32_t key) {
    if (--keys_.use(key) == 0) keys_.release(key);
  }

  [[nodiscard]] bool is_recent(std::uint64_t event) const { return added_ - event <= kRecent; }

  void release(Row& row) {
    row.is_held = false;
    release_key(row.key);
    if (row.text.capacity() > kMaxBytesReused) std::string().swap(row.text);
  }

  LiveKeys<std::uint32_t> keys_;  // with how many rows have each
  std::vector<Row> recent_ = std::vector<Row>(kRecent);
  absl::flat_hash_map<std::uint64_t, OlderRow> older_;
  std::uint64_t added_ = 0;
};

}  // namespace spillway
