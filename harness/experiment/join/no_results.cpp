#include <algorithm>

#include <spillway/harness/experiment/join/join_job.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/side_names.hpp>

namespace spillway {
namespace {

struct SideSketch {
  std::uint64_t events = 0;
  Time first = 0;
  Time last = 0;
  std::vector<std::string> some_keys;
};

}  // namespace

void explain_no_results(const JoinJob& job, Context& context) {
  constexpr std::size_t kKeysShown = 4;
  const Trace& trace = job.trace;
  std::vector<SideSketch> sides(job.streams());
  std::vector<PerStream<bool>> seen(trace.keys.size());
  for (const TraceEvent& event : trace.events) {
    SideSketch& side = sides[stream_in(event.side)];
    if (side.events++ == 0) side.first = event.time;
    side.last = event.time;
    if (!std::exchange(seen[event.key][stream_in(event.side)], true) && side.some_keys.size() < kKeysShown) {
      side.some_keys.push_back(in_quotes(format_key(trace.keys.text(event.key))));
    }
  }

  std::string cause = message(
      "the sides share keys, but never within the interval; check `window` or `between`, and the units");
  if (job.exact.results_of_all > 0) {
    cause = message("every pair has a row that came late; raise `lateness`");
  } else if (std::ranges::count(sides, 0U, &SideSketch::events) > 0) {
    cause = trace.sample.is_partial() ? message("one side has no events in the sample; raise `sample-keys`")
                                      : message("one side has no events; check `side` and `sides`");
  } else if (std::ranges::none_of(
                 seen, [&](const auto& key) { return std::ranges::count(key, true) == std::ssize(sides); })) {
    cause =
        message("the sides have no key in common; check `key` and `right-key`, and note that keys are text");
  } else if (job.counted_from != kEarliest) {
    cause = message(
        "no keys meet within the interval after the warm-up; check `warm-up`, and `window` or `between`");
  }
  context.warn(fmt::format("the join has no results: {}", cause));
  for (std::size_t stream = 0; stream < sides.size(); ++stream) {
    const SideSketch& sketch = sides[stream];
    if (sketch.events == 0) continue;
    context.note(fmt::format("the {} side has {} from {} to {}, with keys such as {}",
                             name_of_stream(stream, sides.size()), count_of(sketch.events, "event"),
                             trace.axis.format_time(sketch.first), trace.axis.format_time(sketch.last),
                             joined(sketch.some_keys, ", ")));
  }
}

}  // namespace spillway
