#pragma once

#include <span>
#include <string>
#include <string_view>

namespace spillway {

// A cell of a row that the program makes.
struct OutputField {
  std::string name;
  std::string value{};  // empty if it has none
  bool is_text = false;
};

// Writes one of five kinds of table, each begun by its own call. The output only ever gets whole rows, and
// has them all after flush().
class BatchSink {
 public:
  virtual ~BatchSink() = default;

  // Two padded rows of the source, side by side.
  virtual void begin_pairs() = 0;
  virtual void write_pair(std::string_view left, std::string_view right) = 0;

  // The same with a column `match`. An empty row stands for no partner.
  virtual void begin_outer_pairs() = 0;
  virtual void write_outer_pair(std::string_view left, std::string_view right, std::string_view match) = 0;

  // A padded row of each of three streams or more.
  virtual void begin_members(std::size_t streams) = 0;
  virtual void write_members(std::span<const std::string> members) = 0;

  // A padded row of the source and one more column. Throws UserError if the source has that column.
  virtual void begin_weighted(const std::string& column) = 0;
  // The same, but the weight takes the place of what is in a column that the source has.
  virtual void begin_reweighted(const std::string& column) = 0;
  virtual void write_weighted(std::string_view row, double weight) = 0;

  virtual void begin_fields(std::span<const OutputField> fields) = 0;
  virtual void write_fields(std::span<const OutputField> fields) = 0;
  [[nodiscard]] virtual std::string format_number(double number) const = 0;

  virtual void flush() = 0;
};

}  // namespace spillway
