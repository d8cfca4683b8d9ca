#pragma once

#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/input/filter.hpp>
#include <spillway/harness/input/table_file.hpp>

namespace spillway {

// What the user may say about how files are written. Whatever is left out is found from the file.
struct ReadOptions {
  std::optional<char> delimiter{};
  bool no_header = false;
  std::optional<DecimalMark> decimal{};
  std::vector<std::string> missing{};
  CalendarStyle calendar{};
  std::vector<Filter> where{};
  bool skip_bad = false;
  Chunking chunking{};
};

// One value that is wanted from each row, made of one column or several.
struct Wanted {
  std::vector<std::string> columns{};  // none if it is not wanted
  std::string flag{};                  // that names other columns, for messages
  bool is_optional = false;            // a file without it gives empty or missing values
};

struct Selection {
  Wanted time{};
  std::vector<Wanted> labels{};  // text, with its hash
  std::vector<Wanted> numbers{};
  std::vector<Filter> conditions{};  // each gives a further number: 1 where the row meets it, else 0
};

}  // namespace spillway
