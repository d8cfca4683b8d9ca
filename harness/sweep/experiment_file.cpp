#include <algorithm>
#include <array>
#include <filesystem>

#include <spillway/harness/query/toml_file.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/sweep/experiment_file.hpp>

namespace spillway {
namespace {

constexpr std::uint64_t kExperimentFormat = 1;
constexpr std::size_t kMaxRuns = 100'000;

constexpr std::array<std::string_view, 4> kOperands{"trace", "left", "right", "files"};
constexpr std::array<std::string_view, 3> kInputFlags{"plugin", "queries", "replay"};
// A list of these is one run with all of them, as when the flag is repeated.
constexpr std::array<std::string_view, 5> kRepeated{"files", "where", "missing", "quality", "plugin"};

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// One way to set a key, or some keys.
struct AxisChoice {
  GridPoint settings{};
  GridPoint point{};
};
using Choices = std::vector<AxisChoice>;

// The last axis varies fastest.
Choices product(const Choices& outer, const Choices& inner, const TomlNode& where) {
  if (outer.size() * inner.size() > kMaxRuns)
    refuse("{}: the grid has over 100,000 runs; shorten a list", where.place);
  Choices both;
  both.reserve(outer.size() * inner.size());
  for (const AxisChoice& first : outer) {
    for (const AxisChoice& second : inner) {
      AxisChoice& choice = both.emplace_back(first);
      choice.settings.insert(choice.settings.end(), second.settings.begin(), second.settings.end());
      choice.point.insert(choice.point.end(), second.point.begin(), second.point.end());
    }
  }
  return both;
}

std::span<const TomlNode> items_of(const TomlNode& node) {
  if (node.kind != TomlNode::Kind::List) return {&node, 1};
  if (node.items.empty())
    refuse("{}: {} is an empty list; give it a value, or leave it out", node.place, node.key);
  return node.items;
}

const std::string& text_of(const TomlNode& node) {
  if (node.kind != TomlNode::Kind::Value || node.text.empty() || node.text.find('\0') != std::string::npos)
    refuse("{}: {} needs a plain value here, such as 5 or \"1h\"", node.place, node.key);
  return node.text;
}

Choices choices_of_values(const TomlNode& node) {
  Choices choices;
  for (const TomlNode& item : items_of(node)) {
    const GridPoint setting{{node.key, text_of(item)}};
    choices.push_back({setting, node.kind == TomlNode::Kind::List ? setting : GridPoint{}});
  }
  return choices;
}

// { name = "zipf", skew = [0.5, 1] } stands for zipf:skew=0.5 and zipf:skew=1.
Choices choices_of_table(const TomlNode& table) {
  const TomlNode* name = table.find("name");
  if (name == nullptr)
    refuse("{}: a table for {} needs a name, as in {{ name = \"zipf\", skew = [0.5, 1] }}", table.place,
           table.key);
  Choices choices{{}};
  for (const TomlNode& parameter : table.items) {
    if (&parameter != name) choices = product(choices, choices_of_values(parameter), parameter);
  }
  for (AxisChoice& choice : choices) {
    std::string text = text_of(*name);
    for (const auto& [key, value] : choice.settings) text += fmt::format(":{}={}", key, value);
    choice.settings = {{table.key, text}};
  }
  return choices;
}

Choices choices_of(const TomlNode& node) {
  Choices choices;
  for (const TomlNode& item : items_of(node)) {
    Choices more =
        item.kind == TomlNode::Kind::Table ? choices_of_table(item) : Choices{{{{node.key, item.spelling}}}};
    // One workload's parameters are axes of their own. Otherwise the whole text tells the runs apart.
    const bool is_axis = node.kind == TomlNode::Kind::List || (node.key != "workload" && more.size() > 1);
    for (AxisChoice& choice : more) {
      const std::string text =
          item.kind == TomlNode::Kind::Table ? choice.settings.front().second : text_of(item);
      if (is_axis) choice.point = {{node.key, text}};
    }
    choices.insert(choices.end(), more.begin(), more.end());
  }
  if (is_among(kRepeated, node.key)) {
    AxisChoice all;
    for (const AxisChoice& choice : choices) all.settings.push_back(choice.settings.front());
    return {all};
  }
  return choices;
}

const SweepCommand& command_of(const TomlNode& experiment, const std::vector<SweepCommand>& commands) {
  const std::vector<std::string> names = names_of(commands);
  const TomlNode* key = experiment.find("command");
  if (key == nullptr) {
    // A misspelled key is the likelier fault, and has a line of its own.
    std::vector<std::string> known{"command", "name", "trace", "left", "right", "files"};
    for (const SweepCommand& command : commands) {
      for (const Setting& flag : command.keys) {
        if (std::ranges::find(known, flag.name) == known.end()) known.push_back(flag.name);
      }
    }
    experiment.require_keys(known);
    refuse("{}: the experiment has no command; add one of {}, as in command = \"compare join\"",
           experiment.place, joined(names, ", "));
  }
  const auto found = std::ranges::find(commands, text_of(*key), &SweepCommand::name);
  if (found == commands.end())
    refuse("{}: a sweep cannot run {}; {}", key->place, in_quotes(key->text),
           suggest(key->text, names, "commands"));
  return *found;
}

PlannedRun run_of(const TomlNode& experiment, const SweepCommand& command, const AxisChoice& choice) {
  PlannedRun run{"", choice.point, split(command.name, ' ')};
  const auto value_of = [&](std::string_view key) {
    const auto found = std::ranges::find(choice.settings, key, &GridPoint::value_type::first);
    return found != choice.settings.end() ? found->second : "";
  };
  for (const std::string_view operand : kOperands) {
    for (const auto& [key, path] : choice.settings) {
      if (key != operand) continue;
      run.inputs.push_back(path);
      run.arguments.push_back(path.starts_with('-') ? "./" + path : path);
    }
  }
  for (const auto& [key, value] : choice.settings) {
    const auto flag = std::ranges::find(command.keys, key, &Setting::name);
    if (flag == command.keys.end() || (flag->value.empty() && value == "false")) continue;
    if (flag->value.empty() && value != "true")
      refuse("{}: {} is true or false", experiment.find(key)->place, key);
    run.arguments.push_back(flag->value.empty() ? "--" + key : fmt::format("--{}={}", key, value));
    if (is_among(kInputFlags, key)) run.inputs.push_back(value);
  }
  if (std::ranges::find(run.inputs, "-") != run.inputs.end())
    refuse("{}: standard input cannot be read once for each run; save it to a file", experiment.place);
  run.is_timed = command.name.starts_with("bench") && value_of("clock") != "virtual";
  // Untimed runs go side by side, one to a core.
  if (!run.is_timed && value_of("threads").empty()) run.arguments.emplace_back("--threads=1");
  return run;
}

void add_runs(const TomlNode& experiment, const std::string& name, const std::vector<SweepCommand>& commands,
              SweepPlan& plan) {
  const SweepCommand& command = command_of(experiment, commands);
  std::vector<std::string> known{"command", "name", "trace", "left", "right", "files"};
  for (const Setting& key : command.keys) known.push_back(key.name);
  experiment.require_keys(known);
  const auto has = [&](std::string_view key) { return experiment.find(key) != nullptr; };
  if (has("left") != has("right") ||
      (has("left") ? 1 : 0) + (has("trace") ? 1 : 0) + (has("files") ? 1 : 0) + (has("workload") ? 1 : 0) !=
          1)
    refuse("{}: give the experiment one of trace, workload, or left and right, or a list of files",
           experiment.place);

  Choices grid{{}};
  for (const TomlNode& key : experiment.items) grid = product(grid, choices_of(key), key);
  if (plan.runs.size() + grid.size() > kMaxRuns)
    refuse("{}: the file has over 100,000 runs; split it", experiment.place);
  for (const AxisChoice& choice : grid)
    plan.runs.emplace_back(run_of(experiment, command, choice)).experiment = name;
}

// With the keys from the top of the file that it does not set itself.
TomlNode with_defaults(TomlNode experiment, const TomlNode& file) {
  std::vector<TomlNode> items;
  for (const TomlNode& item : file.items) {
    const bool is_the_files = item.key == "format" || item.key == "title" || item.key == "experiment";
    if (!is_the_files && experiment.find(item.key) == nullptr) items.push_back(item);
  }
  experiment.items.insert(experiment.items.begin(), items.begin(), items.end());
  return experiment;
}

}  // namespace

SweepPlan read_experiment_file(const std::string& path, const std::vector<SweepCommand>& commands,
                               const Context& context) {
  const TomlNode file = read_toml(path, kExperimentFormat, context);
  const TomlNode* title = file.find("title");
  const std::filesystem::path whole = std::filesystem::absolute(path);
  SweepPlan plan{title != nullptr ? text_of(*title) : whole.stem().string(), whole.parent_path().string()};
  std::vector<TomlNode> experiments = file.tables("experiment");
  if (experiments.empty()) experiments.push_back({.kind = TomlNode::Kind::Table, .place = file.place});

  std::vector<std::string> names;
  for (const TomlNode& table : experiments) {
    const TomlNode experiment = with_defaults(table, file);
    const TomlNode* key = experiment.find("name");
    const std::string usual = experiments.size() == 1 ? plan.title : std::to_string(names.size() + 1);
    const std::string name = key != nullptr ? text_of(*key) : usual;
    if (std::ranges::find(names, name) != names.end())
      refuse("{}: an earlier experiment is named {} too; rename one", experiment.place, in_quotes(name));
    names.push_back(name);
    add_runs(experiment, name, commands, plan);
  }
  return plan;
}

}  // namespace spillway
