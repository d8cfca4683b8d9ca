// RFC 4180, with any delimiter and any line ends. A quote opens a quoted cell only at a cell's start, so
// 5" stays as it is, and spaces outside quotes are trimmed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include <spillway/harness/formats/csv/csv_syntax.hpp>
#include <spillway/harness/formats/rows.hpp>

namespace spillway {

// Rows whose cells are all empty are left out. Where broken quoting spans lines, each line is its own row.
// So is each line of a row whose text `has_stray_quote`.
using RowTest = std::function<bool(std::string_view)>;
void split_csv(std::string_view text, const CsvSyntax& syntax, Rows& rows,
               const RowTest& has_stray_quote = {});

// The length of the whole rows at the start of `text`: up to its last line end outside quotes.
std::size_t whole_csv_rows(std::string_view text, const CsvSyntax& syntax);

// Marks each byte that can end, quote or escape a CSV cell, and each NUL: bit i of word w is byte 64 w + i.
// It uses the widest vectors that the CPU has, and gives the count of delimiters.
std::size_t mark_special_bytes(std::string_view text, const CsvSyntax& syntax,
                               std::vector<std::uint64_t>& marks);

// Gives how many bytes are marked. `starts` gets 0, then the place after each of them, then some spare room.
std::size_t list_marked_bytes(std::span<const std::uint64_t> marks, std::vector<std::uint32_t>& starts);

}  // namespace spillway
