#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <spillway/harness/formats/arrow/arrow_source.hpp>
#include <spillway/harness/push/built_table.hpp>

namespace spillway {

// The columns of one side that go with its rows into the results: those of the present batch, and of the
// earlier rows that are still held. Values of a fixed width keep their types, and the rest become text.
class CarriedColumns {
 public:
  // The results' columns start with `prefix`. `setting_name` is for messages.
  CarriedColumns(std::vector<std::string> names, std::string prefix, std::string setting_name);

  // Throws UserError if a column is missing, or its type is not that of the last batch.
  [[nodiscard]] BuiltTable read(const ArrowSource& source, const std::string& table_name) const;
  // The rows of that are numbered from `first_row`.
  void begin_batch(BuiltTable batch, std::int64_t first_row);

  // Adds the columns of these rows to the table. A negative row gives nulls.
  void gather(std::span<const std::int64_t> rows, BuiltTable& to) const;
  // `held` are this batch's rows that stay, and `gone` the earlier ones that have left.
  void end_batch(std::span<const std::int64_t> held, std::span<const std::int64_t> gone);

 private:
  std::vector<std::string> names_;
  std::string prefix_;
  std::string setting_name_;
  BuiltTable batch_;  // between batches, only its types
  std::int64_t first_row_ = 0;
  std::unordered_map<std::int64_t, std::vector<std::optional<std::string>>> held_;
};

}  // namespace spillway
