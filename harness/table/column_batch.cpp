#include <algorithm>

#include <spillway/harness/table/column_batch.hpp>

namespace spillway {

void copy_rows(const ColumnBatch& from, std::size_t first, std::size_t end, ColumnBatch& to) {
  const auto copy = [&](const auto& values, auto& part) {
    part.clear();
    for (std::size_t row = first; row < std::min(end, values.size()); ++row) part.push_back(values[row]);
  };
  to.columns.resize(from.columns.size());
  for (std::size_t at = 0; at < from.columns.size(); ++at) {
    copy(from.columns[at].texts, to.columns[at].texts);
    copy(from.columns[at].numbers, to.columns[at].numbers);
    copy(from.columns[at].whole, to.columns[at].whole);
    copy(from.columns[at].billionths, to.columns[at].billionths);
    copy(from.columns[at].repeats_after, to.columns[at].repeats_after);
  }
  copy(from.line_offsets, to.line_offsets);
  copy(from.rows, to.rows);
  to.first_line = from.first_line;
  const bool is_last = end == from.size();
  to.faults = is_last ? from.faults : std::vector<RowFault>();
  to.filtered = is_last ? from.filtered : 0;
  to.untimed = is_last ? from.untimed : 0;
}

}  // namespace spillway
