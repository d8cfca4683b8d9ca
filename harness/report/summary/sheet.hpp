// Tables of text, and the ways of writing them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace spillway {

struct Sheet {
  struct Row {
    std::vector<std::string> cells;
    std::vector<bool> is_best{};  // by cell, as far as it goes
    bool starts_section = false;
  };

  std::string title;
  std::vector<std::string> heading;
  std::size_t text_columns = 1;  // they align left, and the rest right
  std::vector<Row> rows{};
};

// Any cell, title or note may hold users' text.
struct Sheets {
  std::vector<Sheet> sheets;
  std::vector<std::string> notes;
};

std::string as_text(const Sheets& all);
std::string as_markdown(const Sheets& all);
// Floats that need the package booktabs, and nothing else.
std::string as_latex(const Sheets& all);

}  // namespace spillway
