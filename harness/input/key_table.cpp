#define XXH_INLINE_ALL
#include <xxhash.h>

#include <spillway/harness/input/key_table.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {

std::uint64_t hash_key(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::uint32_t KeyTable::add(std::string_view text, std::uint64_t hash) {
  if (size() == kFree)
    refuse("the trace has 2^32 distinct keys or groups, which is the limit; read less with --where");
  const auto key = static_cast<std::uint32_t>(size());
  if (2 * size() >= cells_.size()) {
    cells_.assign(2 * cells_.size(), Cell{});
    for (std::uint32_t old = 0; old < key; ++old) place(old);
  }
  hashes_.push_back(hash);
  texts_.append(text.data(), text.size());
  ends_.push_back(texts_.size());
  place(key);
  return key;
}

void KeyTable::place(std::uint32_t key) {
  std::size_t at = hashes_[key] & (cells_.size() - 1);
  while (cells_[at].key != kFree) at = (at + 1) & (cells_.size() - 1);
  cells_[at] = {static_cast<std::uint32_t>(hashes_[key] >> 32U), key};
}

}  // namespace spillway
