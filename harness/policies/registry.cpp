#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/policies/plugin_file.hpp>
#include <spillway/harness/policies/registry.hpp>
#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// A name must survive being typed as --policies a,b:name=value.
void require_typable(std::string_view name, const std::string& origin) {
  const auto is_plain = [](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-' || c == '_' ||
           c == '.';
  };
  if (name.empty() || !std::ranges::all_of(name, is_plain)) {
    refuse("{}: {} cannot name a policy or a parameter; use only letters, digits, '-', '_' and '.'", origin,
           in_quotes(name));
  }
}

}  // namespace

// The entries of one operator, whose names all differ.
template <class Entry>
class PolicyCatalogue {
 public:
  explicit PolicyCatalogue(std::span<const Entry> built_in) : entries_(built_in.begin(), built_in.end()) {
    for (const Entry& entry : built_in) reserve_name(entry.info.name);
  }

  void reserve_name(std::string_view name) { owners_.emplace(name, "a built-in policy"); }

  // Returns the names added.
  std::vector<std::string> add(const std::vector<Entry>& entries, const std::string& path) {
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const Entry& entry : entries) {
      const std::string origin = setting(entry.is_interpreted ? "policies" : "plugin") + " " + path;
      require_typable(entry.info.name, origin);
      for (const ParameterInfo& parameter : entry.info.parameters) require_typable(parameter.name, origin);
      const auto [owner, is_new] = owners_.emplace(entry.info.name, path);
      if (!is_new) {
        refuse("{}: the name {} is taken by {}; {}", origin, in_quotes(entry.info.name), owner->second,
               entry.is_interpreted ? "set another as its attribute 'name'"
                                    : "change kInfo.name, and give each plug-in once");
      }
      names.emplace_back(entry.info.name);
    }
    entries_.insert(entries_.end(), entries.begin(), entries.end());
    return names;
  }

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  std::map<std::string_view, std::string> owners_;
};

struct PolicyRegistry::Contents {
  std::vector<std::shared_ptr<void>> handles;
  std::vector<PluginRecord> plugins;
  std::vector<PluginHooks> hooks;
  PolicyCatalogue<JoinPolicyEntry> join_policies{spillway::join_policies()};
  PolicyCatalogue<SamplerEntry> samplers{spillway::samplers()};
};

PolicyRegistry::PolicyRegistry(std::span<const std::string> plugin_paths)
    : PolicyRegistry(plugin_paths, {}) {}

PolicyRegistry::PolicyRegistry(std::span<const std::string> plugin_paths, std::vector<LoadedPlugin> own) {
  for (const std::string& path : plugin_paths) own.push_back(load_plugin(path));
  if (own.empty()) return;
  auto contents = std::make_shared<Contents>();
  contents->join_policies.reserve_name(exact_join().info.name);
  for (LoadedPlugin& plugin : own) {
    const std::string& path = plugin.record.path;
    plugin.record.join_policies = contents->join_policies.add(plugin.contents.join_policies, path);
    plugin.record.samplers = contents->samplers.add(plugin.contents.samplers, path);
    contents->hooks.insert(contents->hooks.end(), plugin.contents.hooks.begin(), plugin.contents.hooks.end());
    contents->handles.push_back(std::move(plugin.handle));
    contents->plugins.push_back(std::move(plugin.record));
  }
  contents_ = std::move(contents);
}

std::span<const JoinPolicyEntry> PolicyRegistry::join_policies() const {
  return contents_ ? contents_->join_policies.entries() : spillway::join_policies();
}

std::span<const SamplerEntry> PolicyRegistry::samplers() const {
  return contents_ ? contents_->samplers.entries() : spillway::samplers();
}

bool PolicyRegistry::is_interpreted(std::string_view label) const {
  const auto is_it = [name = label.substr(0, label.find(':'))](const auto& entry) {
    return entry.is_interpreted && entry.info.name == name;
  };
  return std::ranges::any_of(join_policies(), is_it) || std::ranges::any_of(samplers(), is_it);
}

std::vector<PluginRecord> PolicyRegistry::plugins() const {
  return contents_ ? contents_->plugins : std::vector<PluginRecord>{};
}

std::span<const PluginHooks> PolicyRegistry::hooks() const {
  return contents_ ? contents_->hooks : std::span<const PluginHooks>();
}

std::vector<std::string> hooks_in(const PluginHooks& own, HookState state) {
  std::vector<std::string> names;
  for (const Hook& hook : own.hooks) {
    if (hook.state == state) names.emplace_back(hook.name);
  }
  return names;
}

std::vector<std::string> explain_mistyped(const PluginHooks& own) {
  std::vector<std::string> warnings;
  for (const Hook& hook : own.hooks) {
    if (hook.state != HookState::Mistyped) continue;
    warnings.push_back(fmt::format("{} has a {}() that is never called; declare it public, as {}",
                                   in_quotes(own.policy), hook.name, hook.declaration));
  }
  return warnings;
}

void warn_of_mistyped_hooks(const PolicyRegistry& registry, Context& context) {
  for (const PluginRecord& plugin : registry.plugins()) {
    for (const std::string& warning : plugin.warnings) context.warn(warning);
  }
}

}  // namespace spillway
