// The one place that states the version: CMake reads it from here.
#pragma once

#define SPILLWAY_VERSION_STRING "0.1.0"
