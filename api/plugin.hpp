// All that a plug-in needs. docs/plugins.md walks through one.
#pragma once

#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/plugin_interface.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/version.hpp>

// Names a plug-in's join policies and samplers. Write it once, outside any namespace.
#define SPILLWAY_PLUGIN(...)                                                                             \
  extern "C" [[gnu::visibility("default")]] const ::spillway::PluginAbi spillway_plugin_abi{             \
      SPILLWAY_VERSION_STRING, ::spillway::kStandardLibrary, ::spillway::plugin_layout()};               \
  extern "C" [[gnu::visibility("default")]] void spillway_plugin_add(::spillway::PluginContents& into) { \
    SPILLWAY_WARN_OF_MISTYPED_HOOKS(__VA_ARGS__)                                                         \
    ::spillway::add_to_plugin<__VA_ARGS__>(into);                                                        \
  }
