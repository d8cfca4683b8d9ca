// JSON Lines as a table: one object per line, whose values are named by dotted paths. A number keeps its
// spelling, an array is its JSON text, and null or absent is an empty cell. A path leads into a string that
// holds an object, too.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <spillway/harness/formats/rows.hpp>

namespace spillway {

// The paths in the text's objects, in order of first appearance, and then those within strings.
std::vector<std::string> json_columns(std::string& text);

// A value that no cell can hold makes its row bad only if the field is used.
enum class FieldUse : std::uint8_t { None, Shown, Used };

// Gives each row one cell per column, empty if it has no use. With no `uses`, all are shown. The parser needs
// room after the text, so it may be moved first.
void split_json(std::string& text, std::span<const std::string> columns, std::span<const FieldUse> uses,
                Rows& rows);

}  // namespace spillway
