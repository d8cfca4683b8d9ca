// The rules of docs/architecture.md that no compiler checks.
#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include <gmock/gmock.h>

#include <spillway/tests/support/scratch.hpp>

namespace spillway::testing {
namespace {

namespace fs = std::filesystem;

const fs::path kRoot = SPILLWAY_SOURCE_DIR;

// Calls `visit(its path from the root, its text)`.
template <class Visit>
void for_each_source(const std::string& folder, Visit visit) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(kRoot / folder)) {
    const fs::path extension = entry.path().extension();
    if (extension == ".hpp" || extension == ".cpp")
      visit(entry.path().lexically_relative(kRoot).string(), read_file(entry.path()));
  }
}

// A file may include its own layer and those before it.
constexpr auto kLayers = std::to_array<std::string_view>({"core/",
                                                          "baselines/",
                                                          "algorithms/",
                                                          "api/",
                                                          "harness/support/",
                                                          "harness/table/",
                                                          "harness/formats/",
                                                          "harness/trace/",
                                                          "harness/workloads/",
                                                          "harness/policies/",
                                                          "harness/pipeline/",
                                                          "harness/query/",
                                                          "harness/live/",
                                                          "harness/push/",
                                                          "harness/experiment/",
                                                          "harness/experiment/engines/",
                                                          "harness/experiment/join/",
                                                          "harness/experiment/aggregate/",
                                                          "harness/experiment/bounds/",
                                                          "harness/experiment/bench/",
                                                          "harness/experiment/overload/",
                                                          "harness/experiment/inspect/",
                                                          "harness/report/model/",
                                                          "harness/report/render/",
                                                          "harness/report/diff/",
                                                          "harness/report/summary/",
                                                          "harness/report/page/",
                                                          "harness/report/plot/",
                                                          "harness/check/",
                                                          "harness/sweep/",
                                                          "harness/cli/",
                                                          "harness/micro/",
                                                          "python/"});

std::ptrdiff_t layer_of(const std::string& path) {
  const auto found = std::find_if(kLayers.rbegin(), kLayers.rend(),
                                  [&](std::string_view layer) { return path.starts_with(layer); });
  EXPECT_NE(found, kLayers.rend()) << path << " is in no layer";
  return kLayers.rend() - found;
}

TEST(Sources, IncludesPointOneWay) {
  std::size_t includes = 0;
  const auto check = [&](const std::string& path, const std::string& text) {
    const std::string start = "#include <spillway/";
    for (std::size_t at = 0; (at = text.find(start, at)) != std::string::npos; ++includes) {
      at += start.size();
      const std::string header = text.substr(at, text.find('>', at) - at);
      EXPECT_LE(layer_of(header.find('/') == std::string::npos ? "api/" : header), layer_of(path))
          << path << " includes " << header;
      const bool has_dialect =
          header.starts_with("harness/formats/csv/") || header.starts_with("harness/formats/jsonl/") ||
          header.starts_with("harness/formats/text/") || header.starts_with("harness/formats/cells/") ||
          header.starts_with("harness/formats/parquet/");
      EXPECT_FALSE(has_dialect && !path.starts_with("harness/formats/")) << path << " includes " << header;
    }
  };
  for (const char* folder : {"core", "baselines", "algorithms", "api", "harness", "python"})
    for_each_source(folder, check);
  EXPECT_GT(includes, 500U);
}

TEST(Sources, OnlyTheCommandLineKnowsFlagsAndSignals) {
  std::size_t flags = 0;
  for_each_source("harness", [&](const std::string& path, const std::string& text) {
    const bool is_cli = path.starts_with("harness/cli/");
    EXPECT_TRUE(is_cli || !::testing::Value(text, ::testing::ContainsRegex("[^a-z]signal[(]"))) << path;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      line = line.substr(0, line.find("// "));
      const std::size_t dashes = line.find("--", line.find('"'));
      if (dashes == std::string::npos || std::isalpha(line[dashes + 2]) == 0) continue;
      ++flags;
      // A sweep calls the program, and srun has flags of its own.
      EXPECT_TRUE(is_cli || line.find("srun --") != std::string::npos ||
                  (path.starts_with("harness/sweep/") && line.find("emplace_back") != std::string::npos))
          << path << ": " << line;
    }
  });
  EXPECT_GT(flags, 10U);
}

TEST(Sources, NoFolderOfTheHarnessHasOver36Files) {
  std::map<fs::path, int> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(kRoot / "harness"))
    files[entry.path().parent_path()] += entry.is_directory() ? 0 : 1;
  EXPECT_GT(files.size(), 12U);
  for (const auto& [folder, count] : files) EXPECT_LE(count, 36) << folder;
}

}  // namespace
}  // namespace spillway::testing
