# Headers sit beside their sources, and links in the build tree let them be included as <spillway/core/...>.
set(SPILLWAY_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${SPILLWAY_INCLUDE_DIR}/spillway)
foreach(layer core baselines algorithms harness tests)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${layer} ${SPILLWAY_INCLUDE_DIR}/spillway/${layer} SYMBOLIC)
endforeach()
file(GLOB api_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/api ${PROJECT_SOURCE_DIR}/api/*.hpp)
foreach(header IN LISTS api_headers)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/api/${header} ${SPILLWAY_INCLUDE_DIR}/spillway/${header} SYMBOLIC)
endforeach()

function(spillway_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wnon-virtual-dtor
    -Woverloaded-virtual -Wimplicit-fallthrough $<$<BOOL:${SPILLWAY_WERROR}>:-Werror>
    # Fused multiply-adds would round differently from one CPU to the next.
    -ffp-contract=off)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 reports overlapping copies inside std::string that cannot happen.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

# spillway_library(NAME [PUBLIC libraries...] [PRIVATE libraries...]) builds this folder's sources.
function(spillway_library name)
  cmake_parse_arguments(PARSE_ARGV 1 links "" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC spillway::core ${links_PUBLIC} PRIVATE ${links_PRIVATE})
  spillway_warnings(${name})
endfunction()
