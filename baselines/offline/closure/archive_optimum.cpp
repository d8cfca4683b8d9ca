#include <algorithm>
#include <numeric>

#include <spillway/baselines/offline/archive_bound.hpp>
#include <spillway/baselines/offline/closure/archive_optimum.hpp>
#include <spillway/baselines/offline/closure/closure_bracket.hpp>
#include <spillway/core/support/bytes.hpp>

namespace spillway::offline {
namespace {

// By place: how many of the ranges hold it.
template <class RangeOf>
std::vector<std::uint32_t> count_cover(const Problem& problem, RangeOf range_of) {
  std::vector<std::uint32_t> cover(problem.events.size() + 1);
  for (Place place = 0; place < problem.events.size(); ++place) {
    const PlaceRange range = range_of(place);
    ++cover[range.first];
    --cover[range.end];
  }
  std::partial_sum(cover.begin(), cover.end(), cover.begin());
  return cover;
}

class ArchiveChoices {
 public:
  ArchiveChoices(const Problem& problem, std::uint64_t most_listed)
      : problem_(problem),
        place_of_(problem.events.size()),
        needs_(count_cover(problem, [&](Place place) { return problem.partners[place]; })),
        next_need_(problem.events.size() + 1),
        shares_before_(problem.events.size() + 1) {
    std::vector<KeyLoad> keys;
    for (Place place = 0; place < place_of_.size(); ++place) {
      place_of_[problem.event_at[place]] = place;
      needs_[place] += problem.partners[place].empty() ? 0U : 1U;
      KeyLoad& key = grown_to(keys, key_at(place));
      key = {key.load + needs_[place], key.events + 1};
      shares_before_[place + 1] =
          shares_before_[place] + (needs_[place] > 0 ? part_of_gains(1, needs_[place]) : 0);
    }
    is_listed_ = lightest_keys(keys, static_cast<double>(most_listed));
  }

  Choices build() && {
    for (std::size_t event = 0; event < place_of_.size(); ++event)
      next_need_[event + 1] =
          next_need_[event] + (is_listed(place_of_[event]) ? needs_[place_of_[event]] : 0);
    listed_needs_.resize(next_need_.back());
    for (const Place place : place_of_) is_listed(place) ? list_stays(place) : add_coarse_stays(place);
    auto need = listed_needs_.begin();
    for (const Place place : place_of_) {
      if (!is_listed(place) && needs_[place] > 0) continue;
      for (std::uint32_t left = needs_[place]; left > 0; --left) append(choices_.needs, *need++);
      choices_.end_gain();
    }
    return std::move(choices_);
  }

 private:
  [[nodiscard]] std::uint32_t key_at(Place place) const {
    return problem_.events[problem_.event_at[place]].key;
  }
  [[nodiscard]] bool is_listed(Place place) const { return is_listed_[key_at(place)]; }

  void list_stays(Place place) {
    const auto add_need = [&](Place of) {
      listed_needs_[next_need_[problem_.event_at[of]]++] =
          static_cast<std::uint32_t>(choices_.all.size() - 1);
    };
    const auto [first, end] = problem_.partners[place];
    for (Place partner = first; partner < end; ++partner) {
      append(choices_.all, {problem_.event_at[place], problem_.event_at[partner]});
      add_need(partner);
    }
    if (first < end) add_need(place);
  }

  // The last stay is to the last partner, and has the tuple's own share.
  void add_coarse_stays(Place place) {
    const auto [first, end] = problem_.partners[place];
    const Place stride = (end - first) / kCoarseStays + 1;
    for (Place partner = first; partner < end;) {
      const Place next = partner + 1 == end ? end : std::min(partner + stride, end - 1);
      append(choices_.all, {problem_.event_at[place], problem_.event_at[partner],
                            shares_before_[next] - shares_before_[partner]});
      partner = next;
    }
    if (first < end) choices_.all.back().worth += part_of_gains(1, needs_[place]);
  }

  const Problem& problem_;
  std::vector<Place> place_of_;           // by event
  std::vector<std::uint32_t> needs_;      // by place
  std::vector<std::uint32_t> next_need_;  // by event, among the listed
  std::vector<std::uint32_t> listed_needs_;
  std::vector<Worth> shares_before_;  // by place, where each tuple's gain is split evenly
  std::vector<bool> is_listed_;       // by key
  Choices choices_;
};

}  // namespace

std::uint64_t replay_archive(const Problem& problem, std::span<const std::uint32_t> schedule,
                             const Limits& limits) {
  const std::vector<std::uint32_t> shed_before = replay_sheddings(problem, schedule, limits);
  const auto missed_by = [&](Place place) {
    const auto [first, end] = problem.partners[place];
    const auto events = std::span(problem.event_at).subspan(first, end - first);
    const auto met = std::ranges::lower_bound(events, shed_before[problem.event_at[place]]) - events.begin();
    return PlaceRange{first + static_cast<Place>(met), end};
  };
  const std::vector<std::uint32_t> times_missed = count_cover(problem, missed_by);
  std::uint64_t complete = 0;
  for (Place place = 0; place < problem.events.size(); ++place)
    complete += times_missed[place] == 0 && missed_by(place).empty() ? 1U : 0U;
  return complete;
}

Optimum solve_archive(const Problem& problem, const Limits& limits, const StopRule& stop,
                      std::optional<std::uint64_t> most_listed) {
  const std::size_t events = problem.events.size();
  const Choices choices = ArchiveChoices(problem, most_listed.value_or(needs_to_list(events))).build();
  std::vector<Tenancy> tenancies(events);
  for (std::size_t event = 0; event < events; ++event) {
    tenancies[event].step =
        event == 0 ? 0 : tenancies[event - 1].step + (problem.ends_step(event - 1) ? 1 : 0);
    tenancies[event].pool = limits.split == Split::Even && problem.events[event].side == Side::Right ? 1 : 0;
  }
  for (Place place = 0; problem.is_sized() && place < events; ++place) {
    tenancies[problem.event_at[place]].least_size = problem.least_size_at[place];
    tenancies[problem.event_at[place]].most_size = problem.size_alone(place);
  }
  std::vector<std::size_t> limit_by_pool;
  for (const Pool pool : limits.pools()) limit_by_pool.push_back(limits[pool]);
  const std::unique_ptr<Scarcity> memory =
      scarce_memory(choices, limit_by_pool, events, [&](std::uint32_t event) { return tenancies[event]; });
  const auto replay = [&](const std::vector<bool>& is_made) {
    return replay_archive(problem, choices.schedule(is_made, events), limits);
  };
  const std::vector<bool> none(choices.all.size());
  const ClosureBracket bracket =
      bracket_closure(choices, *memory, replay, stop,
                      {.lower = replay(none),
                       .upper = problem.is_sized() ? events : archive_upper_bound(problem, limits),
                       .is_made = none});
  return {static_cast<double>(bracket.lower), static_cast<double>(bracket.upper), bracket.rounds,
          choices.schedule(bracket.is_made, events)};
}

}  // namespace spillway::offline
