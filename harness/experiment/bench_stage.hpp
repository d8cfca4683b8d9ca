// What benchmarks of joins and of aggregates have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/harness/pipeline/layout.hpp>
#include <spillway/harness/pipeline/method.hpp>
#include <spillway/harness/support/console.hpp>

namespace spillway {

struct BenchSpec {
  Layout layout{};  // one worker per partition
  BenchMethod method{};
  std::uint64_t seed = 1;
};

// How a benchmark was run.
struct BenchSetting {
  BenchSpec spec;
  std::vector<unsigned> cpus{};  // by thread, workers first; empty if they could not be pinned
};

// More than any run can play, and far from overflowing a count.
inline constexpr std::uint64_t kMostBenchEvents = std::uint64_t{1} << 48U;

// The laps of a stream that these phases reach into.
std::uint64_t laps_in(std::span<const Phase> phases, std::size_t lap_size);

// Throws UserError if feeding the workers would take more memory than is free.
void require_room_to_feed(const Layout& layout, std::size_t bytes);

BenchSetting setting_of(const BenchSpec& spec, const Topology& topology, bool was_pinned, Console& console);

// Times them, and warns of figures that rest on little.
std::vector<Timing> time_with_warnings(std::span<const Subject> subjects, const BenchMethod& method,
                                       Console& console);

}  // namespace spillway
