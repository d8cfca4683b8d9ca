// What benchmarks of joins and of aggregates have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <spillway/harness/pipeline/layout.hpp>
#include <spillway/harness/pipeline/method.hpp>
#include <spillway/harness/pipeline/scaling.hpp>
#include <spillway/harness/support/console.hpp>

namespace spillway {

struct BenchSpec {
  Layout layout{};  // one worker per partition; of several, the largest
  BenchMethod method{};
  std::uint64_t seed = 1;
  std::int64_t cost_ns = 0;  // of busy work for each event that is not shed
  CpuChoice cpus{};
  std::vector<std::size_t> fewer_partitions{};  // further counts to run, rising, below the layout's

  // One for each count of partitions, rising.
  [[nodiscard]] std::vector<Layout> layouts() const;
  [[nodiscard]] Layout unsplit() const { return {1, layout.sources, layout.feed, layout.depth}; }
};

// How a benchmark was run.
struct BenchSetting {
  BenchSpec spec;
  std::vector<unsigned> cpus{};  // by thread, workers first; empty if they could not be pinned
  bool is_partial = false;       // an interrupt cut it short
};

// How one policy ran on one layout.
struct Performance {
  Layout layout{};
  Timing timing{};
  Scaling scaling{};

  [[nodiscard]] bool is_baseline() const { return layout.workers == scaling.baseline_partitions; }
};

// More than any run can play, and far from overflowing a count.
inline constexpr std::uint64_t kMostBenchEvents = std::uint64_t{1} << 48U;

// The laps of a stream that these phases reach into.
std::uint64_t laps_in(std::span<const Phase> phases, std::size_t lap_size);

// Throws UserError if feeding the workers would take more memory than is free.
void require_room_to_feed(const Layout& layout, std::size_t bytes);

BenchSetting setting_of(const BenchSpec& spec, const Topology& topology, bool was_pinned, Console& console);

using MakeSubject = std::function<Subject(std::size_t policy, const Layout&)>;
using OnFinished = std::function<void(std::size_t policy, const Performance&)>;

// Times each policy on each of spec.layouts(), and warns of figures that rest on little. They finish in that
// order.
void time_policies(std::size_t policies, const BenchSpec& spec, const Topology& topology, Console& console,
                   const MakeSubject& make_subject, const OnFinished& on_finished);

}  // namespace spillway
