#pragma once

#include <string>
#include <string_view>

namespace spillway {

// What parts and encloses cells.
struct CsvSyntax {
  static constexpr char kNone = '\0';

  char delimiter = ',';
  bool is_aligned = false;  // then any run of spaces and tabs is one delimiter
  char quote = '"';
  char escape = kNone;

  bool operator==(const CsvSyntax&) const = default;
  [[nodiscard]] char other_delimiter() const { return is_aligned ? '\t' : delimiter; }
  [[nodiscard]] bool is_delimiter(char c) const { return c == delimiter || c == other_delimiter(); }
  // Before any other letter the escape stands for itself, so that \N stays a marker.
  [[nodiscard]] bool may_be_escaped(char c) const {
    return c != kNone && (c == quote || c == escape || c == '\n' || is_delimiter(c));
  }
};

// So that it reads back as the same text.
void append_cell(std::string& row, std::string_view text, const CsvSyntax& syntax);

}  // namespace spillway
