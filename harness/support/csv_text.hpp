#pragma once

#include <string>
#include <string_view>

#include <spillway/harness/support/text.hpp>

namespace spillway {

// Users' text made printable, and with an apostrophe in front of what a spreadsheet would run as a formula.
inline std::string inert_text(std::string_view text) {
  std::string cell = printable(text);
  if (trimmed(cell).find_first_of("=+-@") == 0) cell.insert(0, 1, '\'');
  return cell;
}

// That, as a CSV cell: quoted if need be.
inline std::string csv_text(std::string_view text) {
  std::string cell = inert_text(text);
  if (cell.find_first_of("\",;") == std::string::npos && trimmed(cell) == cell) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace spillway
