#include <regex>
#include <sstream>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

using ::testing::HasSubstr;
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
  const Outcome outcome = run("compare join " + kRoutes + " --memory 2,4,6,8,12,18 --policies " + policies);
  EXPECT_THAT(outcome.out, HasSubstr("76,212 results"));
  EXPECT_THAT(read_file(SPILLWAY_SOURCE_DIR "/README.md"), HasSubstr(outcome.out));
}

TEST_F(Manual, EveryCommandsHelpHasAnExample) {
  const std::string overview = run("--help").out;
  for (const std::string command :
       {"compare join", "compare aggregate", "bench join", "bench aggregate", "bound join", "bound static",
        "inspect", "generate", "list", "topology"}) {
    EXPECT_THAT(overview, HasSubstr(command));
    EXPECT_THAT(run(command + " --help").out, HasSubstr("Example:\n  spillway " + command));
  }
}

TEST_F(Manual, NoFlagCrashesOnAWrongValue) {
  write("t.csv", kSlides);
  const std::regex flag_with_value(R"(\n  (--[a-z-]+) [^ ])");
  for (const std::string call :
       {"compare join t.csv --window 3", "bound join t.csv --window 3", "inspect t.csv",
        "bound static t.csv t.csv", "compare aggregate t.csv --value key --every 2",
        "bench aggregate t.csv --value key --policies none", "bench join t.csv --window 3 --policies none"}) {
    const std::string help = run(call + " --help").out;
    int flags = 0;
    for (std::sregex_iterator flag(help.begin(), help.end(), flag_with_value), end; flag != end;
         ++flag, ++flags) {
      const Outcome outcome = run(call + " " + flag->str(1) + " '-1,/?'");
      EXPECT_THAT(outcome.status, ::testing::AnyOf(0, 2)) << call << ' ' << flag->str(1) << '\n'
                                                          << outcome.err;
    }
    EXPECT_GT(flags, 10) << call;
  }
}

TEST_F(Manual, EveryListedPolicyRunsAndIsDocumented) {
  write("t.csv", kSlides);
  const std::string page = read_file(SPILLWAY_SOURCE_DIR "/docs/joins.md");
  const auto policies = json("list")["policies"];
  EXPECT_GE(policies.size(), 9U);
  for (const auto& policy : policies) {
    const std::string name = policy["name"];
    if (policy["operator"] == "aggregate") {
      EXPECT_EQ(json("compare aggregate t.csv --value key --accuracy 1% --load 1 --policies " +
                     name)["runs"][0]["error"],
                0)
          << name;
      EXPECT_THAT(read_file(SPILLWAY_SOURCE_DIR "/docs/aggregates.md"), HasSubstr("`" + name + "`"));
      continue;
    }
    EXPECT_EQ(json("compare join t.csv --window 3 --weight time --cadence 1 --memory 100% --policies " +
                   name)["runs"][0]["results"],
              7)
        << name;
    EXPECT_THAT(page, HasSubstr("`" + name + "`"));
  }
}

// Fields may be added to a format, but none may go or change.
void expect_contains(const nlohmann::json& now, const nlohmann::json& stored, const std::string& where) {
  if (!stored.is_structured()) {
    EXPECT_EQ(now, stored) << where;
    return;
  }
  for (const auto& [key, value] : stored.items()) {
    if (key == "environment" || key == "ns_per_event" || key == "statistics_bytes") continue;
    const auto field = nlohmann::json::json_pointer() / key;
    ASSERT_TRUE(now.contains(field)) << where << '/' << key;
    expect_contains(now[field], value, key);
  }
}

TEST_F(Manual, ResultsKeepEveryFieldOfFormatOne) {
  write("slides.csv", kSlides);
  const auto stored = nlohmann::json::parse(read_file(data_path("formats/result-1.json")));
  const Outcome now = run(joined(stored["environment"]["arguments"].get<std::vector<std::string>>(), " "));
  expect_contains(nlohmann::json::parse(now.out), stored, "");
}

}  // namespace
}  // namespace spillway::testing
