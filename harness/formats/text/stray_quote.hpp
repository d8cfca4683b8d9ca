// Tells a quote that was never meant as one from a cell of several lines.
#pragma once

#include <cstddef>
#include <string_view>

#include <spillway/harness/formats/text/dialect.hpp>

namespace spillway {

// Whether its lines, with quotes as plain text, are as wide as the table and have values where the first has.
bool lines_look_like_rows(std::string_view text, const Dialect& dialect);

// `text` starts with a row whose quote is not closed yet. If the lines that have come show the quote to be
// stray, this is the length of the first, with its end, and otherwise 0.
std::size_t line_with_stray_quote(std::string_view text, const Dialect& dialect);

}  // namespace spillway
