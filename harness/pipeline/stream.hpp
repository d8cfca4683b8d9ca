// What the pipeline asks of the code at its two ends.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include <spillway/harness/pipeline/schedule.hpp>

namespace spillway {

// A trace that can be played in laps. All threads read it at once.
template <class Stream>
concept EventStream = requires(const Stream stream, typename Stream::Event event, std::size_t index,
                               std::uint64_t lap) {
  { stream.lap_size() } -> std::same_as<std::size_t>;
  { stream.event(index) } -> std::same_as<typename Stream::Event>;
  { stream.worker_of(event) } -> std::same_as<std::size_t>;
  { stream.in_lap(event, lap) } -> std::same_as<typename Stream::Event>;
};

// A worker that needs to know when its events were due, and then measures their latency itself.
template <class Worker, class Event>
concept TimedWorker = requires(Worker worker, std::span<const Event> events,
                               std::span<const std::uint64_t> positions, const Schedule& schedule) {
  worker.process(events, positions, schedule);
};

// It is given its events in stream order and never an empty span. What `finish` returns is its result.
template <class Worker, class Event>
concept EventWorker = (TimedWorker<Worker, Event> ||
                       requires(Worker worker, std::span<const Event> events) { worker.process(events); }) &&
                      requires(Worker worker) {
  { worker.finish() } -> std::semiregular;
};

}  // namespace spillway
