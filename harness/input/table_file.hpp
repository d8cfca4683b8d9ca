#pragma once

#include <cstddef>
#include <string>

#include <spillway/harness/input/byte_source.hpp>
#include <spillway/harness/input/dialect.hpp>
#include <spillway/harness/input/rows.hpp>

namespace spillway {

struct Chunking {
  std::size_t bytes = std::size_t{1} << 16U;        // small enough that a chunk and its cells stay in cache
  std::size_t first_bytes = std::size_t{1} << 18U;  // from which the dialect is settled
  bool is_live = false;                             // pass on what has come, rather than wait for more
};

// A file or pipe, cut into chunks of whole rows that can be parsed apart.
class TableFile {
 public:
  TableFile(const std::string& path, const DialectHints& hints, Chunking chunking);

  [[nodiscard]] const TextSource& source() const { return source_; }
  [[nodiscard]] const Dialect& dialect() const { return dialect_; }
  [[nodiscard]] const Chunking& chunking() const { return chunking_; }
  [[nodiscard]] bool began_in_latin1() const { return began_in_latin1_; }

  // The first rows of data, without using them up.
  [[nodiscard]] std::string first_rows() const;

  // False at the end, or at a row that is past the limit.
  bool next(std::string& chunk);
  [[nodiscard]] bool stopped_at_long_row() const { return stopped_at_long_row_; }

 private:
  void read_more(std::size_t bytes);
  void read_until_pause();
  [[nodiscard]] std::size_t whole_rows() const;

  TextSource source_;
  Chunking chunking_;
  Dialect dialect_;
  std::string pending_;
  bool has_ended_ = false;
  bool ended_with_return_ = false;
  bool began_in_latin1_ = false;
  bool stopped_at_long_row_ = false;
};

// The cells point into `chunk`.
void split_rows(std::string& chunk, const Dialect& dialect, Rows& rows);

// What to say of a row that is past the limit.
std::string long_row_advice();

}  // namespace spillway
