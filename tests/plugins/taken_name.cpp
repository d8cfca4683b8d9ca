#include <spillway/baselines/aggregate/uniform.hpp>
#include <spillway/plugin.hpp>

SPILLWAY_PLUGIN(spillway::Uniform)
