#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <spillway/harness/query/join_spec.hpp>

namespace spillway {

struct ProposedInterval {
  std::string between;                       // as that setting takes it
  std::optional<std::uint64_t> events_read;  // of each source, unless that was all
};

// An interval from the delays to each row's nearest partner. The join has been run with it, and made results.
// The specification's own window is ignored. Of sources with very many `rows`, only the start is read.
// `needs_unit` is for files whose numbers count different units.
std::optional<ProposedInterval> propose_interval(JoinSpec spec, std::uint64_t rows, bool needs_unit);

}  // namespace spillway
