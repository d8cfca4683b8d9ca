find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(spillway_micro ${sources})
set_target_properties(spillway_micro PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(spillway_micro PRIVATE
  spillway_experiment
  benchmark::benchmark_main TBB::tbb)
target_compile_definitions(spillway_micro PRIVATE SPILLWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
spillway_warnings(spillway_micro)
