spillway_library(spillway_policies PRIVATE spillway_support PkgConfig::libxxhash ${CMAKE_DL_LIBS})

# Flattening every policy's loop under the sanitizers takes minutes, and only speed needs it.
target_compile_definitions(spillway_policies PRIVATE $<$<CONFIG:Debug>:flatten=used>)
