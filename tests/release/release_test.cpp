// Replays each release's recorded calls. README.md says what is pinned.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include <spillway/tests/support/scratch.hpp>

namespace spillway::testing {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Faults = std::vector<std::string>;

const std::string kFolder = SPILLWAY_SOURCE_DIR "/tests/release/";

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string brief(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace).substr(0, 200);
}

bool is_same_value(const Json& pinned, const Json& found) {
  if (pinned == "<any>" || pinned == fmt::format("<{}>", found.type_name())) return true;
  if (pinned.is_number_integer()) return found.is_number_integer() && pinned == found;
  if (!pinned.is_number() || !found.is_number()) return pinned == found;
  // The absolute part is for sums that cancel to about zero.
  return std::abs(pinned.get<double>() - found.get<double>()) <=
         1e-9 * std::abs(pinned.get<double>()) + 1e-12;
}

Faults faults_of(const Json& pinned, const Json& found, const std::string& path);

// A row that is not in a list that may grow is told by how the most similar one differs.
Faults faults_among(const Json& pinned, const Json& rows, const std::string& path) {
  Faults fewest{fmt::format("{}: lacks {}", path, brief(pinned))};
  for (std::size_t at = 0; at < rows.size() && !fewest.empty(); ++at) {
    Faults faults = faults_of(pinned, rows[at], fmt::format("{}[{}]", path, at));
    if (at == 0 || faults.size() < fewest.size()) fewest = std::move(faults);
  }
  return fewest;
}

// Where `found` does not contain `pinned`.
Faults faults_of(const Json& pinned, const Json& found, const std::string& path) {
  Faults faults;
  const auto add = [&](const Faults& more) { faults.insert(faults.end(), more.begin(), more.end()); };
  const bool may_grow = pinned.contains("<among>");
  if (may_grow && found.is_array()) {
    for (const Json& row : pinned["<among>"]) add(faults_among(row, found, path));
  } else if (!may_grow && pinned.is_object() && found.is_object()) {
    for (const auto& field : pinned.items()) {
      const std::string inner = path + "." + field.key();
      add(found.contains(field.key()) ? faults_of(field.value(), found[field.key()], inner)
                                      : Faults{inner + ": is missing"});
    }
  } else if (pinned.is_array() && found.is_array()) {
    if (pinned.size() != found.size())
      add({fmt::format("{}: had {} entries, and has {}", path, pinned.size(), found.size())});
    for (std::size_t at = 0; at < std::min(pinned.size(), found.size()); ++at)
      add(faults_of(pinned[at], found[at], fmt::format("{}[{}]", path, at)));
  } else if (!is_same_value(pinned, found)) {
    add({fmt::format("{}: was {}, and is {}", path, brief(pinned), brief(found))});
  }
  return faults;
}

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  char previous = 0;
  for (const char letter : line) {
    if (letter == '"') {
      if (!is_quoted && previous == '"') cells.back() += letter;
      is_quoted = !is_quoted;
    } else if (letter == ',' && !is_quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
    previous = letter;
  }
  return cells;
}

Json typed(const std::string& cell) {
  if (cell.empty()) return nullptr;
  const Json value = Json::parse(cell, nullptr, false);
  return value.is_number() || value.is_boolean() ? value : Json(cell);
}

// The output in the form that pin.jq gives a recording.
Json parsed(const std::string& kind, const std::string& output) {
  if (kind == "json") return Json::accept(output) ? Json::parse(output) : Json(output);
  std::vector<std::string> lines = lines_of(output);
  if (kind != "csv") return lines;
  Json rows = Json::array();
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> header = cells_of(lines[0]);
    const std::vector<std::string> cells = cells_of(lines[line]);
    Json& row = rows.emplace_back(Json::object());
    for (std::size_t at = 0; at < std::min(header.size(), cells.size()); ++at)
      row[header[at]] = typed(cells[at]);
  }
  return {{"rows", rows}};
}

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

// The environment may name another build than this one.
std::string setting(const char* name, const char* built) {
  const char* given = std::getenv(name);
  return fmt::format("{}={}", name, shell_word(fs::absolute(given != nullptr ? given : built).string()));
}

std::string text_of_call(const std::string& name) {
  const std::string calls = read_file(kFolder + "calls.txt");
  const std::size_t start = calls.find("\n" + name + " ");
  return start == std::string::npos ? name : calls.substr(start + 1, calls.find("\n\n", start) - start - 1);
}

