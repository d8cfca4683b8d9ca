// Synthetic join traces. The same seed gives the same events, to `generate` and to --workload alike.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include <spillway/core/join/model.hpp>
#include <spillway/harness/support/options.hpp>
#include <spillway/harness/trace/load_trace.hpp>

namespace spillway {

// A key's text is its number in decimal.
struct GeneratedEvent {
  Time time;
  std::uint64_t key;
  Side side;  // or a stream; see stream_in()
};

// Takes the events in time order, some thousands at a time, so that a trace need not fit in memory.
using EventSink = std::function<void(std::span<const GeneratedEvent>)>;

struct WorkloadParameter {
  std::string_view name;
  std::string_view otherwise;  // the default, as it would be typed
  std::string_view meaning;
};

struct Workload {
  std::string_view name;
  std::string_view summary;
  std::span<const WorkloadParameter> parameters;
  void (*generate)(const Options& parameters, std::uint64_t seed, const EventSink& sink);
};

std::span<const Workload> all_workloads();

// Throws UserError for an unknown name or parameter, or a value out of range, before any event is made.
void generate(const NamedOptions& workload, std::uint64_t seed, const EventSink& sink);

std::size_t streams_of(const Options& parameters);

// The trace that reading `generate`'s file under this specification would give.
Trace generate_trace(const NamedOptions& workload, std::uint64_t seed, const TraceSpec& spec,
                     const Context& context);

}  // namespace spillway
