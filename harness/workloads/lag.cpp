#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/harness/workloads/emitter.hpp>
#include <spillway/harness/workloads/kinds.hpp>

namespace spillway {
namespace {

constexpr WorkloadParameter kDomain{"domain", "0",
                                    "distinct keys, drawn uniformly; 0 gives each left event its own"};
constexpr WorkloadParameter kDelay{"delay", "1000", "mean time units from a left event to its partner"};
constexpr WorkloadParameter kSpread{"spread", "50%",
                                    "how far a delay may be from the mean, as a share of it"};
constexpr WorkloadParameter kMatched{"matched", "100%", "share of the left events that get a partner"};
constexpr std::array kLagParameters{kEventsParameter, kDomain, kDelay, kSpread, kMatched, kStreamsParameter};

// Every partner on its way is remembered, in 16 bytes, and each time ahead in 4.
constexpr std::uint64_t kMaxDelay = 100'000'000;

void generate_lag(const Options& given, std::uint64_t seed, const EventSink& sink) {
  const std::uint64_t events = read_count(given, kEventsParameter);
  Emitter out(events, sink);
  const std::uint64_t domain = read_count(given, kDomain, 0, kMaxKeys);
  const std::uint64_t delay = read_count(given, kDelay, 0, kMaxDelay);
  const auto spread =
      static_cast<std::uint64_t>(std::round(read_number(given, kSpread, 0, 1) * static_cast<double>(delay)));
  const double matched = read_number(given, kMatched, 0, 1);

  // A ring with a list of keys for each time ahead. None is due after the last event.
  const std::uint64_t horizon = std::min(delay + spread, events) + 1;
  std::vector<std::uint32_t> first_due(horizon);
  std::vector<std::pair<std::uint64_t, std::uint32_t>> links(
      1);  // a key times 8 plus its stream, and the next or 0
  std::uint32_t first_free = 0;
  std::vector<std::uint64_t> due;
  Random random(seed);
  const std::size_t streams = streams_of(given);
  // Each event but the last stream's may have a partner on the next.
  const auto emit = [&](std::uint64_t time, std::size_t stream, std::uint64_t key) {
    out.emit(time, side_for(stream), key);
    if (stream + 1 == streams) return;
    const std::uint64_t wait =
        random.unit() < matched ? delay - spread + random.below(2 * spread + 1) : horizon;
    if (wait >= horizon) return;
    if (first_free == 0) first_free = static_cast<std::uint32_t>(links.size());
    const std::uint32_t link = std::exchange(first_free, grown_to(links, first_free).second);
    links[link] = {key * kMaxStreams + stream + 1, std::exchange(first_due[(time + wait) % horizon], link)};
  };
  for (std::uint64_t time = 0; out.wants_more(); ++time) {
    emit(time, 0, 1 + (domain == 0 ? time : random.below(domain)));
    for (std::uint32_t& first = first_due[time % horizon]; first != 0;) {
      due.clear();
      for (std::uint32_t link = std::exchange(first, 0); link != 0;) {
        due.push_back(links[link].first);
        link = std::exchange(links[link].second, std::exchange(first_free, link));
      }
      std::ranges::sort(due);
      for (const std::uint64_t partner : due) emit(time, partner % kMaxStreams, partner / kMaxStreams);
    }
  }
}

}  // namespace

Workload lag_workload() {
  return {"lag", "each left event's partner comes after a delay", kLagParameters, &generate_lag};
}

}  // namespace spillway
