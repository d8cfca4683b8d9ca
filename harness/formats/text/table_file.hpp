#pragma once

#include <cstddef>
#include <string>

#include <spillway/harness/formats/bytes/byte_source.hpp>
#include <spillway/harness/formats/read_options.hpp>
#include <spillway/harness/formats/rows.hpp>
#include <spillway/harness/formats/text/dialect.hpp>
#include <spillway/harness/support/running_hash.hpp>

namespace spillway {

// A file or pipe, cut into chunks of whole rows that can be parsed apart.
class TableFile {
 public:
  TableFile(const InputFile& file, const ReadOptions& options, const WantedNames& wanted,
            const Context& context);

  [[nodiscard]] const TextSource& source() const { return source_; }
  [[nodiscard]] const Dialect& dialect() const { return dialect_; }

  [[nodiscard]] const std::string& line_end() const { return line_end_; }
  [[nodiscard]] bool began_with_stray_bytes() const { return began_with_stray_bytes_; }

  // The first rows of data, without using them up.
  [[nodiscard]] std::string first_rows(std::size_t about_bytes = SIZE_MAX) const;
  // Whether a live pipe may add to those. If so, waits for it, and gives the rows that it adds.
  [[nodiscard]] bool may_add_first_rows() const;
  std::string await_first_rows();

  // False at the end, or at a row that is past the limit. The chunk is empty if a live pipe missed the
  // deadline.
  bool next(std::string& chunk, Deadline deadline = kNoDeadline);
  // How much text has been given or passed over, and its hash; none unless the position is kept.
  struct Position {
    std::uint64_t bytes = 0;
    std::uint64_t digest = 0;
  };
  [[nodiscard]] Position position() const {
    return hash_ ? Position{passed_bytes_, hash_->digest()} : Position{};
  }
  // Without parsing. False if the text up to there is another, or if its last row has become longer.
  bool skip_to(const Position& position);

  [[nodiscard]] bool stopped_at_long_row() const { return stopped_at_long_row_; }
  // Whether an open quote has held up a pipe for longer than a cell of several lines may.
  [[nodiscard]] bool has_overdue_quote() const { return has_overdue_quote_; }

 private:
  void read_more(std::size_t bytes);
  void read_until_pause();
  void pass(std::string_view text);
  void pass_over(std::size_t bytes);
  [[nodiscard]] std::size_t whole_rows(bool is_patient = false) const;
  bool quote_may_close();

  TextSource source_;
  Chunking chunking_;
  bool trusts_quotes_;
  bool has_overdue_quote_ = false;
  std::optional<Deadline> quote_open_since_;
  Dialect dialect_;
  std::string pending_;
  std::string line_end_ = "\n";
  std::optional<RunningHash> hash_;
  std::uint64_t passed_bytes_ = 0;
  std::uint64_t stop_at_ = UINT64_MAX;  // in those bytes, while it skips
  bool has_ended_ = false;
  bool ended_with_return_ = false;
  bool began_with_stray_bytes_ = false;
  bool stopped_at_long_row_ = false;
};

}  // namespace spillway
