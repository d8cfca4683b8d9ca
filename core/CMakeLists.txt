add_library(spillway_core INTERFACE)
add_library(spillway::core ALIAS spillway_core)
target_include_directories(spillway_core INTERFACE $<BUILD_INTERFACE:${SPILLWAY_INCLUDE_DIR}>)
target_compile_features(spillway_core INTERFACE cxx_std_20)
