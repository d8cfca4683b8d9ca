#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>

#include <spillway/harness/cli/next_step.hpp>
#include <spillway/harness/cli/typed_flags.hpp>
#include <spillway/harness/experiment/inspect/partner_delays.hpp>
#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/side_names.hpp>

namespace spillway {
namespace {

const ColumnProfile* find_column(const TableProfile& table, std::string_view name) {
  const auto found = std::ranges::find_if(
      table.columns, [&](const ColumnProfile& column) { return same_name(column.name, name); });
  return found == table.columns.end() ? nullptr : &*found;
}

// A column in both tables is best, then one named like an identifier, then text.
std::string guess_key(const TableProfile& table, const TableProfile& opposite, const Options& flags) {
  std::set<std::string> opposite_names;
  for (const ColumnProfile& column : opposite.columns) opposite_names.insert(folded_name(column.name));
  const auto merit = [&](const ColumnProfile& column) {
    const std::string name = absl::AsciiStrToLower(column.name);
    const std::string_view type = column.type();
    const bool has_other_use = name == "time" || name == "side" || same_name(name, flags.text("time")) ||
                               same_name(name, flags.text("right-time")) ||
                               same_name(name, flags.text("side")) || type == "time" || type == "empty";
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
           column.first_values.size() == 2 && std::ranges::find(key, column.name) == key.end();
  });
  return found != table.columns.end() && !flags.has("sides") ? &*found : nullptr;
}

// Empty where the column has the usual two names and nothing else.
std::string guess_sides(const ColumnProfile& column, std::uint64_t rows) {
  const std::vector<std::string>& values = column.first_values;
  SideNames usual({});
  TextColumn texts;
  PerSide<std::string> names;
  bool are_all_usual = column.present() == rows;
  for (const std::string& value : values) {
    texts.push_back(value);
    const std::optional<Side> side = usual.side_of(texts, texts.size() - 1);
    if (side) names[*side] = value;
    are_all_usual = are_all_usual && side;
  }
  if (are_all_usual || values.size() < 2) return "";
  if (names[Side::Left].empty() || names[Side::Right].empty()) names = {{values[0], values[1]}};
  return joined(names.values, ",");
}

// A call of `compare join`, as it is put together.
struct Proposal {
  Request request;
  std::vector<std::string> guessed{};

  void guess(const std::string& name, const std::string& value) {
    request.settings.add(name, value);
    guessed.push_back(as_flag(name));
  }

  void complete_sides(const TableProfile& table) {
    const Options& flags = request.settings;
    if (request.operands.size() != 1) return;
    const ColumnProfile* column = find_column(table, flags.text("side", "side"));
    if (column == nullptr && !flags.has("side")) {
      column = guess_side_column(table, flags);
      if (column == nullptr) {
        request.operands.push_back(request.operands[0]);
        guessed.emplace_back("the second file");
        return;
      }
      guess("side", column->name);
    }
    const std::string sides = column == nullptr || flags.has("sides") ? "" : guess_sides(*column, table.rows);
    if (!sides.empty()) guess("sides", sides);
  }

  void complete_key(const TableProfile& left, const TableProfile& right) {
    const Options& flags = request.settings;
    if (flags.has("key")) return;
    const std::string key = guess_key(left, right, flags);
    guess("key", key);
    if (!flags.has("right-key") && find_column(right, key) == nullptr)
      guess("right-key", guess_key(right, left, flags));
  }

  // Returns why there is none, or nothing.
  std::string complete_interval(const TableProfile& left, const TableProfile& right, SettingStyle style) {
    if (request.operands.size() > 2 || request.settings.list("sides").size() > 2)
      return message(
          "intervals are proposed for two streams at a time; inspect each neighbouring pair, and give "
          "`between` once for each");
    if (std::ranges::any_of(request.operands,
                            [](const std::string& path) { return path == "-" || may_pause(path); }))
      return message(
          "the delays between partners need a second reading; give a file, or `key` and `between`");
    request.settings.remove("window");
    request.settings.remove("between");
    Request trial = request;
    trial.settings.add("between", "0,0");
    try {
      const std::optional<ProposedInterval> interval =
          propose_interval(read_join_spec(trial), std::max(left.rows, right.rows), left.unit != right.unit);
      if (!interval) {
        const bool drops_results = trial.settings.has("warm-up") || trial.settings.has("lateness");
        return message(
            "no interval was found in which rows with the same {} make results; check `key` and `side`{}",
            in_quotes(request.settings.text("key", "key")),
            drops_results ? message(", `warm-up` and `lateness`") : "");
      }
      guess("between", interval->between);
      if (const auto read = interval->events_read)
        guessed.back() += " from the first " + count_of(*read, "event");
      return "";
    } catch (const UserError& error) {
      return "the join that was guessed cannot be read: " + printable(error.in_style(style));
    }
  }
};

}  // namespace

NextStep suggest_comparison(const Call& call, const Inspection& inspection) {
  Proposal proposal{static_cast<const Request&>(call)};
  const TableProfile& left = inspection.tables.front();
  const TableProfile& right = inspection.tables.back();
  if (!inspection.join) {
    proposal.complete_sides(left);
    proposal.complete_key(left, right);
    if ((left.times.empty() || right.times.empty()) && !call.settings.has("rows")) proposal.guess("rows", "");
  }
  if (!inspection.join || inspection.join->summary.exact.results == 0) {
    if (std::string why_none = proposal.complete_interval(left, right, call.context.style());
        !why_none.empty())
      return {"", {}, why_none};
  }
  std::string command = "spillway compare join";
  for (const std::string& operand : proposal.request.operands) command += " " + shell_word(operand);
  return {command + typed_flags(proposal.request.settings, plain_join_settings()) + " --target-recall 95%",
          proposal.guessed};
}

}  // namespace spillway
