# Builds the Parquet reader against the Arrow under SPILLWAY_ARROW, in the folder that the program looks in.
# Arrow's own CMake package would bring that prefix's other libraries into the rest of the build.
set(module_folder ${PROJECT_BINARY_DIR}/parquet)
function(spillway_use_arrow target)
  target_include_directories(${target} SYSTEM PRIVATE ${SPILLWAY_ARROW}/include)
  target_link_libraries(${target} PRIVATE
    spillway::core ${SPILLWAY_ARROW}/lib/libparquet.so ${SPILLWAY_ARROW}/lib/libarrow.so)
  spillway_warnings(${target})
  spillway_optimise_at(-Og ${target})
endfunction()

add_library(spillway_parquet MODULE ${CMAKE_CURRENT_LIST_DIR}/module.cpp)
set_target_properties(spillway_parquet PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${module_folder})
spillway_use_arrow(spillway_parquet)
add_dependencies(spillway spillway_parquet)

# A process has one C++ runtime, and conda-forge's Arrow needs a newer one than Debian's.
file(MAKE_DIRECTORY ${module_folder})
file(GLOB runtime ${SPILLWAY_ARROW}/lib/libstdc++.so.6 ${SPILLWAY_ARROW}/lib/libgcc_s.so.1)
foreach(library IN LISTS runtime)
  cmake_path(GET library FILENAME name)
  file(CREATE_LINK ${library} ${module_folder}/${name} SYMBOLIC)
endforeach()
# It is no part of the package: `cmake --install BUILD --component parquet` adds it.
if(SPILLWAY_INSTALL)
  install(DIRECTORY ${module_folder}/ DESTINATION lib/spillway COMPONENT parquet EXCLUDE_FROM_ALL)
endif()

if(SPILLWAY_MICRO)
  add_executable(csv_to_parquet micro/tools/csv_to_parquet.cpp)
  spillway_use_arrow(csv_to_parquet)
  target_link_options(csv_to_parquet PRIVATE LINKER:--allow-shlib-undefined)
  target_compile_definitions(spillway_micro PRIVATE SPILLWAY_CSV_TO_PARQUET="$<TARGET_FILE:csv_to_parquet>")
  add_dependencies(spillway_micro csv_to_parquet spillway_parquet)
endif()
