# The online policies are headers only.
if(SPILLWAY_OFFLINE)
  add_subdirectory(offline)
endif()
