#pragma once

#include <cstddef>
#include <cstdint>
#include <shared_mutex>
#include <string>
#include <vector>

#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/table/batch_source.hpp>
#include <spillway/harness/trace/key_table.hpp>

namespace spillway {

struct KeyShare {
  std::string key;
  std::uint64_t events = 0;
};

struct KeyTotals {
  std::uint64_t distinct = 0;
  std::uint64_t rows = 0;  // that have a key
  std::vector<KeyShare> commonest{};
};

// Counts rows by key. Any thread looks up a batch's known keys ahead of its turn.
class KeyCounter {
 public:
  void prepare(const TextColumn& texts, std::size_t slot);
  // After that, and in the order of the batches.
  void add(const TextColumn& texts, std::size_t slot);

  [[nodiscard]] KeyTotals totals() const;

 private:
  struct Prepared {
    std::vector<std::uint32_t> rows;  // 0, 1, 2...
    std::vector<std::uint32_t> keys;
    bool has_all = false;
  };

  std::shared_mutex mutex_;
  std::size_t most_bytes_ = available_memory() / 2;
  KeyTable keys_;
  std::vector<std::uint64_t> counts_;  // by key
  std::vector<Prepared> prepared_ = std::vector<Prepared>(BatchConsumer::kSlots);
};

}  // namespace spillway
