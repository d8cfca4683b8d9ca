#define XXH_INLINE_ALL
#include <xxhash.h>

#include <spillway/harness/trace/key_table.hpp>

namespace spillway {
namespace {

#if defined(__x86_64__)
// XXH3 of every text of 1 to 7 bytes. It has one form up to 3 bytes and another from 4; both are worked out,
// so that nothing branches on the length and eight texts are hashed at once.
[[gnu::flatten, gnu::target("avx512dq,avx512vl")]] void hash_short_texts(const TextColumn& texts,
                                                                         std::span<std::uint64_t> hashes) {
  for (std::size_t row = 0; row < hashes.size(); ++row)
    hashes[row] = texts.prefix(row) | texts[row].size() << 56U;
  const std::uint64_t tiny_secret = XXH_readLE32(XXH3_kSecret) ^ XXH_readLE32(XXH3_kSecret + 4);
  const std::uint64_t short_secret = XXH_readLE64(XXH3_kSecret + 8) ^ XXH_readLE64(XXH3_kSecret + 16);
  for (std::uint64_t& word : hashes) {
    const std::uint64_t size = word >> 56U;
    const auto from = [word](std::uint64_t byte) { return word >> (8 * byte % 64); };
    const std::uint64_t tiny =
        (from(size - 1) & 0xFFU) | size << 8U | (word & 0xFFU) << 16U | (from(size / 2) & 0xFFU) << 24U;
    const std::uint64_t ends = (from(size - 4) & UINT32_MAX) | word << 32U;
    const std::uint64_t if_tiny = XXH64_avalanche(tiny ^ tiny_secret);
    const std::uint64_t if_short = XXH3_rrmxmx(ends ^ short_secret, size);
    word = size < 4 ? if_tiny : if_short;
  }
}
#endif

}  // namespace

std::uint64_t hash_key(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::uint64_t salted_hash(std::string_view text, const Salt& salt) {
  return XXH3_64bits_withSeed(text.data(), text.size(), salt.value());
}

[[gnu::flatten]] void hash_keys(const TextColumn& texts, std::vector<std::uint64_t>& hashes) {
  hashes.resize(texts.size());
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") && texts.has_only_prefixes())
    return hash_short_texts(texts, hashes);
#endif
  for (std::size_t row = 0; row < hashes.size(); ++row)
    hashes[row] = XXH3_64bits(texts[row].data(), texts[row].size());
}

}  // namespace spillway
