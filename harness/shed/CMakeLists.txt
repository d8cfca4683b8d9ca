spillway_library(spillway_shed PUBLIC spillway_experiment PRIVATE absl::flat_hash_map)
