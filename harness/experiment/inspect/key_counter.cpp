#include <algorithm>
#include <mutex>
#include <numeric>

#include <spillway/core/support/bytes.hpp>
#include <spillway/harness/experiment/inspect/key_counter.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {

void KeyCounter::prepare(const TextColumn& texts, std::size_t slot) {
  auto& [rows, keys, has_all] = prepared_[slot];
  while (rows.size() < texts.size()) rows.push_back(static_cast<std::uint32_t>(rows.size()));
  keys.assign(texts.size(), KeyTable::kAbsent);
  // While keys are being added, waiting would cost more than it saves.
  const std::shared_lock lock(mutex_, std::try_to_lock);
  has_all = lock && keys_.find_all(texts, std::span(rows).first(texts.size()), keys);
}

void KeyCounter::add(const TextColumn& texts, std::size_t slot) {
  auto& [rows, keys, has_all] = prepared_[slot];
  if (!has_all) {
    const std::scoped_lock lock(mutex_);
    keys_.intern_all(texts, std::span(rows).first(texts.size()), keys);
    counts_.resize(keys_.size());
    if (keys_.bytes() + bytes_of(counts_) > most_bytes_)
      refuse("{} take half of the memory that is free; read less with `where`, or leave out `key`",
             count_of(keys_.size(), "distinct key"));
  }
  for (const std::uint32_t key : keys) ++counts_[key];
}

KeyTotals KeyCounter::totals() const {
  constexpr std::size_t kKeysShown = 5;
  std::vector<std::uint32_t> keys(counts_.size());
  std::iota(keys.begin(), keys.end(), 0U);
  std::erase(keys, keys_.find(""));
  KeyTotals totals{keys.size()};
  for (const std::uint32_t key : keys) totals.rows += counts_[key];
  const auto shown = std::span(keys).first(std::min(keys.size(), kKeysShown));
  std::ranges::partial_sort(keys, keys.begin() + std::ssize(shown), [&](std::uint32_t a, std::uint32_t b) {
    return counts_[a] != counts_[b] ? counts_[a] > counts_[b] : a < b;
  });
  for (const std::uint32_t key : shown)
    totals.commonest.push_back({format_key(keys_.text(key)), counts_[key]});
  return totals;
}

}  // namespace spillway
