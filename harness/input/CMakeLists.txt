spillway_library(spillway_input
  PUBLIC spillway_support absl::time
  PRIVATE absl::strings FastFloat::fast_float hwy::hwy PkgConfig::libxxhash PkgConfig::libzstd simdjson::simdjson
          TBB::tbb tomlplusplus::tomlplusplus ZLIB::ZLIB)
