# test_plugin(NAME SOURCE) builds NAME.so for the program's tests to load.
function(test_plugin name source)
  add_library(plugin_${name} MODULE ${source})
  set_target_properties(plugin_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  target_link_libraries(plugin_${name} PRIVATE spillway::spillway)
  target_compile_options(plugin_${name} PRIVATE -Og)
  spillway_warnings(plugin_${name})
  add_dependencies(cli_tests plugin_${name})
endfunction()

foreach(name copies faulty no_plugin other_layout other_version taken_name)
  test_plugin(${name} ${name}.cpp)
endforeach()
set(examples ${PROJECT_SOURCE_DIR}/docs/examples/plugins)
test_plugin(least_matched ${examples}/least_matched.cpp)
test_plugin(coin ${examples}/coin.cpp)
test_plugin(old_abi ${examples}/coin.cpp)
target_compile_definitions(plugin_old_abi PRIVATE _GLIBCXX_USE_CXX11_ABI=0)

set_property(SOURCE ../harness/cli/plugin_test.cpp TARGET_DIRECTORY cli_tests
  PROPERTY COMPILE_DEFINITIONS SPILLWAY_PLUGIN_DIR="${CMAKE_CURRENT_BINARY_DIR}")
