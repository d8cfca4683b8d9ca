#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// CLI11 would take the next flag for a missing value, and names no nearest flag for a wrong one.
void check_flags(const Command& command, std::span<const std::string> words) {
  std::vector<Setting> flags{{"help", "", ""}};
  for (const SettingGroup& group : command.groups)
    flags.insert(flags.end(), group.settings.begin(), group.settings.end());
  std::vector<std::string> names(flags.size());
  std::ranges::transform(flags, names.begin(), &as_flag, &Setting::name);
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with("--")) continue;
    const std::string name = word->substr(0, word->find('='));
    const auto flag = std::ranges::find(flags, name.substr(2), &Setting::name);
    if (flag == flags.end())
      refuse("{} has no flag {}; {}", command.name, in_quotes(name), suggest(name, names, "flags"));
    if (flag->value.empty() && name != *word)
      refuse("{} takes no value; give it alone, or leave it out", name);
    const bool has_value = name == *word
                               ? word + 1 != words.end() && !word[1].empty() && !word[1].starts_with("--")
                               : word->size() > name.size() + 1;
    if (!flag->value.empty() && !has_value) refuse("{0} needs a value: {0} {1}", name, flag->value);
  }
}

// CLI11 would take [a,b] for a list. No argument holds a NUL, so one in front hides the bracket.
std::string hidden(const std::string& word) { return word.starts_with('[') ? '\0' + word : word; }
std::string revealed(const std::string& word) { return word.substr(word.starts_with('\0') ? 1 : 0); }

void add_flags(const Command& command, CLI::App& app, ParsedLine& line) {
  app.footer("Example:\n  spillway " + command.example);
  if (!command.operands.empty()) app.add_option("operands", line.operands, command.operands)->type_name("");
  for (const SettingGroup& group : command.groups) {
    for (const Setting& flag : group.settings) {
      CLI::Option* option = flag.value.empty() ? app.add_flag(as_flag(flag.name))
                                               : app.add_option(as_flag(flag.name))->type_name(flag.value);
      option->description(format_settings(flag.help, &as_flag))
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
          ->group(group.title)
          ->each([&line, name = flag.name](const std::string& value) {
            line.settings.add(name, revealed(value));
          });
    }
  }
}

// "compare join" lies below "compare".
CLI::App& add_command(CLI::App& program, const Command& command) {
  const std::vector<std::string> words = split(command.name, ' ');
  if (words.size() == 1) return *program.add_subcommand(command.name, command.summary);
  const auto known = program.get_subcommands([&](CLI::App* app) { return app->get_name() == words[0]; });
  return *(known.empty() ? program.add_subcommand(words[0])->require_subcommand(1) : known.front())
              ->add_subcommand(words[1], command.summary);
}

// The commands below the word that was given, if any, by their whole names.
std::string overview(std::span<const Command> commands, const CLI::App& program) {
  const std::string prefix =
      program.get_subcommands().empty() ? "" : program.get_subcommands().front()->get_name();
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

[[noreturn]] void refuse_command(std::span<const Command> commands, const std::vector<std::string>& words) {
  if (words.empty()) refuse("no command was given; spillway --help lists them");
  const std::vector<std::string> names = names_of(commands);
  const bool has_kind = words.size() > 1 && std::ranges::all_of(words[1], [](char c) { return c >= 'a'; });
  const std::string wrong = has_kind ? words[0] + " " + words[1] : words[0];
  refuse("there is no command {}; {}", in_quotes(wrong), suggest(wrong, names, "commands"));
}

}  // namespace

ParsedLine parse_command_line(std::span<const Command> commands, const std::vector<std::string>& arguments) {
  // Within a subcommand, CLI11 takes -- for the subcommand's end.
  const auto dashes = std::ranges::find(arguments, "--");
  const std::vector<std::string> words(arguments.begin(), dashes);
  ParsedLine line;
  CLI::App program("", "spillway");
  program.require_subcommand(1)->set_version_flag("--version",
                                                  [] { return "spillway " + this_machine().version; });
  program.get_formatter()->column_width(32);
  for (const Command& command : commands) {
    CLI::App& app = add_command(program, command);
    // There are hundreds of flags, and only one command's are needed.
    app.preparse_callback([&](std::size_t /*words_left*/) {
      line.command = &command;
      check_flags(command, words);
      add_flags(command, app, line);
    });
  }
  try {
    std::vector<std::string> last_first(words.size());
    std::ranges::transform(words, last_first.rbegin(), hidden);
    program.parse(last_first);
  } catch (const CLI::CallForVersion& version) {
    return {.text = fmt::format("{}\n", version.what())};
  } catch (const CLI::CallForHelp&) {
    return {.text = line.command != nullptr ? program.help() : overview(commands, program)};
  } catch (const CLI::ParseError& error) {
    if (line.command != nullptr) refuse("{}; see spillway {} --help", error.what(), line.command->name);
    if (!words.empty() && (words.front() == "help" || words.back() == "help"))
      return {.text = overview(commands, program)};
    refuse_command(commands, words);
  }
  std::ranges::transform(line.operands, line.operands.begin(), revealed);
  if (dashes != arguments.end()) line.operands.insert(line.operands.end(), dashes + 1, arguments.end());
  return line;
}

}  // namespace spillway
