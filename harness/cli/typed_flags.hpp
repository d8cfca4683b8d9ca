#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

// Those of the settings that the groups have, as they are typed, each with a space before it. What says how
// the rows are read comes first.
inline std::string typed_flags(const Options& settings, const std::vector<SettingGroup>& groups) {
  std::vector<const Setting*> flags;
  for (const SettingGroup& group : groups) {
    for (const Setting& flag : group.settings) flags.push_back(&flag);
  }
  for (const char* name : {"right-key", "key", "right-time", "time", "sides", "side"}) {
    const auto found = std::ranges::find(flags, name, &Setting::name);
    if (found != flags.end()) std::rotate(flags.begin(), found, found + 1);
  }
  std::string text;
  for (const Setting* flag : flags) {
    for (const std::string& value : settings.all(flag->name))
      text += " " + as_flag(flag->name) + (flag->value.empty() ? "" : " " + shell_word(value));
  }
  return text;
}

}  // namespace spillway
