#include <filesystem>
#include <fstream>
#include <map>

#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/sweep/experiment_file.hpp>

namespace spillway {
namespace {

namespace fs = std::filesystem;

std::string hash_of_file(const std::string& path) {
  constexpr std::size_t kBlockBytes = 1U << 20U;
  std::error_code absent;
  if (fs::exists(path, absent) && !fs::is_regular_file(path, absent))
    refuse("{} is no regular file, so a sweep could not tell when it changes; save it to one", path);
  std::ifstream file(path, std::ios::binary);
  std::string block(kBlockBytes, '\0');
  std::string hashes = file ? "" : "unreadable";
  while (file.read(block.data(), kBlockBytes) || file.gcount() > 0)
    hashes += hex_digest(std::string_view(block).substr(0, static_cast<std::size_t>(file.gcount())));
  return hex_digest(hashes);
}

std::string stamp_of_file(const std::string& path) {
  std::error_code absent;
  return fmt::format("{} {};", fs::file_size(path, absent),
                     fs::last_write_time(path, absent).time_since_epoch().count());
}

// An input that is not there fails its own runs, with their own message, and no others.
std::string describe_input(const std::string& operand, std::string (*describe_file)(const std::string&)) {
  std::vector<std::string> paths;
  try {
    paths = expand_path(operand);
  } catch (const UserError&) {
    return "absent";
  }
  std::string text;
  for (const std::string& path : paths) text += describe_file(path);
  return text;
}

// A folder's name may look like a glob, so it cannot just go before the paths.
class InFolder {
 public:
  explicit InFolder(const fs::path& folder) { fs::current_path(folder); }
  InFolder(const InFolder&) = delete;
  InFolder& operator=(const InFolder&) = delete;
  ~InFolder() {
    std::error_code gone;
    fs::current_path(before_, gone);
  }

 private:
  fs::path before_ = fs::current_path();
};

}  // namespace

std::string build_hash() { return hash_of_file("/proc/self/exe"); }

std::string stamp_of_input(const SweepPlan& plan, const std::string& input) {
  const InFolder folder(plan.folder);
  return describe_input(input, &stamp_of_file);
}

std::vector<std::string> name_runs(const SweepPlan& plan) {
  const std::string build = build_hash();
  const InFolder folder(plan.folder);
  std::map<std::string, std::string> inputs;
  std::vector<std::string> names;
  names.reserve(plan.runs.size());
  for (const PlannedRun& run : plan.runs) {
    std::string text = build;
    for (const std::string& argument : run.arguments) (text += argument) += '\0';
    for (const std::string& input : run.inputs) {
      const auto [entry, is_new] = inputs.try_emplace(input);
      if (is_new) entry->second = describe_input(input, &hash_of_file);
      (text += entry->second) += '\0';
    }
    names.push_back(hex_digest(text));
  }
  return names;
}

}  // namespace spillway
