find_package(hwy REQUIRED GLOBAL)
find_package(TBB REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(lemon REQUIRED IMPORTED_TARGET lemon)

# LEMON's CostScaling does not compile as C++20.
add_library(spillway_lemon STATIC lemon/min_cost_flow.cpp)
set_target_properties(spillway_lemon PROPERTIES CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON)
target_include_directories(spillway_lemon PRIVATE ${SPILLWAY_INCLUDE_DIR})
target_link_libraries(spillway_lemon PRIVATE PkgConfig::lemon)
spillway_target(spillway_lemon)
spillway_compile_apart(lemon/min_cost_flow.cpp)
# LEMON's graphs copy records whose fields they set only afterwards.
target_compile_options(spillway_lemon PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

file(GLOB sources CONFIGURE_DEPENDS *.cpp closure/*.cpp)
add_library(spillway_offline STATIC ${sources})
target_link_libraries(spillway_offline PUBLIC spillway::core PRIVATE spillway_lemon hwy::hwy TBB::tbb)
spillway_target(spillway_offline)
# Highway includes its source once for each instruction set.
spillway_compile_apart(max_plus.cpp)
# Without these, loops with a square root or a choice are not vectorised. Neither changes a result.
target_compile_options(spillway_offline PRIVATE -fno-math-errno -fno-trapping-math -ftree-vectorize)
spillway_optimise_at(-O2 spillway_offline)
