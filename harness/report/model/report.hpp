#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include <spillway/harness/policies/registry.hpp>
#include <spillway/harness/support/context.hpp>

namespace spillway {

using Json = nlohmann::ordered_json;

// A command's result, ready to be written in any format.
struct Report {
  std::string text;             // a message, for people
  std::shared_ptr<Json> json;   // the command's own fields; a pointer keeps the heavy header out of here
  std::string csv_of = "runs";  // the array in `json` whose objects are the CSV's rows
};

// Raised only when a field goes or changes its meaning; new fields may come without it.
inline constexpr int kResultFormat = 1;

// How a result came to be.
struct Provenance {
  std::string command;
  std::vector<std::string> arguments;
  std::uint64_t seed = 1;
  std::vector<std::string> notes;
  std::vector<PluginRecord> plugins{};
};

std::string as_json(const Report& report, const Provenance& provenance);

// One row per object; nested fields are named outer_inner, and arrays are left out.
std::string as_csv(const Report& report);

// A result as `--format json` or a sweep wrote it.
struct ResultFile {
  std::string name;     // for messages
  std::string command;  // such as "compare join" or "sweep"
  // An object. Only `format` and `command` were checked: any other field may be absent or of any type.
  std::shared_ptr<Json> json;
};

// `path` is a file, which may be packed; "-" for standard input; or a sweep's folder. Throws UserError for
// what is no result, or one of a later format.
ResultFile read_result_file(const std::string& path, const Context& context);
// The same for its text.
ResultFile parse_result(const std::string& text, const std::string& name);

}  // namespace spillway
