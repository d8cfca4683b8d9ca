spillway_library(spillway_policies PRIVATE spillway_support PkgConfig::libxxhash ${CMAKE_DL_LIBS})
