#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <spillway/harness/formats/arrow/arrow_values.hpp>
#include <spillway/harness/formats/cells/cell_batch.hpp>

namespace spillway {

// One leaf of a batch of rows, copied into cells.
class ArrowColumn {
 public:
  ArrowColumn(const ArrowLeaf& leaf, const ArrowArray& batch);

  // Those that are not in the array as they stand are written to `storage`. False if one holds a NUL.
  bool copy_texts(CellColumn& cells, std::string& storage) const;
  // These leave the vector empty unless every value goes as it is. The texts then tell why.
  void copy_numbers(std::vector<double>& numbers) const;
  void copy_times(std::vector<std::int64_t>& times) const;
  // Calls `visit(values, row)` for each row, with no values for a null.
  void for_each_value(const std::function<void(const ArrowValues*, std::int64_t)>& visit) const;

 private:
  // Calls `visit(row)` where the leaf, or a struct around it, is null.
  template <class Visit>
  void for_each_null(Visit visit) const;

  struct Level {
    const ArrowArray* array;
    std::int64_t first_row;
  };

  const ArrowType& type_;
  std::size_t rows_;
  std::vector<Level> levels_;  // from the batch to the leaf
};

}  // namespace spillway
