// Plays a stream through pinned workers, one per partition, and measures them.
//
//   Feed::Queue    stream → sources → a lock-free channel per source and worker → workers
//   Feed::Direct   each worker's own copy of its partition → that worker
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <spillway/harness/pipeline/direct_feed.hpp>
#include <spillway/harness/pipeline/layout.hpp>
#include <spillway/harness/pipeline/machine_noise.hpp>
#include <spillway/harness/pipeline/phase_measures.hpp>
#include <spillway/harness/pipeline/queue_feed.hpp>
#include <spillway/harness/pipeline/source.hpp>

namespace spillway {

template <class Result>
struct PipelineRun {
  std::vector<Result> results;        // by worker
  std::vector<PhaseMeasures> phases;  // over all threads
  bool was_pinned = false;
};

// The memory that feeding the workers takes, beside the stream and their own state.
template <EventStream Stream>
std::size_t feed_bytes(const Layout& layout, std::size_t lap_size) {
  return layout.feed == Feed::Direct
             ? lap_size * sizeof(typename DirectFeed<Stream>::Entry)
             : layout.sources * layout.workers * layout.depth * sizeof(Batch<typename Stream::Event>);
}

// One thread's part in every phase, in step with the others.
template <class Play>
std::vector<PhaseMeasures> play_phases(PinnedThreads& threads, std::span<const Phase> phases, Play play) {
  std::vector<PhaseMeasures> measures(phases.size());
  ThreadMeter meter;
  std::uint64_t begin = 0;
  const bool has_reference = !phases.empty() && phases.back().has_reference;
  const double reference_before = has_reference ? reference_speed() : 0;
  for (std::size_t phase = 0; phase < phases.size(); ++phase) {
    ThreadProfile& profile = measures[phase].threads.emplace_back();
    const Schedule schedule(phases[phase], begin, threads.meet());
    meter.start();
    play(schedule, measures[phase], profile);
    meter.stop(schedule.start_ns(), profile);
    begin += phases[phase].events;
  }
  // Tidying up must not take a core from a thread that is still being timed.
  threads.meet();
  if (has_reference)
    measures.back().threads.back().reference_speed = std::sqrt(reference_before * reference_speed());
  return measures;
}

// make_worker(index) is called on that worker's thread, once it is pinned. An exception on any thread ends
// the run and is rethrown here.
template <EventStream Stream, class MakeWorker,
          EventWorker<typename Stream::Event> Worker = std::invoke_result_t<MakeWorker, std::size_t>>
auto run_pipeline(const Topology& topology, const Layout& layout, const Stream& stream,
                  std::span<const Phase> phases, const Context& context, MakeWorker make_worker) {
  using Event = typename Stream::Event;
  using Result = decltype(std::declval<Worker&>().finish());
  static_assert(!std::is_same_v<Result, bool>, "threads cannot share a vector<bool>");

  PinnedThreads threads(topology, layout.threads(), context);
  ChannelMatrix<Event> matrix(layout);
  std::vector<Result> results(layout.workers);
  std::vector<std::vector<PhaseMeasures>> by_thread(layout.threads());

  const auto work = [&](std::size_t index, auto feed) {
    Worker worker = make_worker(index);
    by_thread[index] = play_phases(
        threads, phases, [&](const Schedule& schedule, PhaseMeasures& measures, ThreadProfile& profile) {
          feed.play(schedule, profile, [&](const Batch<Event>& batch) {
            process_and_measure(worker, batch, schedule, measures);
          });
          profile.events = measures.events;
        });
    results[index] = worker.finish();
  };
  threads.run([&](std::size_t thread) {
    if (layout.feed == Feed::Direct) {
      work(thread, DirectFeed<Stream>(stream, threads, thread));
    } else if (thread < layout.workers) {
      work(thread, QueueFeed<Event>(matrix, threads, thread));
    } else {
      Source<Stream> source(stream, matrix, threads, thread - layout.workers);
      by_thread[thread] = play_phases(
          threads, phases, [&](const Schedule& schedule, PhaseMeasures& measures, ThreadProfile& profile) {
            source.play(schedule, measures, profile);
          });
    }
  });

  std::vector<PhaseMeasures> merged(phases.size());
  for (const std::vector<PhaseMeasures>& measures : by_thread) {
    for (std::size_t phase = 0; phase < phases.size(); ++phase) merged[phase].merge(measures[phase]);
  }
  for (PhaseMeasures& phase : merged)
    complete_profiles(phase.threads, layout, topology, threads.was_pinned());
  return PipelineRun<Result>{std::move(results), std::move(merged), threads.was_pinned()};
}

}  // namespace spillway
