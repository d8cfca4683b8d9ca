#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/core/join/model.hpp>
#include <spillway/harness/input/record_decoder.hpp>

namespace spillway {

// A row and its selected values. The views last as long as the call that is given it.
struct LiveRow {
  Time time = 0;
  Side side = Side::Left;
  std::string_view text;  // without its line end; in CSV, with as many cells as the header
  std::span<const Label> labels;
  std::span<const double> numbers;
};

// The copy of a row that has to wait. It may be moved, but not copied.
class StoredRow {
 public:
  explicit StoredRow(const LiveRow& row)
      : labels_(row.labels.begin(), row.labels.end()), numbers_(row.numbers.begin(), row.numbers.end()) {
    std::size_t bytes = row.text.size();
    for (const Label& label : labels_) bytes += label.text.size();
    bytes_.reserve(bytes);
    for (Label& label : labels_) label.text = keep(label.text);
    row_ = {row.time, row.side, keep(row.text), labels_, numbers_};
  }
  StoredRow(StoredRow&&) = default;
  StoredRow& operator=(StoredRow&&) = default;

  [[nodiscard]] const LiveRow& row() const { return row_; }

 private:
  std::string_view keep(std::string_view text) {
    bytes_.insert(bytes_.end(), text.begin(), text.end());
    return {bytes_.data() + (bytes_.size() - text.size()), text.size()};
  }

  std::vector<char> bytes_;  // unlike a string's, they stay in place when it is moved
  std::vector<Label> labels_;
  std::vector<double> numbers_;
  LiveRow row_;
};

}  // namespace spillway
