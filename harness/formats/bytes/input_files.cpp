#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>
#include <span>

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <spillway/harness/formats/bytes/decoders.hpp>
#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWildcards = "*?[";

// Spark gives a column named _id folders of that name.
bool is_hidden(const std::string& name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos);
}

// What Spark and its like leave beside the parts.
bool is_job_marker(const std::string& name) {
  return name == "_SUCCESS" || name == "_temporary" || name == "_metadata" || name == "_common_metadata" ||
         name.starts_with("_committed_") || name.starts_with("_started_");
}

[[noreturn]] void refuse_folder(const fs::path& folder, std::error_code error) {
  refuse("cannot read the folder {}: {}; check its permissions",
         printable(folder.empty() ? "." : folder.string()), error.message());
}

// Of what a link names. Whatever hides a file must not pass for its absence.
fs::file_status status_of(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error && status.type() != fs::file_type::not_found) refuse_folder(path.parent_path(), error);
  return status;
}

std::vector<std::string> names_in_folder(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
       !error && entry != fs::directory_iterator(); entry.increment(error))
    names.push_back(entry->path().filename());
  if (error) refuse_folder(folder, error);
  // So that a folder is entered by its own name rather than by a link's.
  std::ranges::sort(names);
  std::ranges::stable_partition(
      names, [&](const std::string& name) { return !fs::is_symlink(folder / name, error); });
  return names;
}

struct Walk {
  std::vector<std::string> files;
  std::set<std::pair<fs::path, std::size_t>> entered;

  // Links may lead to a folder twice, or go round.
  bool enters(const fs::path& folder, std::size_t parts_left) {
    return entered.emplace(fs::canonical(folder.empty() ? "." : folder), parts_left).second;
  }
};

// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders.
void add_folder(const fs::path& folder, Walk& walk) {
  if (!walk.enters(folder, 0)) return;
  for (const std::string& name : names_in_folder(folder)) {
    if (name == "_delta_log")
      refuse(
          "{} is a Delta table, whose folder keeps deleted rows too; export it, or give a glob of the files "
          "to read",
          folder.string());
    if (is_hidden(name)) continue;
    fs::is_directory(status_of(folder / name)) ? add_folder(folder / name, walk)
                                               : walk.files.push_back(folder / name);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders.
void add_matches(const fs::path& place, std::span<const std::string> pattern, Walk& walk) {
  const fs::file_status status = status_of(place.empty() ? "." : place);
  if (!fs::is_directory(status)) {
    std::error_code absent;
    if (pattern.empty() && (fs::exists(status) || fs::is_symlink(place, absent))) walk.files.push_back(place);
    return;
  }
  if (pattern.empty() || (pattern.size() == 1 && pattern[0] == "**")) return add_folder(place, walk);
  const std::string& part = pattern[0];
  const bool is_any_depth = part == "**";
  if (is_any_depth && !walk.enters(place, pattern.size())) return;
  if (is_any_depth) add_matches(place, pattern.subspan(1), walk);
  // A folder may be named as it is, whatever its letters mean in a glob.
  if (!is_any_depth &&
      (part.find_first_of("*?[\\") == std::string::npos || fs::exists(status_of(place / part))))
    return add_matches(place / part, pattern.subspan(1), walk);
  for (const std::string& name : names_in_folder(place)) {
    if (is_any_depth) {
      if (!is_hidden(name)) add_matches(place / name, pattern, walk);
    } else if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) == 0 && !is_job_marker(name)) {
      add_matches(place / name, pattern.subspan(1), walk);
    }
  }
}

// Hive writes %3A for a colon, and a marker for a null.
std::string folder_text(std::string_view escaped) {
  std::string text;
  for (std::size_t at = 0; at < escaped.size() && escaped != "__HIVE_DEFAULT_PARTITION__"; ++at) {
    const std::string_view digits = escaped.substr(at + 1, 2);
    unsigned char byte = 0;
    const bool is_escape =
        escaped[at] == '%' &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.begin() + 2 && byte != 0;
    text += is_escape ? static_cast<char>(byte) : escaped[at];
    at += is_escape ? 2 : 0;
  }
  convert_stray_bytes(text);
  return text;
}

// The first `typed` bytes of the path are the operand's.
void add_folder_columns(std::string_view path, std::size_t typed, std::vector<FolderColumn>& columns) {
  for (std::size_t start = 0, end = 0; (end = path.find('/', start)) != std::string_view::npos;
       start = end + 1) {
    const std::string_view folder = path.substr(start, end - start);
    const std::size_t equals = folder.find('=');
    if (equals == 0 || equals == std::string_view::npos) continue;
    const std::string name = folder_text(folder.substr(0, equals));
    std::erase_if(columns, [&](const FolderColumn& outer) { return outer.name == name; });
    columns.push_back({name, folder_text(folder.substr(equals + 1)), end > typed});
  }
}

}  // namespace

std::string InputFile::name() const {
  return source_name(path) + (member.empty() ? "" : "/" + printable(member));
}

[[gnu::cold]] std::vector<std::string> expand_path(const std::string& operand) {
  Walk walk;
  std::vector<std::string>& files = walk.files;
  std::error_code absent;
  if (fs::is_directory(operand, absent)) {
    add_folder(operand, walk);
  } else if (fs::exists(operand, absent) || operand.find_first_of(kWildcards) == std::string::npos) {
    files.push_back(operand);
  } else {
    const fs::path whole = operand;
    std::vector<std::string> pattern;
    for (const fs::path& part : whole.relative_path()) {
      if (!part.empty() && (part != "**" || pattern.empty() || pattern.back() != "**"))
        pattern.push_back(part);
    }
    add_matches(whole.root_path(), pattern, walk);
  }
  if (files.empty()) refuse("{} names no files; check the path", operand);
  std::ranges::sort(files);
  files.erase(std::ranges::unique(files).begin(), files.end());
  return std::move(files);
}

[[gnu::cold]] std::vector<InputFile> list_inputs(const std::string& operand, const Context& context) {
  std::error_code absent;
  const std::size_t typed = fs::exists(operand, absent) ? operand.size() : operand.find_first_of(kWildcards);
  std::vector<InputFile> inputs;
  for (const std::string& path : expand_path(operand)) {
    InputFile file{path};
    add_folder_columns(path, typed, file.folders);
    std::vector<ZipMember> members;
    if (path != "-" && first_bytes(path).starts_with(kZipMagic)) members = list_zip(path, context);
    if (members.empty()) inputs.push_back(file);
    std::ranges::stable_sort(members, {}, &ZipMember::name);
    for (const auto& [name, offset] : members) {
      InputFile& input =
          inputs.emplace_back(InputFile{path, members.size() > 1 ? name : "", offset, file.folders});
      add_folder_columns(name, members.size() > 1 ? 0 : name.size(), input.folders);
    }
  }
  return inputs;
}

bool may_pause(const std::string& path) {
  struct stat status {};
  return (path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) == 0 &&
         !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

}  // namespace spillway
