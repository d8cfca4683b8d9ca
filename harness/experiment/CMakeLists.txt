spillway_library(spillway_experiment
  PUBLIC spillway_input spillway_offline spillway_pipeline spillway_policies spillway_workloads
  PRIVATE TBB::tbb)
