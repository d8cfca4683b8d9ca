// From what the user names to the tables in it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/support/context.hpp>

namespace spillway {

// From a folder such as site=north/.
struct FolderColumn {
  std::string name;
  std::string value;
  bool is_below_operand = false;  // one that the user typed is a column only on request
};

// One table's place.
struct InputFile {
  std::string path;                              // "-" is standard input
  std::string member{};                          // of a zip archive with several
  std::optional<std::uint64_t> member_offset{};  // at or just before its header
  std::vector<FolderColumn> folders{};

  // For messages.
  [[nodiscard]] std::string name() const;
};

inline std::string source_name(const std::string& path) { return path == "-" ? "standard input" : path; }

// The files that an operand names, sorted: itself, all below a folder, or the matches of a glob. In a
// folder, names that start with a dot or an underscore are left out. Throws UserError if there are none, or
// if a folder cannot be read.
std::vector<std::string> expand_path(const std::string& operand);

// The same, with each file of a zip archive by itself.
std::vector<InputFile> list_inputs(const std::string& operand, const Context& context);

// False for a regular file, also as standard input: only other sources make their reader wait.
bool may_pause(const std::string& path);

}  // namespace spillway
