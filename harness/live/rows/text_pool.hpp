#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/core/support/flat_array.hpp>
#include <spillway/harness/live/rows/page_source.hpp>

namespace spillway {

// Texts by small numbers, in little more than their own bytes, whatever their sizes and the order in which
// they go. A heap would leave holes that no budget can foresee.
//
// A text is cut into a body of whole kibibytes and a tail. Pieces of one size lie end to end on a shelf, and
// the last one moves into the place of one that goes.
class TextPool {
 public:
  // Up to this size a text takes no room beyond its number's.
  static constexpr std::size_t kMaxInline = 12;

  // The number must be vacant.
  void put(std::uint32_t number, std::string_view text) {
    Entry& entry = grown_to(entries_, number);
    entry.size = static_cast<std::uint32_t>(text.size());
    if (text.size() > kMaxInline) return shelve(number, text);
    text.copy(reinterpret_cast<char*>(entry.places.data()), text.size());
  }

  void erase(std::uint32_t number) {
    if (size(number) > kMaxInline) unshelve(number);
  }

  [[nodiscard]] std::size_t size(std::uint32_t number) const { return entries_[number].size; }

  // It lasts until the pool or `scratch` changes.
  [[nodiscard]] std::string_view get(std::uint32_t number, std::string& scratch) const {
    const Entry& entry = entries_[number];
    return entry.size > kMaxInline
               ? gather(entry, scratch)
               : std::string_view(reinterpret_cast<const char*>(entry.places.data()), entry.size);
  }

  void serialize(StateArchive& archive);

 private:
  enum Piece : std::uint8_t { kBody, kTail };

  struct Entry {
    std::uint32_t size = 0;
    std::array<std::uint32_t, kMaxInline / 4> places{};  // on their shelves, by piece; or else the text
  };

  // Each cell is its text's number and then the piece.
  struct Shelf {
    std::vector<char*> pages;
    std::size_t bytes = 0;

    [[nodiscard]] char* at(std::size_t offset) const {
      return pages[offset / PageSource::kPageBytes] + offset % PageSource::kPageBytes;
    }
  };

  struct Cut {
    std::size_t shelf;
    std::size_t cell_bytes;
    std::size_t start;  // in the text
    std::size_t size;
  };

  static Cut cut_of(std::size_t size, Piece piece);
  void shelve(std::uint32_t number, std::string_view text);
  void unshelve(std::uint32_t number);
  std::string_view gather(const Entry& entry, std::string& scratch) const;
  void resize(Shelf& shelf, std::size_t bytes);

  PageSource pages_;
  FlatArray<Entry> entries_ = FlatArray<Entry>(0, Entry{});
  std::vector<Shelf> shelves_;
};

}  // namespace spillway
