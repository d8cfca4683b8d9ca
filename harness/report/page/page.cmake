# Gives spillway_front the page's template, with Chart.js inside.
find_file(SPILLWAY_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js DOC "Chart.js 3.9, minified")
set(banner "")
if(SPILLWAY_CHART_JS)
  file(READ ${SPILLWAY_CHART_JS} banner LIMIT 200)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${SPILLWAY_CHART_JS})
endif()
# Its options change from one major version to the next, and the page would then be blank.
if(NOT banner MATCHES "Chart\\.js v3\\.9\\.")
  string(REGEX MATCH "Chart\\.js v[0-9.]+" found "${banner}")
  message(FATAL_ERROR "The report page needs Chart.js 3.9, but found '${found}' in ${SPILLWAY_CHART_JS}. Install "
    "Debian 12's libjs-chart.js, or pass -DSPILLWAY_CHART_JS=FILE with the dist/chart.min.js of version 3.9.")
endif()

file(GLOB page_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.js ${CMAKE_CURRENT_LIST_DIR}/*.css
  ${CMAKE_CURRENT_LIST_DIR}/../plot/*.js ${CMAKE_CURRENT_LIST_DIR}/*.html ${CMAKE_CURRENT_LIST_DIR}/embed.cmake)
add_custom_command(OUTPUT page_template.cpp
  COMMAND ${CMAKE_COMMAND} -DCHART_JS=${SPILLWAY_CHART_JS} -DOUT=page_template.cpp
          -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${page_sources} ${SPILLWAY_CHART_JS}
  VERBATIM)
target_sources(spillway_front PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
spillway_compile_apart(${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
