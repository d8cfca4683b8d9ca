// What tells a tuple's results changes midway: first its key, and then its age.
#include <algorithm>
#include <array>

#include <spillway/harness/workloads/agenda.hpp>
#include <spillway/harness/workloads/emitter.hpp>
#include <spillway/harness/workloads/kinds.hpp>
#include <spillway/harness/workloads/zipf_ranks.hpp>

namespace spillway {
namespace {

constexpr WorkloadParameter kReplyDelay{"delay", "300", "time units from a request to its reply"};
constexpr WorkloadParameter kChanges{"changes", "1", "how often the regime changes, at even steps"};
constexpr std::array kRegimeParameters{kEventsParameter, kDomainParameter, kSkewParameter, kReplyDelay,
                                       kChanges};

void generate_regime(const Options& given, std::uint64_t seed, const EventSink& sink) {
  const std::uint64_t events = read_count(given, kEventsParameter);
  Emitter out(events, sink);
  const std::uint64_t domain = read_count(given, kDomainParameter, 1, kMaxKeys);
  const ZipfRanks ranks(domain, read_number(given, kSkewParameter, 0, kMaxSkew));
  const std::uint64_t delay = read_count(given, kReplyDelay, 0, kMaxMeanWait);
  const std::uint64_t changes = read_count(given, kChanges, 0, kMaxTimeUnits);
  const std::uint64_t length = std::max<std::uint64_t>(events / 2 / (changes + 1), 1);

  Random random(seed);
  Agenda replies;
  for (std::uint64_t time = 0; out.wants_more(); ++time) {
    if (std::min(time / length, changes) % 2 == 0) {
      for (const Side side : kSides) out.emit(time, side, ranks.draw(random));
    } else {
      out.emit(time, Side::Left, domain + 1 + time);
      replies.add({time + delay, domain + 1 + time});
    }
    replies.take_due(time, [&](const Agenda::Entry& due) { out.emit(time, Side::Right, due.key); });
  }
}

}  // namespace

Workload regime_workload() {
  return {"regime", "skewed keys give way to requests and replies", kRegimeParameters, &generate_regime};
}

}  // namespace spillway
