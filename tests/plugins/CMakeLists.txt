# test_plugin(NAME SOURCE) builds NAME.so for the program's tests to load.
function(test_plugin name source)
  add_library(plugin_${name} MODULE ${source})
  set_target_properties(plugin_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  target_link_libraries(plugin_${name} PRIVATE spillway::spillway)
  target_compile_options(plugin_${name} PRIVATE -Og)
  spillway_warnings(plugin_${name})
  spillway_outline_checks(plugin_${name})
  add_dependencies(cli_tests plugin_${name})
endfunction()

foreach(name copies faulty flawed no_plugin other_layout other_version taken_name)
  test_plugin(${name} ${name}.cpp)
endforeach()
set(examples ${PROJECT_SOURCE_DIR}/docs/examples/plugins)
test_plugin(least_matched ${examples}/least_matched.cpp)
test_plugin(coin ${examples}/coin.cpp)
test_plugin(old_abi ${examples}/coin.cpp)
target_compile_definitions(plugin_old_abi PRIVATE _GLIBCXX_USE_CXX11_ABI=0)

# Not a plug-in: it is preloaded, to stop the program at a chosen write.
add_library(disk_faults MODULE disk_faults.cpp)
set_target_properties(disk_faults PROPERTIES PREFIX "")
target_compile_features(disk_faults PRIVATE cxx_std_20)
spillway_warnings(disk_faults)
add_dependencies(cli_tests disk_faults)

target_compile_definitions(cli_tests PRIVATE SPILLWAY_PLUGIN_DIR="${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(cli_tests PRIVATE SPILLWAY_COMPILE="${CMAKE_CXX_COMPILER} -isystem ${SPILLWAY_INCLUDE_DIR}")
