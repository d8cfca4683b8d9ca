#pragma once

#include <spillway/harness/push/built_table.hpp>
#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/options.hpp>

namespace spillway {

// The rows that `generate` writes, in their own types.
BuiltTable workload_table(const NamedOptions& workload, std::uint64_t seed, const Context& context);

}  // namespace spillway
