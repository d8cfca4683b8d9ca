#include <algorithm>
#include <cmath>
#include <set>

#include <absl/strings/ascii.h>

#include <spillway/harness/cli/next_step.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

bool has_column(const TableProfile& table, std::string_view name) {
  return std::ranges::any_of(table.columns,
                             [&](const ColumnProfile& column) { return same_name(column.name, name); });
}

// A column in both tables is best, then one named like an identifier, then text.
std::string guess_key(const TableProfile& table, const TableProfile& opposite, const Options& flags) {
  std::set<std::string> opposite_names;
  for (const ColumnProfile& column : opposite.columns) opposite_names.insert(folded_name(column.name));
  const auto merit = [&](const ColumnProfile& column) {
    const std::string name = absl::AsciiStrToLower(column.name);
    const std::string_view type = column.type();
    const bool has_other_use = name == "time" || name == "side" || column.name == flags.text("time") ||
                               column.name == flags.text("side") || type == "time" || type == "empty";
    return std::tuple(!has_other_use, opposite_names.contains(folded_name(name)), name == "key",
                      name.ends_with("id") || name.ends_with("key"), type == "text");
  };
  return std::ranges::max_element(table.columns, {}, merit)->name;
}

// Text with two values, other than the key.
const ColumnProfile* guess_side_column(const TableProfile& table, const Options& flags) {
  const std::vector<std::string> key =
      flags.has("key") ? flags.list("key") : std::vector{guess_key(table, table, flags)};
  const auto found = std::ranges::find_if(table.columns, [&](const ColumnProfile& column) {
    return column.type() == "text" && column.texts + column.dates == table.rows &&
           column.first_values.size() == 2 && std::ranges::find(key, column.name) == key.end() &&
           split(joined(column.first_values, ","), ',') == column.first_values;
  });
  return found != table.columns.end() && !flags.has("sides") ? &*found : nullptr;
}

// A round length that holds about a hundred rows.
std::string guess_window(const TableProfile& table, bool needs_unit) {
  const double seconds = table.seconds() * std::min(1.0, 100 / static_cast<double>(table.rows));
  if (!needs_unit) {
    const double units = seconds * 1e9 / static_cast<double>(table.unit);
    return fmt::format("{:.0f}", std::pow(10, std::round(std::log10(std::clamp(units, 1.0, 1e15)))));
  }
  for (const auto& [least, name] :
       {std::pair{43'200.0, "1d"}, {1800.0, "1h"}, {300.0, "10m"}, {30.0, "1m"}, {0.3, "1s"}}) {
    if (seconds >= least) return name;
  }
  return "10ms";
}

}  // namespace

NextStep suggest_comparison(const Call& call, const Inspection& inspection) {
  const Options& flags = call.settings;
  NextStep next{"spillway compare join", {}};
  const auto add_flag = [&](const std::string& name, const std::string& value) {
    const bool is_switch = name == "rows" || name == "skip-bad" || name == "no-header";
    next.command += " --" + name + (is_switch ? "" : " " + shell_word(value));
  };
  const auto guess = [&](const std::string& name, const std::string& value) {
    add_flag(name, value);
    next.guessed.push_back("--" + name);
  };

  for (const std::string& operand : call.operands) next.command += " " + shell_word(operand);
  const bool lacks_sides =
      call.operands.size() == 1 && !flags.has("side") && !has_column(inspection.tables[0], "side");
  const ColumnProfile* sides = lacks_sides ? guess_side_column(inspection.tables[0], flags) : nullptr;
  if (sides != nullptr) {
    guess("side", sides->name);
    guess("sides", joined(sides->first_values, ","));
  } else if (lacks_sides) {
    next.command += " " + shell_word(call.operands[0]);
    next.guessed.emplace_back("the second file");
  }
  for (const std::string& name : flags.names()) {
    for (const std::string& value : name == "format" ? std::vector<std::string>{} : flags.all(name))
      add_flag(name, value);
  }
  if (inspection.join) return next;

  const TableProfile& left = inspection.tables.front();
  const TableProfile& right = inspection.tables.back();
  if (!flags.has("key")) {
    const std::string key = guess_key(left, right, flags);
    guess("key", key);
    if (!flags.has("right-key") && !has_column(right, key)) guess("right-key", guess_key(right, left, flags));
  }
  const bool has_times = !left.times.empty() && !right.times.empty();
  if (!has_times && !flags.has("rows")) guess("rows", "");
  guess("window", has_times
                      ? guess_window(left, left.is_calendar || right.is_calendar || left.unit != right.unit)
                      : "100");
  return next;
}

}  // namespace spillway
