#include <algorithm>
#include <cstring>

#include <spillway/core/support/bytes.hpp>
#include <spillway/harness/live/rows/text_pool.hpp>

namespace spillway {
namespace {

constexpr std::size_t kNumberBytes = sizeof(std::uint32_t);

// Calls `visit(done, count)` for each stretch of `size` bytes that crosses no page's edge from either offset.
template <class Visit>
void for_each_stretch(std::size_t first, std::size_t second, std::size_t size, Visit visit) {
  constexpr std::size_t kPage = PageSource::kPageBytes;
  for (std::size_t done = 0; done < size;) {
    const std::size_t count =
        std::min(size - done, kPage - std::max((first + done) % kPage, (second + done) % kPage));
    visit(done, count);
    done += count;
  }
}

}  // namespace

// Cells are multiples of the number's size, so that never lies across two pages.
TextPool::Cut TextPool::cut_of(std::size_t size, Piece piece) {
  constexpr std::size_t kBodyUnit = 1024;
  constexpr std::size_t kTailUnit = 8;
  const std::size_t body = size - size % kBodyUnit;
  if (piece == kBody) return {kBodyUnit / kTailUnit + 1 + body / kBodyUnit, kNumberBytes + body, 0, body};
  const std::size_t units = (kNumberBytes + size - body + kTailUnit - 1) / kTailUnit;
  return {units, units * kTailUnit, body, size - body};
}

void TextPool::shelve(std::uint32_t number, std::string_view text) {
  for (const Piece piece : {kBody, kTail}) {
    const Cut cut = cut_of(text.size(), piece);
    if (cut.size == 0) continue;
    Shelf& shelf = grown_to(shelves_, cut.shelf);
    const std::size_t start = shelf.bytes + kNumberBytes;
    entries_[number].places[piece] = static_cast<std::uint32_t>(shelf.bytes / cut.cell_bytes);
    resize(shelf, shelf.bytes + cut.cell_bytes);
    std::memcpy(shelf.at(start - kNumberBytes), &number, kNumberBytes);
    for_each_stretch(start, start, cut.size, [&](std::size_t done, std::size_t count) {
      std::memcpy(shelf.at(start + done), text.data() + cut.start + done, count);
    });
  }
}

void TextPool::unshelve(std::uint32_t number) {
  const Entry entry = entries_[number];
  for (const Piece piece : {kBody, kTail}) {
    const Cut cut = cut_of(entry.size, piece);
    if (cut.size == 0) continue;
    Shelf& shelf = shelves_[cut.shelf];
    const std::size_t hole = entry.places[piece] * cut.cell_bytes;
    const std::size_t last = shelf.bytes - cut.cell_bytes;
    if (hole != last) {
      std::uint32_t moved = 0;
      std::memcpy(&moved, shelf.at(last), kNumberBytes);
      entries_[moved].places[piece] = entry.places[piece];
      for_each_stretch(hole, last, cut.cell_bytes, [&](std::size_t done, std::size_t count) {
        std::memcpy(shelf.at(hole + done), shelf.at(last + done), count);
      });
    }
    resize(shelf, last);
  }
}

std::string_view TextPool::gather(const Entry& entry, std::string& scratch) const {
  scratch.clear();
  for (const Piece piece : {kBody, kTail}) {
    const Cut cut = cut_of(entry.size, piece);
    if (cut.size == 0) continue;
    const Shelf& shelf = shelves_[cut.shelf];
    const std::size_t start = entry.places[piece] * cut.cell_bytes + kNumberBytes;
    if (cut.size == entry.size && start % PageSource::kPageBytes + cut.size <= PageSource::kPageBytes)
      return {shelf.at(start), cut.size};
    for_each_stretch(start, start, cut.size, [&](std::size_t done, std::size_t count) {
      scratch.append(shelf.at(start + done), count);
    });
  }
  return scratch;
}

void TextPool::resize(Shelf& shelf, std::size_t bytes) {
  const std::size_t pages = (bytes + PageSource::kPageBytes - 1) / PageSource::kPageBytes;
  while (shelf.pages.size() < pages) shelf.pages.push_back(pages_.take());
  for (; shelf.pages.size() > pages; shelf.pages.pop_back()) pages_.give_back(shelf.pages.back());
  shelf.bytes = bytes;
}

void TextPool::serialize(StateArchive& archive) {
  archive(entries_);
  shelves_.resize(archive.number(shelves_.size()));
  for (Shelf& shelf : shelves_) {
    resize(shelf, archive.number(shelf.bytes));
    for_each_stretch(0, 0, shelf.bytes,
                     [&](std::size_t done, std::size_t count) { archive.bytes(shelf.at(done), count); });
  }
}

}  // namespace spillway
