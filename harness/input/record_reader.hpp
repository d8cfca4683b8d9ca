#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <spillway/harness/input/record_decoder.hpp>
#include <spillway/harness/input/table_file.hpp>
#include <spillway/harness/support/console.hpp>

namespace spillway {

// The one reader behind every command: a file or pipe as records, parsed in parallel and given in order.
class RecordReader {
 public:
  RecordReader(const std::string& path, const ReadOptions& options, const Selection& selection);

  [[nodiscard]] const TableFile& file() const { return file_; }
  [[nodiscard]] const std::string& name() const { return file_.source().name; }
  [[nodiscard]] const RecordDecoder& decoder() const { return decoder_; }
  [[nodiscard]] std::uint64_t filtered() const { return filtered_; }
  [[nodiscard]] std::uint64_t bad() const { return bad_; }

  // Calls `take` for one block at a time, and then notes whatever was skipped or converted. Throws UserError
  // at the first bad row, unless those are skipped.
  void read(const std::function<void(const RecordBlock&)>& take, Console& console);

  // For `take`, when it finds a record bad: throws or counts, as for the reader's own findings.
  void reject(const RecordBlock& block, const Record& record, const std::string& column,
              const std::string& why);

 private:
  void finish_block(RecordBlock& block, const std::function<void(const RecordBlock&)>& take);
  void count_bad(const RecordBlock& block, const RowFault& fault, std::uint64_t rows);
  void give_notes(Console& console) const;

  TableFile file_;
  RecordDecoder decoder_;
  bool skip_bad_;
  bool had_latin1_;
  std::uint64_t next_line_;
  std::uint64_t filtered_ = 0;
  std::uint64_t repeated_headers_ = 0;
  std::uint64_t bad_ = 0;
  std::string first_bad_;
};

}  // namespace spillway
