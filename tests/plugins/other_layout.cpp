// A plug-in of this version, whose headers lay out some type differently.
#include <cstdlib>

#include <spillway/plugin.hpp>

extern "C" const spillway::PluginAbi spillway_plugin_abi{SPILLWAY_VERSION_STRING, spillway::kStandardLibrary,
                                                         spillway::plugin_layout() + 1};
extern "C" void spillway_plugin_add() { std::abort(); }
