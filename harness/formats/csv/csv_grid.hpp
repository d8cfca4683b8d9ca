#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <spillway/harness/formats/csv/csv_syntax.hpp>

namespace spillway {

// Most chunks of most files need no splitting row by row: each line has as many cells, and none is quoted.
// Their cells are found a column at a time.
class CsvGrid {
 public:
  // False if the text is of any other kind. It must outlive this.
  bool index(std::string_view text, const CsvSyntax& syntax, std::size_t width);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  void copy_column(std::size_t column, std::vector<std::string_view>& cells) const;
  void copy_rows(std::vector<std::string_view>& rows) const;

 private:
  void copy(std::size_t first_column, std::size_t last_column, std::vector<std::string_view>& texts) const;

  std::string_view text_;
  std::size_t width_ = 0;
  std::size_t stride_ = 0;  // a CRLF is two ends
  std::size_t rows_ = 0;
  bool has_blanks_ = false;
  std::vector<std::uint64_t> marks_;
  std::vector<std::uint32_t> starts_;  // the place after each special byte, and first 0
};

}  // namespace spillway
