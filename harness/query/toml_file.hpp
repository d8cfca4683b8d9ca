#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/options.hpp>

namespace spillway {

// A part of a TOML file, with its place there. Values are text, so that they are read as settings are.
struct TomlNode {
  enum class Kind : std::uint8_t { Value, List, Table };

  Kind kind = Kind::Value;
  std::string key{};
  std::string place{};  // the file and the line, for messages
  std::string text{};
  std::string spelling{};         // the same, but that a float keeps its zeros
  std::vector<TomlNode> items{};  // in the file's order

  [[nodiscard]] const TomlNode* find(std::string_view name) const;
  // The tables of [[name]].
  [[nodiscard]] std::vector<TomlNode> tables(std::string_view name) const;
  // Throws UserError, with its line and the nearest name, for a key that is not among these.
  void require_keys(const std::vector<std::string>& known) const;
  // Its values and lists of values. Each item of a list counts as a setting given once more.
  [[nodiscard]] Options options() const;
};

// Throws UserError for a file that is not TOML, or whose `format` is above the newest known.
TomlNode read_toml(const std::string& path, std::uint64_t newest_format, const Context& context);

}  // namespace spillway
