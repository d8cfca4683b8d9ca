#include <algorithm>

#include <fmt/core.h>

#include <spillway/harness/support/message.hpp>

namespace spillway {
namespace {

// It encloses a setting's name. As a control character, it is escaped wherever users' text is quoted.
constexpr char kSettingMark = '\x1f';

}  // namespace

std::string format_message(fmt::string_view format, fmt::format_args arguments) {
  std::string marked(format.data(), format.size());
  std::ranges::replace(marked, '`', kSettingMark);
  return fmt::vformat(marked, arguments);
}

std::string setting(std::string_view name) { return fmt::format("{0}{1}{0}", kSettingMark, name); }
bool starts_with_setting(std::string_view text) { return text.starts_with(kSettingMark); }
std::string in_backticks(std::string_view name) { return fmt::format("`{}`", name); }

std::string format_settings(std::string_view text, SettingStyle style) {
  std::string shown;
  for (std::size_t mark = 0; (mark = text.find(kSettingMark)) != std::string_view::npos;) {
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", mark + 1);
    const bool is_setting = end < text.size() && text[end] == kSettingMark;
    shown += text.substr(0, is_setting ? mark : mark + 1);
    if (is_setting) shown += style(text.substr(mark + 1, end - mark - 1));
    text.remove_prefix((is_setting ? end : mark) + 1);
  }
  return shown += text;
}

}  // namespace spillway
