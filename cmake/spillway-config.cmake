# The library is headers alone, so there are no dependencies to find.
include(${CMAKE_CURRENT_LIST_DIR}/spillway-targets.cmake)
