// A plug-in of a version that shares only the first field of its stamp with this one.
#include <cstdlib>

extern "C" const char* const spillway_plugin_abi = "0.0.1";
extern "C" void spillway_plugin_add() { std::abort(); }
