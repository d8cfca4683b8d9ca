find_package(PkgConfig REQUIRED)
foreach(package absl Boost CLI11 FastFloat fmt hwy nlohmann_json simdjson TBB Threads tomlplusplus ZLIB)
  find_package(${package} REQUIRED GLOBAL)
endforeach()
foreach(package hwloc libarchive libutf8proc libxxhash libzstd)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET GLOBAL ${package})
endforeach()

spillway_library(spillway_support support
  PUBLIC fmt::fmt PRIVATE absl::strings PkgConfig::libutf8proc PkgConfig::libxxhash TBB::tbb)
spillway_library(spillway_input table formats trace workloads
  PUBLIC spillway_support absl::time
  PRIVATE absl::strings FastFloat::fast_float hwy::hwy PkgConfig::libarchive PkgConfig::libxxhash PkgConfig::libzstd
          PkgConfig::libutf8proc simdjson::simdjson TBB::tbb ZLIB::ZLIB ${CMAKE_DL_LIBS})
spillway_library(spillway_policies policies PRIVATE spillway_support ${CMAKE_DL_LIBS})
spillway_library(spillway_pipeline pipeline
  PUBLIC spillway_support Boost::headers Threads::Threads PRIVATE PkgConfig::hwloc WITH spillway_support)
spillway_library(spillway_experiment experiment PUBLIC spillway_query spillway_offline spillway_pipeline)
spillway_library(spillway_front report check sweep cli
  PUBLIC spillway_experiment nlohmann_json::nlohmann_json PRIVATE absl::strings CLI11::CLI11 spillway_live TBB::tbb)
spillway_library(spillway_query query
  PUBLIC spillway_input spillway_policies PRIVATE tomlplusplus::tomlplusplus WITH spillway_front)
spillway_library(spillway_live live PUBLIC spillway_query PRIVATE absl::flat_hash_map WITH spillway_experiment)
if(SPILLWAY_PYTHON)
  spillway_library(spillway_push push PUBLIC spillway_live absl::flat_hash_map)
  spillway_optimise_at(-O2 spillway_push)
endif()

# spillway_program(NAME SOURCES libraries...)
function(spillway_program name pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  # The linker keeps the first copy of an inline function that it meets, so the best optimised come first.
  add_executable(${name} $<TARGET_OBJECTS:spillway_policies> $<TARGET_OBJECTS:spillway_input>
    $<TARGET_OBJECTS:spillway_offline> $<TARGET_OBJECTS:spillway_experiment> ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    BUILD_RPATH $ORIGIN/parquet INSTALL_RPATH $ORIGIN/../lib/spillway)
  target_link_libraries(${name} PRIVATE ${ARGN} TBB::tbb)
  spillway_target(${name})
endfunction()

spillway_program(spillway cli/main.cpp spillway_front)
if(SPILLWAY_MICRO)
  find_package(benchmark REQUIRED)
  spillway_program(spillway_micro micro/*.cpp spillway_experiment benchmark::benchmark_main)
  target_compile_definitions(spillway_micro PRIVATE SPILLWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_library(slowed_prob MODULE EXCLUDE_FROM_ALL micro/tools/slowed_prob.cpp)
  target_link_libraries(slowed_prob PRIVATE spillway::spillway)
  spillway_warnings(slowed_prob)
endif()

# The policies run no faster at -O3, which takes a third longer to compile.
# The code at -Og runs once for each call or result.
spillway_optimise_at(-O2 spillway_policies spillway_experiment spillway_input spillway_live)
# At that level GCC would otherwise vectorise only loops of a known length.
set_property(TARGET spillway_input spillway_policies APPEND PROPERTY COMPILE_OPTIONS -ftree-vectorize)
spillway_optimise_at(-O1 spillway_support spillway_pipeline)
spillway_optimise_at(-Og spillway_query spillway_front spillway)
spillway_outline_checks(spillway_experiment spillway_front spillway_live spillway_query)

# Highway includes its source once for each instruction set. A policy's change should not rebuild the others.
spillway_compile_apart(formats/csv/scanner.cpp cli/command_line.cpp
  policies/frequency_policies.cpp policies/later_policies.cpp policies/plain_policies.cpp)
set_property(SOURCE cli/command_line.cpp PROPERTY COMPILE_OPTIONS -O0)
# Flattening every policy's loop under the sanitizers takes minutes, and only speed needs it.
target_compile_definitions(spillway_policies PRIVATE $<$<CONFIG:Debug>:flatten=unused>)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
target_compile_definitions(spillway_support PRIVATE
  SPILLWAY_VERSION="${PROJECT_VERSION}"
  SPILLWAY_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  SPILLWAY_FLAGS="${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}$<$<NOT:$<CONFIG:Debug>>: -O2>")

if(SPILLWAY_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX GLOBAL)
endif()
if(SPILLWAY_MPI AND MPI_CXX_FOUND)
  target_link_libraries(spillway_front PRIVATE MPI::MPI_CXX)
  target_compile_definitions(spillway_front PRIVATE SPILLWAY_HAS_MPI)
  set_property(GLOBAL PROPERTY SPILLWAY_MPIEXEC ${MPIEXEC_EXECUTABLE})
endif()

include(report/page/page.cmake)
if(SPILLWAY_ARROW)
  include(formats/parquet/parquet.cmake)
endif()
