#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace spillway {

struct JoinPolicyEntry;
struct SamplerEntry;

// What a result says of a plug-in.
struct PluginRecord {
  std::string path;  // as typed
  std::string hash;  // XXH3-128 of the file, in hexadecimal
  std::vector<std::string> join_policies{};
  std::vector<std::string> samplers{};
};

// The policies that a command can run: the built-in ones, and then those of its plug-ins. Copies share the
// entries, which last as long as any copy does.
class PolicyRegistry {
 public:
  // The built-in ones alone.
  PolicyRegistry() = default;
  // Throws UserError for a file that is no plug-in for this program, or a name that is unfit or taken.
  explicit PolicyRegistry(std::span<const std::string> plugin_paths);

  [[nodiscard]] std::span<const JoinPolicyEntry> join_policies() const;
  [[nodiscard]] std::span<const SamplerEntry> samplers() const;
  [[nodiscard]] std::vector<PluginRecord> plugins() const;

 private:
  struct Contents;
  std::shared_ptr<const Contents> contents_;  // null without plug-ins
};

}  // namespace spillway
