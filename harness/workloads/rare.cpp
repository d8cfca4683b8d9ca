// Most keys are seen once and few are ever matched, as with sales and their cancellations.
#include <array>

#include <spillway/harness/workloads/agenda.hpp>
#include <spillway/harness/workloads/emitter.hpp>
#include <spillway/harness/workloads/kinds.hpp>

namespace spillway {
namespace {

constexpr WorkloadParameter kRepeatingKeys{"domain", "1500", "keys that repeat"};
constexpr WorkloadParameter kRepeating{"repeating", "5%", "share of the left events that have such a key"};
constexpr WorkloadParameter kRepeatsMatched{"matched", "40%", "share of those that get a partner"};
constexpr WorkloadParameter kStray{"stray", "1%", "share of the other left events that get one"};
constexpr WorkloadParameter kMeanDelay{"delay", "4000", "mean time units from a left event to its partner"};
constexpr std::array kRareParameters{kEventsParameter, kRepeatingKeys, kRepeating,
                                     kRepeatsMatched,  kStray,         kMeanDelay};

void generate_rare(const Options& given, std::uint64_t seed, const EventSink& sink) {
  Emitter out(read_count(given, kEventsParameter), sink);
  const std::uint64_t domain = read_count(given, kRepeatingKeys, 1, kMaxKeys);
  const double repeating = read_number(given, kRepeating, 0, 1);
  const double matched = read_number(given, kRepeatsMatched, 0, 1);
  const double stray = read_number(given, kStray, 0, 1);
  const std::uint64_t delay = read_count(given, kMeanDelay, 0, kMaxMeanWait);

  Random random(seed);
  Agenda partners;
  for (std::uint64_t time = 0; out.wants_more(); ++time) {
    const bool repeats = random.unit() < repeating;
    const std::uint64_t key = 1 + (repeats ? random.below(domain) : domain + time);
    out.emit(time, Side::Left, key);
    if (random.unit() < (repeats ? matched : stray)) partners.add({time + draw_wait(random, delay), key});
    partners.take_due(time, [&](const Agenda::Entry& due) { out.emit(time, Side::Right, due.key); });
  }
}

}  // namespace

Workload rare_workload() {
  return {"rare", "most keys are seen once, and few are ever matched", kRareParameters, &generate_rare};
}

}  // namespace spillway
