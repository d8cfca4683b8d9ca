#include <algorithm>
#include <array>
#include <bit>

#include <spillway/harness/support/csv_text.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/trace/key_table.hpp>

namespace spillway {

std::string format_key(std::string_view key) {
  std::string text(key);
  std::ranges::replace(text, kKeyPartSeparator, ',');
  return text;
}

std::string format_group(std::string_view key) {
  std::string name;
  for (std::size_t end = 0; (end = key.find(kKeyPartSeparator)) != std::string_view::npos;
       key.remove_prefix(end + 1))
    name += csv_cell(key.substr(0, end)) + ',';
  return name.empty() ? std::string(key) : name + csv_cell(key);
}

namespace {

constexpr std::uint64_t kLongMark = std::uint64_t{1} << 63U;

}  // namespace

std::uint64_t KeyTable::word_of_long(std::string_view text) const {
  return salted_hash(text, salt_) | kLongMark;
}

std::uint64_t KeyTable::word_of(std::string_view text) const {
  if (text.size() > kLongestShort) return word_of_long(text);
  std::uint64_t word = std::uint64_t{text.size()} << 56U;
  // These places cover every length up to 7, with no branch on it.
  for (std::size_t part = 0; part < kLongestShort && !text.empty(); ++part) {
    const std::size_t at = std::min(part, text.size() - 1);
    word |= std::uint64_t{static_cast<unsigned char>(text[at])} << (8 * at);
  }
  return word;
}

// A long key is compared with the stored text, which lies two more misses away.
void KeyTable::fetch_texts(std::span<const std::uint64_t> words) const {
  if (size() < 2) return;
  const auto end_before = [&](std::uint64_t word) {
    return &ends_[std::min<std::size_t>(cells_[home_of(word)].key - 1, size() - 1)];
  };
  for (const std::uint64_t word : words) __builtin_prefetch(end_before(word));
  for (const std::uint64_t word : words) __builtin_prefetch(texts_.begin() + *end_before(word));
}

// A group's cells are fetched together, and most keys are then found in them.
template <class Search>
void KeyTable::number_all(const TextColumn& texts, std::span<const std::uint32_t> rows,
                          std::span<std::uint32_t> keys, Search search) const {
  std::array<std::uint64_t, 64> words{};
  for (std::size_t first = 0; first < rows.size(); first += words.size()) {
    const std::size_t end = std::min(rows.size(), first + words.size());
    bool has_long = false;
    for (std::size_t at = first; at < end; ++at) {
      if (keys[at] != kAbsent) continue;
      const std::string_view text = texts[rows[at]];
      words[at - first] = text.size() > kLongestShort
                              ? word_of_long(text)
                              : texts.prefix(rows[at]) | std::uint64_t{text.size()} << 56U;
      has_long |= text.size() > kLongestShort;
      __builtin_prefetch(&cells_[home_of(words[at - first])]);
    }
    if (has_long) fetch_texts(std::span(words).first(end - first));
    for (std::size_t at = first; at < end; ++at) {
      if (keys[at] != kAbsent) continue;
      const std::uint64_t word = words[at - first];
      const Cell& cell = cells_[home_of(word)];
      keys[at] = cell.word == word && word < kLongMark && cell.key != kAbsent ? cell.key
                                                                              : search(texts[rows[at]], word);
    }
  }
}

void KeyTable::intern_all(const TextColumn& texts, std::span<const std::uint32_t> rows,
                          std::span<std::uint32_t> keys) {
  number_all(texts, rows, keys,
             [this](std::string_view text, std::uint64_t word) { return intern(text, word); });
}

bool KeyTable::find_all(const TextColumn& texts, std::span<const std::uint32_t> rows,
                        std::span<std::uint32_t> keys) const {
  bool has_all = true;
  number_all(texts, rows, keys, [&](std::string_view text, std::uint64_t word) {
    const std::uint32_t key = look_up(text, word);
    has_all = has_all && key != kAbsent;
    return key;
  });
  return has_all;
}

[[gnu::noinline]] std::uint32_t KeyTable::add(std::string_view text, std::uint64_t word) {
  if (size() == kAbsent)
    refuse("the trace has 2^32 distinct keys or groups, which is the limit; read less with `where`");
  const auto key = static_cast<std::uint32_t>(size());
  if (2 * size() >= cells_.size()) place_all(2 * cells_.size());
  hashes_.push_back(hash_key(text));
  texts_.append(text.data(), text.size());
  ends_.push_back(texts_.size());
  constexpr std::size_t kLongestByChance = 256;
  if (place(word, key) > kLongestByChance) {
    // The keys were chosen to crowd the table.
    multiplier_ = mix(multiplier_ + salt_.value()) | 1U;
    place_all(cells_.size());
  }
  return key;
}

// In their first order, which gives the commonest keys their homes.
void KeyTable::place_all(std::size_t cells) {
  cells_ = std::vector<Cell>();
  cells_.resize(cells);
  shift_ = static_cast<unsigned>(std::countl_zero(cells - 1));
  for (std::uint32_t key = 0; key < size(); ++key) place(word_of(text(key)), key);
}

// Returns how far from its home the key lies.
std::size_t KeyTable::place(std::uint64_t word, std::uint32_t key) {
  const std::size_t home = home_of(word);
  std::size_t at = home;
  while (cells_[at].key != kAbsent) at = (at + 1) & (cells_.size() - 1);
  cells_[at] = {word, key};
  return (at - home) & (cells_.size() - 1);
}

}  // namespace spillway
