#include <spillway/harness/experiment/bench_stage.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

void warn_of_weak_timing(const Timing& timing, const Subject& subject, Console& console) {
  constexpr std::uint64_t kEventsForP999 = 1000;
  if (timing.throughput.laps == subject.most_laps) {
    console.warn(
        "64-bit times leave too little room to loop this trace and window for the whole --run-time, so the "
        "timings rest on fewer events");
  }
  if (timing.latency.rate > timing.throughput.median) {
    console.warn(
        "--rate is above a policy's peak, so its latency is that of a backlog that grows with the run");
  } else if (timing.latency.events < kEventsForP999) {
    console.note(
        "latency was measured on fewer than 1,000 events, too few for a p99.9. Raise --rate or --run-time");
  }
}

}  // namespace

std::vector<Layout> BenchSpec::layouts() const {
  std::vector<Layout> all(fewer_partitions.size() + 1, layout);
  for (std::size_t at = 0; at < fewer_partitions.size(); ++at) all[at].workers = fewer_partitions[at];
  return all;
}

std::uint64_t laps_in(std::span<const Phase> phases, std::size_t lap_size) {
  std::uint64_t events = 0;
  for (const Phase& phase : phases) events += phase.events;
  return (events - 1) / lap_size + 1;
}

void require_room_to_feed(const Layout& layout, std::size_t bytes) {
  if (bytes <= available_memory()) return;
  const std::string size = spell_bytes(static_cast<double>(bytes));
  if (layout.feed == Feed::Direct) {
    refuse("--feed direct: a copy of the trace takes {}, which is not free. Use --feed queue", size);
  }
  refuse("the queues take {}, which is not free. Use fewer --sources or --partitions", size);
}

BenchSetting setting_of(const BenchSpec& spec, const Topology& topology, bool was_pinned, Console& console) {
  BenchSetting setting{spec};
  if (topology.placement() == ThreadPlacement::None) return setting;
  if (!was_pinned) {
    console.warn("the threads could not be pinned, so the system may move them and timings will vary more");
    return setting;
  }
  for (std::size_t thread = 0; thread < spec.layout.threads(); ++thread)
    setting.cpus.push_back(topology.cpu_for(thread).id);
  return setting;
}

void time_policies(std::size_t policies, const BenchSpec& spec, const Topology& topology, Console& console,
                   const MakeSubject& make_subject, const OnFinished& on_finished) {
  const std::vector<Layout> layouts = spec.layouts();
  std::vector<Subject> subjects;
  for (std::size_t policy = 0; policy < policies; ++policy) {
    for (const Layout& layout : layouts) subjects.push_back(make_subject(policy, layout));
  }
  RateOnLayout baseline;
  time_subjects(subjects, spec.method, console, [&](std::size_t at, const Timing& timing) {
    const RateOnLayout run{layouts[at % layouts.size()], timing.throughput.median};
    if (at % layouts.size() == 0) baseline = run;
    on_finished(at / layouts.size(), {run.layout, timing, scaling_of(run, baseline, topology)});
    warn_of_weak_timing(timing, subjects[at], console);
  });
}

}  // namespace spillway
