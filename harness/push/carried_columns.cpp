#include <algorithm>

#include <spillway/harness/formats/arrow/arrow_column.hpp>
#include <spillway/harness/push/carried_columns.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

BuiltType carried_type(const ArrowType& type) {
  if (type.kind == ArrowKind::Boolean) return BuiltType::booleans();
  const bool is_fixed = type.extent == ArrowExtent::Fixed && type.size > 0 && type.kind != ArrowKind::List;
  return is_fixed ? BuiltType{type.format, type.size} : BuiltType::texts();
}

void append_values(const ArrowColumn& from, BuiltColumn& to) {
  std::string text;
  from.for_each_value([&](const ArrowValues* values, std::int64_t row) {
    if (values == nullptr) return to.append(std::nullopt);
    if (values->type.kind == ArrowKind::Boolean) return to.append_value(values->bit(1, row));
    if (to.type().width > 0) return to.append(values->bytes(row));
    text.clear();
    values->append_text(row, text);
    to.append(text);
  });
}

}  // namespace

CarriedColumns::CarriedColumns(std::vector<std::string> names, std::string prefix, std::string setting_name)
    : names_(std::move(names)), prefix_(std::move(prefix)), setting_name_(std::move(setting_name)) {}

BuiltTable CarriedColumns::read(const ArrowSource& source, const std::string& table_name) const {
  BuiltTable table;
  for (const std::string& name : names_) {
    const auto leaf = std::ranges::find(source.leaves, name, &ArrowLeaf::name);
    if (leaf == source.leaves.end())
      refuse("{}: {} has no column {}; {}", setting(setting_name_), table_name, in_quotes(name),
             suggest(name, names_of(source.leaves), "columns"));
    const ArrowStream stream =
        source.open(std::array{static_cast<std::size_t>(leaf - source.leaves.begin())});
    const ArrowType& type = stream.leaves[0].type;
    if (!has_text(type))
      refuse("{}: column {} has the Arrow type {}, which cannot be read; cast it to text",
             setting(setting_name_), in_quotes(name), in_quotes(type.format));
    BuiltColumn& column = table.emplace_back(prefix_ + name, carried_type(type));
    while (const ArrowBatch batch = stream.next()) append_values({stream.leaves[0], *batch}, column);
    const auto holds_a_value = [at = table.size() - 1](const auto& row) {
      return row.second[at].has_value();
    };
    if (held_.empty() || column.type() == batch_[table.size() - 1].type() ||
        std::ranges::none_of(held_, holds_a_value))
      continue;
    // A column with no values has no type to speak of.
    const BuiltType earlier = batch_[table.size() - 1].type();
    const std::size_t rows = column.size();
    if (std::cmp_less(std::count(column.nulls().begin(), column.nulls().end(), true), rows))
      refuse(
          "{}: column {} has another type than in an earlier batch; cast it to one in all, such as Int64 for "
          "whole numbers that may be missing",
          setting(setting_name_), in_quotes(name));
    for (column = {prefix_ + name, earlier}; column.size() < rows;) column.append(std::nullopt);
  }
  return table;
}

void CarriedColumns::begin_batch(BuiltTable batch, std::int64_t first_row) {
  batch_ = std::move(batch);
  first_row_ = first_row;
}

void CarriedColumns::gather(std::span<const std::int64_t> rows, BuiltTable& to) const {
  for (std::size_t at = 0; at < batch_.size(); ++at) {
    const BuiltColumn& own = batch_[at];
    BuiltColumn& column = to.emplace_back(own.name(), own.type());
    for (const std::int64_t row : rows) {
      column.append(row >= first_row_ ? own[static_cast<std::size_t>(row - first_row_)]
                    : row >= 0        ? Cell(held_.at(row)[at])
                                      : Cell());
    }
  }
}

void CarriedColumns::end_batch(std::span<const std::int64_t> held, std::span<const std::int64_t> gone) {
  if (batch_.empty()) return;
  for (const std::int64_t row : gone) held_.erase(row);
  for (const std::int64_t row : held) {
    auto& cells = held_[row];
    for (const BuiltColumn& column : batch_)
      cells.emplace_back(column[static_cast<std::size_t>(row - first_row_)]);
  }
  for (BuiltColumn& column : batch_) column = {column.name(), column.type()};
  first_row_ = INT64_MAX;
}

}  // namespace spillway
