// Each key has one burst of events and is never seen again, so how lately it came tells most.
#include <algorithm>
#include <array>

#include <spillway/harness/workloads/agenda.hpp>
#include <spillway/harness/workloads/emitter.hpp>
#include <spillway/harness/workloads/kinds.hpp>

namespace spillway {
namespace {

constexpr WorkloadParameter kGap{"gap", "50", "mean time units between two events of a key"};
constexpr WorkloadParameter kLongest{"longest", "300", "the most events that a key has"};
constexpr std::array kSessionsParameters{kEventsParameter, kGap, kLongest, kStreamsParameter};

constexpr std::uint64_t kMaxGap = 100'000;
constexpr std::uint64_t kMaxLongest = 1'000'000;

void generate_sessions(const Options& given, std::uint64_t seed, const EventSink& sink) {
  Emitter out(read_count(given, kEventsParameter), sink);
  const std::uint64_t gap = read_count(given, kGap, 0, kMaxGap);
  const auto longest = static_cast<double>(read_count(given, kLongest, 1, kMaxLongest));

  const std::size_t streams = streams_of(given);

  Random random(seed);
  Agenda sessions;
  for (std::uint64_t time = 0; out.wants_more(); ++time) {
    // One key in n has n events or more.
    const auto events = static_cast<std::uint64_t>(std::min(1 / (1 - random.unit()), longest));
    sessions.add({time, time + 1, events - 1});
    sessions.take_due(time, [&](const Agenda::Entry& due) {
      out.emit(time, side_for(random.below(streams)), due.key);
      if (due.events_left > 0) sessions.add({time + draw_wait(random, gap), due.key, due.events_left - 1});
    });
  }
}

}  // namespace

Workload sessions_workload() {
  return {"sessions", "each key has one burst of events", kSessionsParameters, &generate_sessions};
}

}  // namespace spillway
