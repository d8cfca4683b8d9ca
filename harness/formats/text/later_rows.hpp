#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <spillway/harness/formats/rows.hpp>
#include <spillway/harness/formats/text/dialect.hpp>

namespace spillway {

// Where the rows below a later header have the columns of the first.
struct RowLayout {
  static constexpr std::size_t kAbsent = SIZE_MAX;

  std::vector<std::size_t> cell_of;  // by column
  std::size_t width = 0;
  std::size_t named = 0;
  std::string lacked{};  // a column that is required
  std::string added{};   // one that the first header lacks
};

// Files that were joined end to end, and exports of several tables, repeat what stands above their data.
class LaterRows {
 public:
  using Cells = std::span<const std::string_view>;

  LaterRows(const Dialect& dialect, const Binding& binding);

  // A column that holds a time or a number in every row of data, if one is in use.
  [[nodiscard]] std::optional<std::size_t> typed_column() const { return typed_; }
  // Such a cell there shows at a glance that its row is data.
  static bool starts_like_value(std::string_view cell) {
    return !cell.empty() && cell[0] >= '+' && cell[0] <= '9' && cell[0] != '/';
  }

  // Nothing unless the row is a header, and null if its order is the first one's.
  [[nodiscard]] std::optional<std::shared_ptr<const RowLayout>> as_header(const Row& row, Cells cells) const;
  // A title, a comment or units, like those at the top.
  [[nodiscard]] bool is_annotation(const Row& row, Cells cells, std::size_t width) const;

 private:
  const Dialect& dialect_;
  std::vector<std::size_t> required_;
  std::optional<std::size_t> typed_;
  std::vector<std::string> probes_;  // names that a header would hardly lack
  std::unordered_multimap<std::string, std::size_t> columns_;
  std::unordered_set<std::string> title_starts_;
  std::unordered_set<std::string_view> units_;
  bool has_comments_ = false;
};

}  // namespace spillway
