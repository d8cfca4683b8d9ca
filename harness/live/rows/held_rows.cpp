// A footprint counts a row's bytes once. So each part of a long key is cut out of an older row, which ends
// with the places where they were.
#include <cstring>

#include <spillway/harness/live/rows/held_rows.hpp>

namespace spillway {
namespace {

constexpr std::uint32_t kNotCut = UINT32_MAX;

}  // namespace

void HeldRows::keep_longer(std::uint64_t event, std::string_view text, std::uint32_t key, Side side) {
  if (keys_.text_size(key) <= TextPool::kMaxInline) return older_.add(event, text, key, side);
  std::string& rest = scratch_[side] = text;
  std::size_t size = rest.size();
  const std::string_view parts = keys_.text(key);
  for (std::size_t start = 0; start <= parts.size();) {
    const std::string_view part = parts.substr(start, parts.find(kKeyPartSeparator, start) - start);
    const auto place = static_cast<std::uint32_t>(std::string_view(rest).substr(0, size).find(part));
    if (place != kNotCut) {
      rest.erase(place, part.size());
      size -= part.size();
    }
    rest.append(reinterpret_cast<const char*>(&place), sizeof place);
    start += part.size() + 1;
  }
  older_.add(event, rest, key, side);
}

std::string_view HeldRows::older_text(std::uint64_t event) {
  const OlderRows::Row row = older_.find(event);
  std::string& whole = scratch_[row.side];
  const std::string_view stored = older_.texts().get(row.number, whole);
  if (keys_.text_size(row.key) <= TextPool::kMaxInline) return stored;
  whole = stored;
  for (std::string_view parts = keys_.text(row.key);;) {
    std::uint32_t place = 0;
    std::memcpy(&place, &whole[whole.size() - sizeof place], sizeof place);
    whole.resize(whole.size() - sizeof place);
    const std::size_t start = parts.rfind(kKeyPartSeparator) + 1;
    if (place != kNotCut) whole.insert(place, parts.substr(start));
    if (start == 0) return whole;
    parts = parts.substr(0, start - 1);
  }
}

void HeldRows::serialize(StateArchive& archive) {
  archive(keys_, older_, added_);
  for (Row& row : recent_) {
    archive(row.is_held);
    if (row.is_held) archive(row.text, row.key, row.side);
  }
}

}  // namespace spillway