void replay(const std::string& release, const Json& recording) {
  const auto name = recording.at("name").get<std::string>();
  const Scratch scratch;
  const std::string command = fmt::format(
      "cd {} && {} {} {} bash {} {} {} </dev/null >.out 2>.err", shell_word(scratch.path()),
      setting("SPILLWAY_PROGRAM", SPILLWAY_PROGRAM), setting("SPILLWAY_EMBEDDER", SPILLWAY_EMBEDDER),
      setting("SPILLWAY_PLUGIN_FILE", SPILLWAY_PLUGIN_FILE), shell_word(kFolder + "call"),
      shell_word(release), shell_word(name));
  const int ending = std::system(command.c_str());
  const std::string message = read_file(scratch.path(".err"));

  Faults faults = faults_of(recording.at("status"), WIFEXITED(ending) ? WEXITSTATUS(ending) : -1, "status");
  if (faults.empty()) {
    const Json output = parsed(recording.at("kind").get<std::string>(), read_file(scratch.path(".out")));
    faults = faults_of(recording.at("output"), output, "output");
  }
  for (const Json& flag : recording.value("names", Json::array())) {
    if (message.find(flag.get<std::string>()) == std::string::npos)
      faults.push_back("the message does not name " + flag.get<std::string>());
  }
  if (faults.empty()) return;
  const std::size_t count = faults.size();
  faults.resize(std::min<std::size_t>(count, 12));
  ADD_FAILURE() << fmt::format("{}\ndiffers from release {} in {} place(s):\n  {}\n{}", text_of_call(name),
                               release, count, fmt::join(faults, "\n  "), message);
}

std::set<std::string> calls_of(const std::string& group) {
  std::set<std::string> names;
  for (const std::string& line : lines_of(read_file(kFolder + "calls.txt"))) {
    if (line.starts_with(group + "/")) names.insert(line.substr(0, line.find(' ')));
  }
  return names;
}

void replay_group(const std::string& group) {
  std::set<std::string> recorded;
  for (const fs::directory_entry& entry : fs::directory_iterator(kFolder)) {
    const fs::path& release = entry.path();
    for (const std::string& line : lines_of(read_file(release / (group + ".jsonl")))) {
      const Json recording = Json::parse(line);
      replay(release.filename(), recording);
      recorded.insert(recording.at("name").get<std::string>());
    }
  }
  EXPECT_FALSE(recorded.empty());
  EXPECT_EQ(recorded, calls_of(group)) << "every call needs a recording";
}

TEST(Release, CompareJoin) { replay_group("compare-join"); }
TEST(Release, CompareAggregate) { replay_group("compare-aggregate"); }
TEST(Release, Input) { replay_group("input"); }
TEST(Release, Bench) { replay_group("bench"); }
TEST(Release, Bound) { replay_group("bound"); }
TEST(Release, Shed) { replay_group("shed"); }
TEST(Release, Sweep) { replay_group("sweep"); }
TEST(Release, StoredFiles) { replay_group("stored"); }
TEST(Release, InspectListAndTopology) { replay_group("describe"); }
TEST(Release, Generate) { replay_group("generate"); }
TEST(Release, Refusals) { replay_group("refusals"); }
TEST(Release, Embedder) { replay_group("embedder"); }
TEST(Release, Plugin) { replay_group("plugin"); }

// The plug-in knows nothing of these rules, and every one of its hooks runs under them.
TEST(Release, PluginUnderLaterKindsOfJoin) {
  const Scratch scratch;
  for (const auto& [limit, field] :
       {std::pair{"--size-of-row --memory 90", "peak_memory"}, {"--budget 5kB", "footprint_bytes"}}) {
    const std::string command = fmt::format(
        "{} compare join {} --window 12 --plugin {} --policies every-hook --match first --outer full {} "
        "--function count --format json >{}",
        shell_word(SPILLWAY_PROGRAM), shell_word(kFolder + "inputs/events.csv"),
        shell_word(SPILLWAY_PLUGIN_FILE), limit, shell_word(scratch.path("out")));
    ASSERT_EQ(std::system(command.c_str()), 0) << command;
    const Json run = Json::parse(read_file(scratch.path("out"))).at("runs").at(0);
    EXPECT_GT(run.at("results").get<double>(), 0);
    EXPECT_GT(run.at("unknown").get<double>(), 0);
    EXPECT_LE(run.at(field).get<double>(), run.at("memory").get<double>());
  }
}

TEST(Release, OnlyAdditionsPass) {
  const Json pinned =
      Json::parse(R"({"n": 3, "x": 0.5, "t": "<number>", "l": [1], "g": {"<among>": [{"a": 1}]}})");
  const auto faults_after = [&](const char* patch) {
    Json found = Json::parse(R"({"n": 3, "x": 0.5, "t": 9, "l": [1], "g": [{"a": 1}]})");
    found.merge_patch(Json::parse(patch));
    return fmt::format("{}", fmt::join(faults_of(pinned, found, ""), "; "));
  };
  EXPECT_EQ(faults_after(R"({"new": 1, "x": 0.5000000001, "t": 0.1, "g": [{"a": 0}, {"a": 1, "b": 2}]})"),
            "");
  EXPECT_EQ(faults_after(R"({"n": null})"), ".n: is missing");
  EXPECT_EQ(faults_after(R"({"n": 3.0})"), ".n: was 3, and is 3.0");
  EXPECT_EQ(faults_after(R"({"x": 0.5001})"), ".x: was 0.5, and is 0.5001");
  EXPECT_EQ(faults_after(R"({"t": "9"})"), R"(.t: was "<number>", and is "9")");
  EXPECT_EQ(faults_after(R"({"l": [1, 2]})"), ".l: had 1 entries, and has 2");
  EXPECT_EQ(faults_after(R"({"g": [{"a": 2}]})"), ".g[0].a: was 1, and is 2");
  EXPECT_EQ(faults_after(R"({"g": []})"), R"(.g: lacks {"a":1})");
}

}  // namespace
}  // namespace spillway::testing
