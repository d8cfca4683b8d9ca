#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <spillway/harness/cli/command_line.hpp>
#include <spillway/harness/report/table.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

bool asks_for_help(std::string_view word) { return word == "--help" || word == "-h" || word == "help"; }

// The commands whose names start with `prefix`.
std::string overview(std::span<const Command> commands, const std::string& prefix) {
  Table table({"command", "what it does"}, 2);
  std::string example;
  for (const Command& command : commands) {
    if (!command.name.starts_with(prefix)) continue;
    table.add({command.name, command.summary});
    if (example.empty()) example = command.example;
  }
  return "Spillway compares load shedders on your own trace.\n\nUsage: spillway COMMAND [FLAGS]\n" +
         table.text() + "\nEach command has its own --help.\n\nExample:\n  spillway " + example + "\n";
}

const Command& find_command(std::span<const Command> commands, const std::vector<std::string>& arguments) {
  const std::string two_words = arguments[0] + (arguments.size() > 1 ? " " + arguments[1] : "");
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == arguments[0] || command.name == two_words) return command;
    names.push_back(command.name);
  }
  const bool has_kinds =
      std::ranges::any_of(names, [&](const auto& name) { return name.starts_with(arguments[0] + " "); });
  const std::string& wrong =
      has_kinds || std::ranges::all_of(two_words, [](char c) { return c == ' ' || c >= 'a'; }) ? two_words
                                                                                               : arguments[0];
  refuse("there is no command {}; {}", in_quotes(wrong), suggest(wrong, names, "commands"));
}

// Joins each flag to its value, so that a value may start with a dash, as in --between -1h,1h.
std::vector<std::string> with_values_attached(const Command& command, std::span<const std::string> words) {
  std::vector<Flag> flags{{"help", "", ""}};
  for (const FlagGroup& group : command.groups)
    flags.insert(flags.end(), group.flags.begin(), group.flags.end());
  std::vector<std::string> attached;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      attached.insert(attached.end(), word, words.end());
      break;
    }
    attached.push_back(*word);
    if (!word->starts_with("--")) continue;
    const std::string name = word->substr(0, word->find('='));
    const auto flag = std::ranges::find(flags, name.substr(2), &Flag::name);
    if (flag == flags.end()) {
      std::vector<std::string> known;
      known.reserve(flags.size());
      for (const Flag& candidate : flags) known.push_back("--" + candidate.name);
      refuse("{} has no flag {}; {}", command.name, in_quotes(name), suggest(name, known, "flags"));
    }
    if (flag->value.empty()) {
      if (name != *word) refuse("{} takes no value; give it alone, or leave it out", name);
      continue;
    }
    if (name == *word && word + 1 != words.end() && !word[1].starts_with("--"))
      attached.back() += "=" + *++word;
    if (attached.back().size() <= name.size() + 1) refuse("{0} needs a value: {0} {1}", name, flag->value);
  }
  return attached;
}

ParsedLine parse_flags(const Command& command, std::span<const std::string> words) {
  ParsedLine line{.command = &command};
  CLI::App app(command.summary, "spillway " + command.name);
  app.footer("Example:\n  spillway " + command.example);
  app.get_formatter()->column_width(32);
  if (!command.operands.empty()) app.add_option("operands", line.operands, command.operands)->type_name("");
  for (const FlagGroup& group : command.groups) {
    for (const Flag& flag : group.flags) {
      const auto store = [&line, name = flag.name](const std::string& value) { line.flags.add(name, value); };
      CLI::Option* option =
          flag.value.empty()
              ? app.add_flag("--" + flag.name)->description(flag.help)
              : app.add_option("--" + flag.name)->description(flag.help)->type_name(flag.value);
      option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->each(store)->group(group.title);
    }
  }
  std::vector<std::string> attached = with_values_attached(command, words);
  std::ranges::reverse(attached);  // as CLI11 wants them
  try {
    app.parse(attached);
  } catch (const CLI::CallForHelp&) {
    return {.text = app.help()};
  } catch (const CLI::ParseError& error) {
    refuse("{}; see spillway {} --help", error.what(), command.name);
  }
  return line;
}

}  // namespace

ParsedLine parse_command_line(std::span<const Command> commands, const std::vector<std::string>& arguments) {
  if (arguments.empty()) refuse("no command was given; spillway --help lists them");
  if (asks_for_help(arguments[0])) return {.text = overview(commands, "")};
  if (arguments[0] == "--version") return {.text = "spillway " + this_machine().version + "\n"};
  const std::string family = arguments[0] + " ";
  if (arguments.size() == 2 && asks_for_help(arguments[1]) &&
      std::ranges::any_of(commands,
                          [&](const Command& command) { return command.name.starts_with(family); })) {
    return {.text = overview(commands, family)};
  }
  const Command& command = find_command(commands, arguments);
  return parse_flags(command, std::span(arguments).subspan(split(command.name, ' ').size()));
}

}  // namespace spillway
