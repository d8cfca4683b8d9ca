// Stationary, skewed keys: the setting in which PROB is at its best.
#include <array>

#include <spillway/harness/workloads/emitter.hpp>
#include <spillway/harness/workloads/kinds.hpp>
#include <spillway/harness/workloads/shuffle.hpp>
#include <spillway/harness/workloads/zipf_ranks.hpp>

namespace spillway {
namespace {

constexpr WorkloadParameter kLeftSkew{"left-skew", "skew", "the left side's own exponent"};
constexpr WorkloadParameter kRightSkew{"right-skew", "skew", "the right side's own exponent"};
constexpr WorkloadParameter kRanks{"ranks", "uncorrelated",
                                   "how the sides' hot keys relate: uncorrelated, correlated or reversed"};
constexpr std::array kZipfParameters{kEventsParameter, kDomainParameter, kSkewParameter,   kLeftSkew,
                                     kRightSkew,       kRanks,           kStreamsParameter};

enum class RankRelation { Uncorrelated, Correlated, Reversed };

void generate_zipf(const Options& given, std::uint64_t seed, const EventSink& sink) {
  Emitter out(read_count(given, kEventsParameter), sink);
  const std::uint64_t domain = read_count(given, kDomainParameter, 1, kMaxKeys);
  const double skew = read_number(given, kSkewParameter, 0, kMaxSkew);
  const ZipfRanks left(domain, given.number(kLeftSkew.name, skew, 0, kMaxSkew));
  const ZipfRanks right(domain, given.number(kRightSkew.name, skew, 0, kMaxSkew));
  const auto ranks = given.choice<RankRelation>(kRanks.name, {{"uncorrelated", RankRelation::Uncorrelated},
                                                              {"correlated", RankRelation::Correlated},
                                                              {"reversed", RankRelation::Reversed}});

  Random random(seed);
  // Every stream after the first is drawn as the right side is.
  std::vector<Shuffle> shuffles;
  while (shuffles.size() + 1 < streams_of(given)) shuffles.emplace_back(domain, random.next());
  const auto key_of = [&](std::size_t stream, std::uint64_t rank) {
    if (ranks == RankRelation::Uncorrelated) return shuffles[stream - 1](rank);
    return ranks == RankRelation::Correlated ? rank : domain + 1 - rank;
  };
  for (std::uint64_t time = 0; out.wants_more(); ++time) {
    out.emit(time, Side::Left, left.draw(random));
    for (std::size_t stream = 1; stream <= shuffles.size(); ++stream)
      out.emit(time, side_for(stream), key_of(stream, right.draw(random)));
  }
}

}  // namespace

Workload zipf_workload() {
  return {"zipf", "skewed keys that never change", kZipfParameters, &generate_zipf};
}

}  // namespace spillway
