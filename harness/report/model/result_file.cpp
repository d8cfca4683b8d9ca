#include <filesystem>
#include <vector>

#include <nlohmann/json.hpp>

#include <spillway/harness/formats/bytes/byte_source.hpp>
#include <spillway/harness/report/model/report.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

std::string advice() { return message("give what a command wrote with `format` json, or a sweep's folder"); }

std::string file_of(const std::string& path) {
  std::error_code absent;
  if (path == "-" || !std::filesystem::is_directory(path, absent)) return path;
  const std::filesystem::path inside = std::filesystem::path(path) / "result.json";
  if (!std::filesystem::exists(inside, absent))
    refuse("{}: this folder has no result.json; {}", path, advice());
  return inside.string();
}

std::string read_object_text(const TextSource& source) {
  std::string text;
  std::vector<char> buffer(std::size_t{1} << 16);
  std::size_t start = std::string::npos;
  while (const std::size_t size = source.bytes->read(buffer)) {
    text.append(buffer.data(), size);
    if (start == std::string::npos) start = text.find_first_not_of(" \t\r\n", text.size() - size);
    // A trace given by mistake may be huge, so it is refused before it is all read.
    if (start != std::string::npos && text[start] != '{')
      refuse("{}: not a result, since it does not begin as a JSON object; {}", source.name, advice());
  }
  if (start == std::string::npos)
    refuse("{}: empty, so the command that wrote it may have failed; {}", source.name, advice());
  return text;
}

// Copying, comparing and writing JSON all recurse, so depth must be bounded before a document is built.
void require_shallow(std::string_view text, const std::string& name) {
  constexpr int kDeepest = 64;
  std::int64_t depth = 0;
  std::size_t line = 1;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n') ++line;
    if (c == '"') in_string = !in_string;
    if (in_string) {
      if (c == '\\') ++at;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > kDeepest) {
      refuse("{}:{}: nested more than {} deep, which no result is; {}", name, line, kDeepest, advice());
    }
  }
}

Json parse(const std::string& text, const std::string& name) {
  require_shallow(text, name);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    std::string_view why = error.what();
    why.remove_prefix(why.find(' ') + 1);            // the library's code for the error
    why = why.substr(0, why.find("; last read: "));  // which can be the whole file
    constexpr std::size_t kLongest = 200;
    refuse("{}: not valid JSON ({}); {}", name, why.substr(0, kLongest), advice());
  }
}

}  // namespace

ResultFile read_result_file(const std::string& path, const Context& context) {
  const TextSource source = open_text({file_of(path)}, "", context);
  return parse_result(read_object_text(source), source.name);
}

ResultFile parse_result(const std::string& text, const std::string& name) {
  auto json = std::make_shared<Json>(parse(text, name));
  const auto format = json->find("format");
  if (format == json->end() || !format->is_number() || format->get<double>() < 1)
    refuse("{}: not a Spillway result, since it has no \"format\" number; {}", name, advice());
  if (format->get<double>() > kResultFormat) {
    refuse("{}: its format is {}, and this version reads up to {}; use a newer spillway", name,
           format->dump(), kResultFormat);
  }
  const auto command = json->find("command");
  if (command == json->end() || !command->is_string())
    refuse("{}: not a Spillway result, since it names no \"command\"; {}", name, advice());
  return {name, command->get<std::string>(), json};
}

}  // namespace spillway
