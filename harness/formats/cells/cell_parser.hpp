#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/formats/cells/cell_batch.hpp>
#include <spillway/harness/formats/cells/column_styles.hpp>
#include <spillway/harness/table/column_batch.hpp>

namespace spillway {

// Turns one table's cells into batches, a column at a time. Any number of threads may share it.
class CellParser {
 public:
  CellParser(Binding binding, TableStyle style, const ReadOptions& options, const TableRequest& request);

  // The batch has the faults of the rows that the format could not split.
  void parse(CellBatch& cells, ColumnBatch& batch) const;

  [[nodiscard]] const Binding& binding() const { return binding_; }
  [[nodiscard]] const TableStyle& style() const { return style_; }
  [[nodiscard]] TableSchema schema(TableFormat format) const;

 private:
  enum class Fate : std::uint8_t { Kept, Untimed, Dropped };

  // One call's state.
  struct Pass {
    CellBatch& cells;
    ColumnBatch& batch;
    std::vector<Fate> fates = std::vector<Fate>(cells.lines.size());
    bool has_gaps = false;

    void leave_out(std::size_t row, Fate fate) {
      fates[row] = fate;
      has_gaps = true;
    }
  };

  void apply_filters(Pass& pass) const;
  [[nodiscard]] std::optional<bool> meets(const BoundColumn& condition, std::string_view cell) const;
  void parse_conditions(const BoundColumn& bound, Pass& pass, Column& column) const;
  void parse_numbers(const BoundColumn& bound, Pass& pass, Column& column) const;
  void parse_times(const BoundColumn& bound, Pass& pass, Column& column) const;
  void parse_time(const BoundColumn& bound, std::size_t row, Pass& pass, Column& column) const;
  void parse_numeric_time(std::size_t cell, std::size_t row, Pass& pass, Column& column) const;

  void reject_value(const BoundColumn& bound, std::size_t row, Pass& pass) const;
  void reject(std::size_t cell, std::size_t row, std::string why, Pass& pass) const;
  void profile(Pass& pass) const;
  static void close_gaps(Pass& pass);
  void copy_texts(const BoundColumn& bound, const CellBatch& cells, TextColumn& column) const;

  Binding binding_;
  TableStyle style_;
  MissingValues missing_;
  bool wants_profiles_;
  bool skips_bad_;
};

}  // namespace spillway
