#include <filesystem>
#include <map>
#include <regex>
#include <span>
#include <sstream>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

using Manual = Program;

// The program's calls in a page's code blocks, with continued lines joined.
std::vector<std::string> commands_in(const std::string& page) {
  std::vector<std::string> commands;
  std::istringstream lines(page);
  bool continues = false;
  for (std::string line; std::getline(lines, line);) {
    if (continues) {
      commands.back() += '\n' + line;
    } else if (line.starts_with("spillway ")) {
      commands.push_back(line);
    } else {
      continue;
    }
    continues = line.ends_with('\\');
  }
  return commands;
}

TEST_F(Manual, TheReadmesCommandsRun) {
  std::filesystem::create_directory_symlink(SPILLWAY_SOURCE_DIR "/tests", path("tests"));
  const auto commands = commands_in(read_file(SPILLWAY_SOURCE_DIR "/README.md"));
  EXPECT_GE(commands.size(), 3U);
  for (const std::string& command : commands) {
    const Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, 0) << command << '\n' << outcome.err;
  }
}

TEST_F(Manual, TheReadmeShowsWhatTheDemoPrints) {
  const std::string script = read_file(SPILLWAY_SOURCE_DIR "/run");
  const std::size_t start = script.find("policies=") + std::string_view("policies=").size();
  const std::string policies = script.substr(start, script.find('\n', start) - start);
  std::filesystem::create_directory_symlink(SPILLWAY_SOURCE_DIR "/tests", path("tests"));
  const Outcome outcome = run("compare join tests/data/" + kRoutes.substr(kRoutes.find("nyc")) +
                              " --memory 2,4,6,8,12,18 --policies " + policies);
  EXPECT_THAT(outcome.out, HasSubstr("76,212 results"));
  EXPECT_THAT(read_file(SPILLWAY_SOURCE_DIR "/README.md"), HasSubstr(outcome.out));
}

// A "$ " command of a console block, and the lines under it.
struct ShownCommand {
  std::string command;
  std::vector<std::string> output;
};
using ConsoleBlock = std::vector<ShownCommand>;

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::vector<ConsoleBlock> console_blocks_in(const std::string& page) {
  std::vector<ConsoleBlock> blocks;
  bool is_inside = false;
  for (const std::string& line : lines_of(page)) {
    if (line.starts_with("```")) {
      is_inside = line == "```console";
      if (is_inside) blocks.emplace_back();
      continue;
    }
    if (!is_inside) continue;
    ConsoleBlock& block = blocks.back();
    if (line.starts_with("$ ")) {
      block.push_back({line.substr(2), {}});
    } else if (block.empty()) {
      ADD_FAILURE() << "a console block starts with no command: " << line;
    } else if (block.back().command.ends_with('\\')) {
      block.back().command += '\n' + line;
    } else {
      block.back().output.push_back(line);
    }
  }
  return blocks;
}

// The text of each page that opens with an example, by its name. Python's tests replay its page.
std::map<std::string, std::string> manual_pages() {
  std::map<std::string, std::string> pages;
  for (const auto& file : std::filesystem::directory_iterator(SPILLWAY_SOURCE_DIR "/docs")) {
    if (file.path().extension() == ".md" && file.path().stem() != "architecture" &&
        file.path().stem() != "python")
      pages[file.path().stem()] = read_file(file.path());
  }
  return pages;
}

// A line "..." in `shown` stands for any number of lines.
bool is_excerpt(std::span<const std::string> shown, std::span<const std::string> printed) {
  if (shown.empty()) return printed.empty();
  if (shown.front() != "...")
    return !printed.empty() && shown.front() == printed.front() &&
           is_excerpt(shown.subspan(1), printed.subspan(1));
  for (std::size_t left_out = 0; left_out <= printed.size(); ++left_out) {
    if (is_excerpt(shown.subspan(1), printed.subspan(left_out))) return true;
  }
  return false;
}

TEST_F(Manual, AnExcerptLeavesOutLinesOnlyAtItsDots) {
  const auto fits = [](const char* shown) { return is_excerpt(lines_of(shown), lines_of("a\nb\na\nc\n")); };
  for (const char* shown : {"a\nb\na\nc", "a\n...", "...\na\nc", "a\n...\nc"})
    EXPECT_TRUE(fits(shown)) << shown;
  for (const char* shown : {"", "a\nb", "b\n...", "...\nb\nc", "...\nc\n...\nb\n..."})
    EXPECT_FALSE(fits(shown)) << shown;
}

TEST_F(Manual, EveryPageOpensWithACommandAndItsOutput) {
  const auto pages = manual_pages();
  EXPECT_GE(pages.size(), 15U);
  for (const auto& [name, page] : pages) {
    const auto blocks = console_blocks_in(page);
    const bool has_example =
        !blocks.empty() && !blocks.front().empty() && !blocks.front().back().output.empty();
    EXPECT_TRUE(has_example) << name;
    EXPECT_EQ(page.find("\n```"), page.find("\n```console\n")) << name << " opens with another block";
  }
}

