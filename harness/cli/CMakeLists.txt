file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(spillway ${sources})
set_target_properties(spillway PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(spillway PRIVATE spillway_report spillway_shed spillway_sweep CLI11::CLI11 TBB::tbb)
spillway_warnings(spillway)
# Flags are parsed once, and optimising CLI11 would take longer than the rest of the build.
set_property(SOURCE command_line.cpp PROPERTY COMPILE_OPTIONS -O0)
