find_package(Boost REQUIRED)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# spillway_tests(NAME FOLDER libraries...) makes one test program of a folder's sources, labelled NAME.
function(spillway_tests name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE spillway::core GTest::gmock_main rapidcheck ${ARGN})
  target_compile_definitions(${name}_tests PRIVATE SPILLWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising test bodies takes longer than it saves.
  target_compile_options(${name}_tests PRIVATE -Og)
  spillway_warnings(${name}_tests)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST
    PROPERTIES LABELS ${name} TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

spillway_tests(core core Boost::headers)
spillway_tests(algorithms algorithms spillway_policies)
spillway_tests(baselines baselines spillway_offline spillway_policies spillway_workloads nlohmann_json::nlohmann_json TBB::tbb)
spillway_tests(input harness/input spillway_input PkgConfig::libzstd TBB::tbb ZLIB::ZLIB)
spillway_tests(workloads harness/workloads spillway_workloads)
spillway_tests(pipeline harness/pipeline spillway_pipeline)
spillway_tests(experiment harness/experiment spillway_experiment)
spillway_tests(cli harness/cli spillway_support nlohmann_json::nlohmann_json)
add_dependencies(cli_tests spillway)
target_compile_definitions(cli_tests PRIVATE SPILLWAY_PROGRAM="$<TARGET_FILE:spillway>")

# The fuzz target is always compiled, so that it cannot rot.
add_library(fuzz_target OBJECT fuzz/fuzz_reader.cpp)
target_link_libraries(fuzz_target PUBLIC spillway_input TBB::tbb)
spillway_warnings(fuzz_target)
if(SPILLWAY_FUZZ)
  add_executable(fuzz_reader)
  target_link_libraries(fuzz_reader PRIVATE fuzz_target -fsanitize=fuzzer)
endif()
