#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

enum class HookState : std::uint8_t;
struct JoinPolicyEntry;
struct LoadedPlugin;
struct PluginHooks;
class Context;
struct SamplerEntry;

// What a result says of a plug-in.
struct PluginRecord {
  std::string path;  // as typed
  std::string hash;  // XXH3-128 of the file, in hexadecimal; empty if there is no file
  std::vector<std::string> join_policies{};
  std::vector<std::string> samplers{};
  std::vector<std::string> warnings{};  // on its mistyped hooks
};

// The policies that a command can run: the built-in ones, and then those of its plug-ins. Copies share the
// entries, which last as long as any copy does.
class PolicyRegistry {
 public:
  // The built-in ones alone.
  PolicyRegistry() = default;
  // Throws UserError for a file that is no plug-in for this program, or a name that is unfit or taken.
  explicit PolicyRegistry(std::span<const std::string> plugin_paths);
  // With those that the caller has made too.
  PolicyRegistry(std::span<const std::string> plugin_paths, std::vector<LoadedPlugin> own);

  [[nodiscard]] std::span<const JoinPolicyEntry> join_policies() const;
  [[nodiscard]] std::span<const SamplerEntry> samplers() const;
  [[nodiscard]] std::vector<PluginRecord> plugins() const;
  [[nodiscard]] std::span<const PluginHooks> hooks() const;
  // Of a policy or a sampler, with any parameters.
  [[nodiscard]] bool is_interpreted(std::string_view label) const;

 private:
  struct Contents;
  std::shared_ptr<const Contents> contents_;  // null without plug-ins
};

std::vector<std::string> hooks_in(const PluginHooks& own, HookState state);
// Says of each that it is never called, and how to declare it.
std::vector<std::string> explain_mistyped(const PluginHooks& own);
void warn_of_mistyped_hooks(const PolicyRegistry& registry, Context& context);

}  // namespace spillway
