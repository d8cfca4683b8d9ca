# Headers sit beside their sources, and links in the build tree let them be included as <spillway/core/...>.
set(SPILLWAY_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${SPILLWAY_INCLUDE_DIR}/spillway)
foreach(layer core baselines algorithms harness python tests)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${layer} ${SPILLWAY_INCLUDE_DIR}/spillway/${layer} SYMBOLIC)
endforeach()
file(GLOB api_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/api ${PROJECT_SOURCE_DIR}/api/*.hpp)
foreach(header IN LISTS api_headers)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/api/${header} ${SPILLWAY_INCLUDE_DIR}/spillway/${header} SYMBOLIC)
endforeach()

function(spillway_warnings target)
  # Fused multiply-adds would round differently from one CPU to the next.
  target_compile_options(${target} PRIVATE -ffp-contract=off)
  if(NOT SPILLWAY_WERROR)
    # Checking {fmt}'s formats takes a tenth of the compile time, so it goes with the warnings.
    target_compile_definitions(${target} PRIVATE FMT_CONSTEVAL=)
    return()
  endif()
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wnon-virtual-dtor
    -Woverloaded-virtual -Wimplicit-fallthrough -Werror)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 reports overlapping copies inside std::string that cannot happen.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

# spillway_library(NAME FOLDERS... [PUBLIC libraries...] [PRIVATE libraries...] [WITH host]) builds the sources
# below them. An optimised unity build compiles them as part of the host, since the two share most of their headers.
# The other builds keep them apart, and so show that each links without the layers above it.
function(spillway_library name)
  cmake_parse_arguments(PARSE_ARGV 1 links "" WITH "PUBLIC;PRIVATE")
  list(TRANSFORM links_UNPARSED_ARGUMENTS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/(main|module)\\.cpp$")
  if(links_WITH AND SPILLWAY_UNITY AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    target_sources(${links_WITH} PRIVATE ${sources})
    list(REMOVE_ITEM links_PUBLIC ${links_WITH})
    target_link_libraries(${links_WITH} PUBLIC ${links_PUBLIC} PRIVATE ${links_PRIVATE})
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${links_WITH})
    return()
  endif()
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC spillway::core ${links_PUBLIC} PRIVATE ${links_PRIVATE})
  spillway_target(${name})
endfunction()

# Most of a source's time goes on its headers, so a target is compiled as one source, but for those set apart.
function(spillway_target target)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${SPILLWAY_UNITY} UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  # So that position-independent code may still inline the project's own functions.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC then collects its garbage only past 1 GB, which saves a tenth of its time.
    target_compile_options(${target} PRIVATE --param=ggc-min-heapsize=1000000)
  endif()
  spillway_warnings(${target})
endfunction()

# ASan's checks compile a quarter faster as calls, and run slower, so this is for code that is not hot.
function(spillway_outline_checks)
  set_property(TARGET ${ARGN} APPEND PROPERTY COMPILE_OPTIONS
    $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
endfunction()

function(spillway_compile_apart)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# spillway_optimise_at(LEVEL targets...), where a higher one takes longer than it would ever save.
function(spillway_optimise_at level)
  set_property(TARGET ${ARGN} APPEND PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:${level}>)
endfunction()

function(spillway_install_headers folder)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/api/ DESTINATION ${folder}/spillway FILES_MATCHING PATTERN *.hpp)
  # The solvers and the load controllers serve only the program.
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR}/baselines ${PROJECT_SOURCE_DIR}/algorithms
    DESTINATION ${folder}/spillway FILES_MATCHING PATTERN *.hpp PATTERN offline EXCLUDE PATTERN control EXCLUDE)
endfunction()

if(PROJECT_IS_TOP_LEVEL)
  find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER "")
  endif()
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=mold SPILLWAY_HAS_MOLD)
  add_link_options($<$<BOOL:${SPILLWAY_HAS_MOLD}>:-fuse-ld=mold>)
endif()
