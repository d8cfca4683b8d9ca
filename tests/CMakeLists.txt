find_package(Boost REQUIRED)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# spillway_tests(NAME FOLDERS libraries...) makes one test program of some folders' sources, labelled NAME.
function(spillway_tests name folders)
  list(TRANSFORM folders APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${folders})
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE spillway::core GTest::gmock_main rapidcheck ${ARGN})
  target_compile_definitions(${name}_tests PRIVATE SPILLWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising test bodies takes longer than it saves.
  target_compile_options(${name}_tests PRIVATE -Og)
  spillway_target(${name}_tests)
  spillway_outline_checks(${name}_tests)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST
    PROPERTIES LABELS ${name} TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

spillway_tests(core core Boost::headers)
spillway_tests(algorithms algorithms spillway_policies spillway_query)
spillway_tests(baselines baselines spillway_offline spillway_policies spillway_input nlohmann_json::nlohmann_json TBB::tbb)
spillway_tests(api api spillway::spillway)
spillway_tests(input "harness;harness/support;harness/table;harness/formats;harness/trace;harness/workloads;harness/query"
  spillway_query PkgConfig::libarchive PkgConfig::libzstd TBB::tbb ZLIB::ZLIB)
spillway_tests(pipeline harness/pipeline spillway_pipeline)
spillway_tests(live harness/live spillway_live)
spillway_tests(experiment "harness/experiment;harness/report" spillway_front)
spillway_tests(cli harness/cli spillway_support nlohmann_json::nlohmann_json)
add_dependencies(cli_tests spillway)
# These only start the program and wait.
target_compile_options(cli_tests PRIVATE -O0)
get_property(mpiexec GLOBAL PROPERTY SPILLWAY_MPIEXEC)
if(mpiexec)
  target_compile_definitions(cli_tests PRIVATE SPILLWAY_MPIEXEC="${mpiexec}")
endif()
target_compile_definitions(cli_tests PRIVATE SPILLWAY_PROGRAM="$<TARGET_FILE:spillway>")
add_subdirectory(plugins)
add_subdirectory(package)
# The released answers are the same in any build, and the program's tests cover its memory.
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  add_subdirectory(release)
endif()

# The fuzz target is always compiled, so that it cannot rot.
add_library(fuzz_target OBJECT fuzz/fuzz_reader.cpp)
target_link_libraries(fuzz_target PUBLIC spillway_input TBB::tbb)
spillway_warnings(fuzz_target)
if(SPILLWAY_FUZZ)
  add_executable(fuzz_reader)
  target_link_libraries(fuzz_reader PRIVATE fuzz_target -fsanitize=fuzzer)
endif()
