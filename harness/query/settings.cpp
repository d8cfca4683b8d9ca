#include <filesystem>

#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/query/settings.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

SettingGroup SettingGroup::with(const std::vector<Setting>& more) const {
  SettingGroup longer = *this;
  longer.settings.insert(longer.settings.end(), more.begin(), more.end());
  return longer;
}

std::vector<SettingGroup> operator+(std::vector<SettingGroup> groups, const SettingGroup& more) {
  groups.push_back(more);
  return groups;
}

void forbid(const Options& settings, std::initializer_list<std::string_view> names, std::string_view why) {
  for (const std::string_view name : names) {
    if (settings.has(name)) refuse("{} {}; leave it out", settings.label(name), why);
  }
}

std::optional<Duration> read_length(const Options& settings, std::string_view name) {
  if (!settings.has(name)) return std::nullopt;
  Duration length = parse_duration(settings.text(name), settings.label(name));
  if (length.billionths < 0) refuse("{} is negative; give a length from 0 up", length.origin);
  return length;
}

std::optional<Duration> read_period(const Options& settings, std::string_view name) {
  if (!settings.has(name)) return std::nullopt;
  Duration length = parse_duration(settings.text(name), settings.label(name));
  if (length.billionths <= 0) refuse("{} is not above zero; give a length such as 1h", length.origin);
  return length;
}

double read_share(const Options& settings, std::string_view name, std::string_view text) {
  const std::optional<double> value = parse_quantity(text);
  if (!value || *value < 0 || *value > 1)
    refuse("{}: {} is not a share from 0 to 100%; write it as 95% or 0.95", settings.label(name),
           in_quotes(text));
  return *value;
}

std::string read_output_path(const Request& request, std::string_view name) {
  std::string path = request.settings.text(name);
  if (path == "-") refuse("{} needs a file, since standard output is taken", request.settings.label(name));
  for (const std::string& operand : request.operands) {
    for (const std::string& input : path.empty() ? std::vector<std::string>{} : expand_path(operand)) {
      std::error_code absent;
      if (std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, path, absent)) {
        refuse("{} {} would overwrite an input; name another file", request.settings.label(name), path);
      }
    }
  }
  return path;
}

}  // namespace spillway
