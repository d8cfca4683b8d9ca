#pragma once

#include <span>

#include <spillway/core/aggregate/sampler_entry.hpp>

namespace spillway {

// Every built-in sampler, in the order in which results list them.
std::span<const SamplerEntry> samplers();

}  // namespace spillway
