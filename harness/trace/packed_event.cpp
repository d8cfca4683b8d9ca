#include <array>
#include <bit>

#include <spillway/harness/trace/packed_event.hpp>

namespace spillway {
namespace {

// What follows for a column. A longer text is most often a part of the row's.
enum PackedAs : std::uint8_t { kNothing, kNumber, kText, kPartOfRow };

constexpr std::size_t kMaxNumberBytes = 10;

// Seven bits to a byte, the lowest first.
template <class... Numbers>
void pack_numbers(std::string& bytes, Numbers... numbers) {
  std::array<char, kMaxNumberBytes * sizeof...(numbers)>
      packed;  // NOLINT(*-member-init): only those written are read
  char* end = packed.data();
  for (std::uint64_t number : {static_cast<std::uint64_t>(numbers)...}) {
    for (; number >= 0x80; number >>= 7U) *end++ = static_cast<char>(number | 0x80U);
    *end++ = static_cast<char>(number);
  }
  bytes.append(packed.data(), static_cast<std::size_t>(end - packed.data()));
}

std::uint64_t unpack_number(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
}

std::string_view unpack_text(std::string_view& bytes) {
  const std::size_t size = unpack_number(bytes);
  const std::string_view text = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return text;
}

void pack_cell(const Column& column, const RowEvent& event, std::string& bytes) {
  constexpr std::size_t kMaxCopied = 8;
  // Round numbers end in zero bytes.
  if (!column.numbers.empty())
    return pack_numbers(bytes, kNumber,
                        __builtin_bswap64(std::bit_cast<std::uint64_t>(column.numbers[event.row])));
  if (column.texts.size() == 0) return pack_numbers(bytes, kNothing);
  const std::string_view text = column.texts[event.row];
  const std::size_t place = text.size() > kMaxCopied ? event.row_text().find(text) : std::string_view::npos;
  if (place != std::string_view::npos) return pack_numbers(bytes, kPartOfRow, place, text.size());
  pack_numbers(bytes, kText, text.size());
  bytes += text;
}

void unpack_cell(std::string_view& bytes, std::string_view row, Column& column) {
  const std::uint64_t kind = unpack_number(bytes);
  column.numbers.clear();
  column.texts.clear();
  if (kind == kNumber)
    column.numbers.push_back(std::bit_cast<double>(__builtin_bswap64(unpack_number(bytes))));
  if (kind == kText) column.texts.push_back(unpack_text(bytes));
  if (kind != kPartOfRow) return;
  const std::size_t place = unpack_number(bytes);
  column.texts.push_back(row.substr(place, unpack_number(bytes)));
}

}  // namespace

[[gnu::noinline]] void pack_event(const RowEvent& event, std::string& bytes) {
  const std::vector<Column>& columns = event.batch->columns;
  // From 1, or 0 if the event has no key.
  std::size_t key = columns.size();
  while (key > 0 &&
         (columns[key - 1].texts.size() == 0 || event.text(key - 1).data() != event.key.text.data()))
    --key;
  const auto whole = static_cast<std::uint64_t>(event.stamp.whole);
  pack_numbers(bytes, event.batch->line(event.row), event.stream, event.source, whole, event.stamp.billionths,
               static_cast<std::uint64_t>(event.time) - whole, event.waiting_bytes, key, columns.size(),
               event.row_text().size());
  bytes += event.row_text();
  for (const Column& column : columns) pack_cell(column, event, bytes);
}

[[gnu::noinline, gnu::flatten]] RowEvent unpack_event(std::string_view& bytes, ColumnBatch& batch) {
  RowEvent event{.batch = &batch};
  batch.first_line = unpack_number(bytes);
  batch.line_offsets.resize(1);
  event.stream = static_cast<std::uint32_t>(unpack_number(bytes));
  event.source = static_cast<std::uint32_t>(unpack_number(bytes));
  const std::uint64_t whole = unpack_number(bytes);
  event.stamp = {static_cast<std::int64_t>(whole), static_cast<std::int32_t>(unpack_number(bytes))};
  event.time = static_cast<Time>(whole + unpack_number(bytes));
  event.waiting_bytes = unpack_number(bytes);
  const std::size_t key = unpack_number(bytes);
  batch.columns.resize(unpack_number(bytes));
  batch.rows.clear();
  batch.rows.push_back(unpack_text(bytes));
  for (Column& column : batch.columns) unpack_cell(bytes, event.row_text(), column);
  event.key.text = key > 0 ? event.text(key - 1) : "";
  event.key.hash = hash_key(event.key.text);
  event.lacks_key = key > 0 && event.key.text.empty();
  return event;
}

[[gnu::cold]] void serialize(StateArchive& archive, HeldEvent& held) {
  std::string bytes;
  if (!archive.is_loading()) pack_event(held.event, bytes);
  archive(bytes);
  if (!archive.is_loading()) return;
  const auto batch = std::make_shared<ColumnBatch>();
  std::string_view rest = bytes;
  held = HeldEvent(unpack_event(rest, *batch));
}

}  // namespace spillway
