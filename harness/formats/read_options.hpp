#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/formats/values/conditions.hpp>

namespace spillway {

struct GivenTables;

struct Chunking {
  std::size_t bytes = std::size_t{1} << 16U;        // small enough that a chunk and its cells stay in cache
  std::size_t first_bytes = std::size_t{1} << 18U;  // from which the dialect is settled
  bool is_live = false;                             // pass on what has come, rather than wait for more
};

// What the user may say about how files are written. Whatever is left out is found from the file.
struct ReadOptions {
  std::optional<char> delimiter{};
  bool is_aligned = false;      // by runs of spaces and tabs
  std::optional<char> quote{};  // NUL for none
  std::optional<char> escape{};
  bool no_header = false;
  std::size_t header_line = 0;  // from 1
  std::string encoding{};       // as iconv names it
  std::optional<DecimalMark> decimal{};
  std::vector<std::string> missing{};
  CalendarStyle calendar{};
  std::vector<Filter> where{};
  bool skip_bad = false;  // otherwise a batch ends at its first fault
  Chunking chunking{};
  bool keeps_position = false;  // for a checkpoint; a pipe has none
  std::shared_ptr<const GivenTables> given{};
};

}  // namespace spillway
