# The extension of the Python package and, under scikit-build-core, what its wheel holds.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.4 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
# As in the program, the best optimised copy of an inline function comes first.
nanobind_add_module(_core STABLE_ABI NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS $<TARGET_OBJECTS:spillway_policies>
  $<TARGET_OBJECTS:spillway_input> $<TARGET_OBJECTS:spillway_offline> $<TARGET_OBJECTS:spillway_experiment>
  $<TARGET_OBJECTS:spillway_push> ${sources})
target_link_libraries(_core PRIVATE spillway_push spillway_front TBB::tbb)
# Other extensions bring their own Abseil and {fmt}.
target_link_options(_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/bindings/exports.map)
spillway_target(_core)
spillway_optimise_at(-O1 _core)

if(NOT SKBUILD)
  return()
endif()
set(stub ${CMAKE_CURRENT_BINARY_DIR}/stubs)
add_custom_command(TARGET _core POST_BUILD
  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/tools/write_stubs.py $<TARGET_FILE_DIR:_core> ${stub})
install(TARGETS _core LIBRARY DESTINATION spillway)
install(DIRECTORY ${stub}/ DESTINATION spillway)
install(TARGETS spillway RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
spillway_install_headers(${SKBUILD_DATA_DIR}/include)
set(CMAKE_INSTALL_DOCDIR ${SKBUILD_METADATA_DIR}/licenses)
include(${PROJECT_SOURCE_DIR}/cmake/notices.cmake)
