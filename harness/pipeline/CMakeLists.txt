spillway_library(spillway_pipeline
  PUBLIC spillway_support Boost::headers Threads::Threads
  PRIVATE PkgConfig::hwloc)
