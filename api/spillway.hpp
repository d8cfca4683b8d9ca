// All that a program needs to embed a shedder.
#pragma once

#include <spillway/bounded_join.hpp>
#include <spillway/bounded_multi_join.hpp>
#include <spillway/core/reorderer.hpp>
#include <spillway/policies.hpp>
#include <spillway/stream_sampler.hpp>
#include <spillway/version.hpp>
