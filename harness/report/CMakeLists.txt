spillway_library(spillway_report PUBLIC spillway_experiment nlohmann_json::nlohmann_json)

find_file(SPILLWAY_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js DOC "Chart.js 3.9, minified")
if(NOT SPILLWAY_CHART_JS)
  message(FATAL_ERROR "Chart.js 3.9 was not found. Install libjs-chart.js, or pass -DSPILLWAY_CHART_JS=chart.min.js")
endif()
file(GLOB page_sources CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page_template.cpp
  COMMAND ${CMAKE_COMMAND} -DCHART_JS=${SPILLWAY_CHART_JS} -DOUT=page_template.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
  DEPENDS ${page_sources} ${SPILLWAY_CHART_JS}
  VERBATIM)
target_sources(spillway_report PRIVATE page_template.cpp)
