add_library(spillway_api INTERFACE)
add_library(spillway::spillway ALIAS spillway_api)
target_link_libraries(spillway_api INTERFACE spillway::core)