TEST_F(Manual, ThePagesShowWhatTheirCommandsPrint) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "this checks the pages, and takes many times as long under the sanitizers";
#endif
  const std::regex unrepeatable(R"(spillway (bench|topology) |^(cmake|c\+\+|g\+\+|clang\+\+) )");
  int replayed = 0;
  for (const auto& [name, page] : manual_pages()) {
    std::filesystem::create_directory(path(name));
    std::filesystem::create_directory_symlink(SPILLWAY_SOURCE_DIR "/docs", path(name + "/docs"));
    std::filesystem::create_directory_symlink(SPILLWAY_SOURCE_DIR "/tests", path(name + "/tests"));
    std::filesystem::create_symlink(SPILLWAY_PLUGIN_DIR "/least_matched.so",
                                    path(name + "/least_matched.so"));
    for (const ConsoleBlock& block : console_blocks_in(page)) {
      for (const auto& [command, shown] : block) {
        // The rest of the block may need what this command makes.
        if (std::regex_search(command, unrepeatable)) break;
        SCOPED_TRACE(fmt::format("docs/{}.md: {}", name, command));
        const Outcome outcome = shell(fmt::format("cd {} && {{ {}\n}} 2>&1", shell_word(name), command));
        EXPECT_EQ(outcome.status, 0);
        EXPECT_TRUE(is_excerpt(shown, lines_of(outcome.out)))
            << "The page shows:\n"
            << joined(shown, "\n") << "\nThe command prints:\n"
            << outcome.out;
        ++replayed;
      }
    }
  }
  EXPECT_GE(replayed, 15);
}

TEST_F(Manual, EveryCommandsHelpHasAnExample) {
  const std::string overview = run("--help").out;
  for (const std::string command :
       {"compare join", "compare aggregate", "bench join", "bench aggregate", "bound join", "bound static",
        "shed join", "shed aggregate", "sweep", "summarize", "plot", "check", "report", "diff", "inspect",
        "generate", "list", "topology"}) {
    EXPECT_THAT(overview, HasSubstr(command));
    EXPECT_THAT(run(command + " --help").out, HasSubstr("Example:\n  spillway " + command));
  }
}

TEST_F(Manual, NoFlagCrashesOnAWrongValue) {
  write("t.csv", kPaperExample);
  const std::regex flag_with_value(R"(\n  (--[a-z-]+) [^ ])");
  for (const std::string call :
       {"compare join t.csv --window 3", "bound join t.csv --window 3", "inspect t.csv",
        "bound static t.csv t.csv", "compare aggregate t.csv --value key --every 2",
        "bench aggregate t.csv --value key --policies uniform --load 2 --repetitions 1 --run-time 1ms",
        "bench join t.csv --window 3 --policies fifo --memory 2 --repetitions 1 --run-time 1ms"}) {
    // A call that is refused anyway, or that has the flag twice, never reads the value.
    ASSERT_EQ(run(call).status, 0) << call;
    const std::string help = run(call + " --help").out;
    int flags = 0;
    for (std::sregex_iterator flag(help.begin(), help.end(), flag_with_value), end; flag != end;
         ++flag, ++flags) {
      const std::string name = " " + flag->str(1) + " ";
      std::string wrong = call;
      if (const std::size_t at = call.find(name); at != std::string::npos)
        wrong.erase(at, call.find(' ', at + name.size()) - at);
      wrong += name + "'-1,/?'";
      const Outcome outcome = run(wrong);
      EXPECT_THAT(outcome.status, ::testing::AnyOf(0, 2)) << wrong << '\n' << outcome.err;
    }
    EXPECT_GT(flags, 10) << call;
  }
}

TEST_F(Manual, EveryListedPolicyRunsAndIsDocumented) {
  write("t.csv", kPaperExample);
  const std::string page = read_file(SPILLWAY_SOURCE_DIR "/docs/joins.md");
  const auto policies = json("list")["policies"];
  EXPECT_GE(policies.size(), 9U);
  for (const Field& policy : policies.items()) {
    const std::string name = policy["name"].text();
    if (policy["operator"].text() == "aggregate") {
      const Field result =
          json("compare aggregate t.csv --value key --accuracy 1% --load 1 --policies " + name);
      EXPECT_EQ(result["runs"][0]["error"].number(), 0) << name;
      EXPECT_THAT(read_file(SPILLWAY_SOURCE_DIR "/docs/samplers.md"), HasSubstr("`" + name + "`"));
      continue;
    }
    const Field result =
        json("compare join t.csv --window 3 --weight time --cadence 1 --memory 100% --policies " + name);
    EXPECT_EQ(result["runs"][0]["results"].number(), 7) << name;
    EXPECT_THAT(page, HasSubstr("`" + name + "`"));
  }
}

// Fields may be added to a format, but none may go or change.
void expect_contains(const Field& now, const Field& stored) {
  if (stored.is_object()) {
    for (const std::string& name : stored.names()) expect_contains(now[name], stored[name]);
  } else if (stored.is_list()) {
    ASSERT_GE(now.size(), stored.size()) << now.path();
    for (std::size_t at = 0; at < stored.size(); ++at) expect_contains(now[at], stored[at]);
  } else {
    EXPECT_EQ(now, stored) << now.path();
  }
}

TEST_F(Manual, ResultsKeepEveryFieldOfFormatOne) {
  const Field stored = read_json(data_path("formats/result-1.json"));
  const auto arguments = stored["environment"]["arguments"].texts();
  write(arguments.at(2), kPaperExample);
  expect_contains(Field::parse(run(joined(arguments, " ")).out),
                  without_timings(stored).without("statistics_bytes"));
}

}  // namespace
}  // namespace spillway::testing
