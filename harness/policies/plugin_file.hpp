#pragma once

#include <memory>
#include <string>

#include <spillway/core/plugin_interface.hpp>
#include <spillway/harness/policies/registry.hpp>

namespace spillway {

struct LoadedPlugin {
  PluginRecord record;
  std::shared_ptr<void> handle;
  PluginContents contents;
};

// Throws UserError unless the file is a plug-in that was built for this very program.
LoadedPlugin load_plugin(const std::string& path);

}  // namespace spillway
