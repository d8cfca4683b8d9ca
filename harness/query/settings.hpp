// Settings by name, as the command line, experiment files and any other front end share them.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/harness/policies/registry.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/options.hpp>
#include <spillway/harness/trace/duration.hpp>

namespace spillway {

struct GivenTables;

struct Setting {
  std::string name;
  std::string value;  // how the help calls its value; empty for a switch
  std::string help;   // a message
};

struct SettingGroup {
  std::string title;
  std::vector<Setting> settings;

  [[nodiscard]] SettingGroup with(const std::vector<Setting>& more) const;
};

// Some groups, and then some more.
std::vector<SettingGroup> operator+(std::vector<SettingGroup> groups, const SettingGroup& more);

// One call as any front end gives it, before it is read into a specification.
struct Request {
  std::string command{};
  std::vector<std::string> operands{};
  Options settings{};
  PolicyRegistry registry{};                    // with the plug-ins of plugin_setting()
  std::shared_ptr<const GivenTables> tables{};  // which some of the operands name
};

inline Setting plugin_setting() {
  return {"plugin", "FILE.so", "add the join policies or samplers of a plug-in; may be repeated"};
}

// Throws UserError if any of these settings is given. `why` follows its name.
void forbid(const Options& settings, std::initializer_list<std::string_view> names, std::string_view why);

// A length of time from zero up, or above zero.
std::optional<Duration> read_length(const Options& settings, std::string_view name);
std::optional<Duration> read_period(const Options& settings, std::string_view name);

// 95% or 0.95
double read_share(const Options& settings, std::string_view name, std::string_view text);

// The further file that a setting names to be written, or "". It may be neither an input nor standard output.
std::string read_output_path(const Request& request, std::string_view name);

}  // namespace spillway
