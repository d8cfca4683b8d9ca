#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <unordered_map>
#include <utility>

#include <spillway/baselines/offline/priced_schedule.hpp>
#include <spillway/core/support/indexed_heap.hpp>

namespace spillway::offline {

// A chain holds its newest tuples, and its oldest has the least surplus, so only that one is ranked. A
// surplus changes only when a partner arrives, since the price up to now is the same for all. With sizes
// that holds for the surplus per byte, and each tuple is a chain.
//
// Ranking a lone tuple anew at each of very many partners would be quadratic. Such a one plans instead: a few
// times in its life it is ranked by the best of a few exits. That surplus is counted from then, since for the
// tuples that may have to go, what they earn meanwhile about pays the price.
class PricedScheduler::Walk {
 public:
  Walk(const PricedScheduler& scheduler, std::span<const double> price_before)
      : problem_(scheduler.problem_),
        piece_(scheduler.piece_),
        price_before_(price_before),
        plans_(scheduler.plans_),
        slides_(scheduler.slides_),
        chains_(scheduler.chains_),
        first_waiting_(std::bit_ceil(std::size_t{scheduler.longest_stay_} + 1), kNone),
        solution_{0, Stays(piece_.candidates.size())} {}

  Solution run(std::span<const Entrant> entrants) && {
    constexpr std::size_t kPrefetchDistance = 16;
    std::size_t at = 0;
    for (Position position = piece_.first; position <= piece_.end; ++position) {
      for (std::uint32_t chain = std::exchange(waiting_at(position), kNone); chain != kNone;) {
        meet_partners(std::exchange(chain, chains_[chain].next_waiting), position);
      }
      for (; at < entrants.size() && piece_.candidates[entrants[at].candidate].position == position; ++at) {
        __builtin_prefetch(
            &piece_.candidates[entrants[std::min(at + kPrefetchDistance, entrants.size() - 1)].candidate]);
        admit(entrants[at]);
      }
      while (held_ > piece_.memory) {
        const std::uint32_t chain = lowest(position);
        drop_oldest(chains_[chain]);
        rank_anew(chain);
      }
    }
    return std::move(solution_);
  }

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  struct Chain {
    std::uint32_t oldest = 0;  // it holds the candidates [oldest, end)
    std::uint32_t end = 0;
    Place next_partner = 0;
    Place best_exit = 0;     // among the partners from next_partner up to searched_end
    Place searched_end = 0;  // a chain that plans does so again after `best_exit`
    float mean_gain = 0;     // and takes each partner to bring this much per byte
    std::uint32_t next_waiting = kNone;
    bool is_waiting = false;  // for next_partner's position
  };

  std::uint32_t& waiting_at(Position position) {
    return first_waiting_[position & (first_waiting_.size() - 1)];
  }
  [[nodiscard]] double price_to(Place partner) const {
    return price_before_[piece_.position_at[partner] - piece_.first];
  }

  [[nodiscard]] double per_byte(Place tuple) const {
    return problem_.is_sized() ? 1 / (static_cast<double>(problem_.least_size_at[tuple]) + 1e-9) : 1;
  }

  // By a tuple that comes or goes. Its key's bytes come with the first, and go with the last.
  std::size_t room_taken(Place tuple, int change) {
    if (!problem_.is_sized()) return 1;
    const std::uint32_t event = problem_.event_at[tuple];
    if (problem_.variant.key_bytes == 0) return problem_.variant.sizes[event];
    int& held = grown_to(held_by_key_, problem_.events[event].key);
    held += change;
    return held == (change > 0 ? 1 : 0) ? problem_.size_alone(tuple) : problem_.variant.sizes[event];
  }

  void wait(std::uint32_t id) {
    Chain& chain = chains_[id];
    chain.is_waiting = true;
    const Place partner = plans(chain) ? chain.best_exit : chain.next_partner;
    chain.next_waiting = std::exchange(waiting_at(piece_.position_at[partner]), id);
  }

  [[nodiscard]] bool plans(const Chain& chain) const {
    return plans_ && piece_.candidates[chain.end - 1].partners.size() > 4 * kManyPartners;
  }

  // Passes the partners up to this position.
  void catch_up(Chain& chain, Position position) const {
    const auto ahead = piece_.position_at.subspan(
        chain.next_partner, piece_.candidates[chain.oldest].partners.end - chain.next_partner);
    chain.next_partner += static_cast<Place>(std::ranges::upper_bound(ahead, position) - ahead.begin());
  }

  // Returns its rank until it plans again.
  double plan(std::uint32_t id, Position position) {
    constexpr Place kMaxPlans = 32;
    Chain& chain = chains_[id];
    const Candidate& tuple = piece_.candidates[chain.oldest];
    const Place ahead = tuple.partners.end - chain.next_partner;
    const Place stride = tuple.partners.size() / kMaxPlans;
    double best = -HUGE_VAL;
    for (Place count = stride; count == stride || count / 2 < ahead; count *= 2) {
      const PlaceRange met{chain.next_partner, chain.next_partner + std::min(ahead, count)};
      best = std::max(best, double{chain.mean_gain} * met.size() - price_to(met.end - 1));
    }
    chain.best_exit = chain.next_partner + std::min(ahead, stride) - 1;
    wait(id);
    return best + price_before_[position - piece_.first];
  }

  std::uint32_t lowest(Position position) {
    if (by_plan_.empty()) return by_surplus_.top().id;
    const double planned = by_plan_.top().rank - price_before_[position - piece_.first];
    if (!by_surplus_.empty() && by_surplus_.top().rank <= planned) return by_surplus_.top().id;
    catch_up(chains_[by_plan_.top().id], position);
    return by_plan_.top().id;
  }

  void admit(Entrant entrant) {
    Chain& chain = chains_[entrant.chain];
    const bool was_empty = chain.oldest == chain.end;
    chain.end = entrant.candidate + 1;
    held_ += room_taken(piece_.candidates[entrant.candidate].place, 1);
    if (!was_empty) return;
    chain.oldest = entrant.candidate;
    chain.next_partner = piece_.candidates[entrant.candidate].partners.first;
    if (plans(chain)) {
      const auto& [place, position, partners] = piece_.candidates[entrant.candidate];
      chain.mean_gain = static_cast<float>(static_cast<double>(problem_.gain(place, partners)) *
                                           per_byte(place) / partners.size());
      return by_plan_.push(entrant.chain, plan(entrant.chain, position));
    }
    if (!chain.is_waiting) wait(entrant.chain);
    by_surplus_.push(entrant.chain, surplus(chain));
  }

  void meet_partners(std::uint32_t id, Position position) {
    Chain& chain = chains_[id];
    chain.is_waiting = false;
    if (chain.oldest == chain.end) return;
    if (plans(chain)) {
      const Place end = piece_.candidates[chain.oldest].partners.end;
      chain.next_partner = chain.best_exit + 1;
      if (chain.next_partner < end && piece_.position_at[chain.next_partner] == position)
        catch_up(chain, position);
      if (chain.next_partner < end) return by_plan_.update(id, plan(id, position));
      by_plan_.erase(id);
      return drop_oldest(chain);
    }
    while (chain.oldest < chain.end && piece_.position_at[chain.next_partner] == position) {
      ++chain.next_partner;
      while (chain.oldest < chain.end && piece_.candidates[chain.oldest].partners.end == chain.next_partner)
        drop_oldest(chain);
    }
    if (chain.oldest < chain.end) wait(id);
    rank_anew(id);
  }

  void drop_oldest(Chain& chain) {
    const Candidate& candidate = piece_.candidates[chain.oldest];
    const PlaceRange met{candidate.partners.first, chain.next_partner};
    solution_.stays[chain.oldest++] = met.size();
    solution_.gain += problem_.gain(candidate.place, met);
    held_ -= room_taken(candidate.place, -1);
  }

  void rank_anew(std::uint32_t id) {
    Chain& chain = chains_[id];
    if (chain.oldest == chain.end) {
      (plans(chain) ? by_plan_ : by_surplus_).erase(id);
    } else {
      by_surplus_.update(id, surplus(chain));
    }
  }

  // A key's chain may pass its best exit at every partner. Where each partner brings one result, its exits
  // are a sliding maximum, which takes each in only once.
  void slide_to_best_exit(Chain& chain, Place end) {
    std::deque<Place>& exits = unbeaten_exits_[&chain];
    while (!exits.empty() && exits.front() < chain.next_partner) exits.pop_front();
    for (Place partner = exits.empty() ? chain.next_partner : exits.back() + 1; partner < end; ++partner) {
      while (!exits.empty() && partner - exits.back() >= price_to(partner) - price_to(exits.back()))
        exits.pop_back();
      exits.push_back(partner);
    }
    chain.best_exit = exits.front();
    chain.searched_end = end;
  }

  // The oldest tuple's, less the price up to now.
  double surplus(Chain& chain) {
    const Candidate& oldest = piece_.candidates[chain.oldest];
    if (chain.best_exit < chain.next_partner || chain.searched_end == 0) {
      chain.best_exit = chain.next_partner;
      chain.searched_end = chain.next_partner + 1;
      if (slides_ && oldest.partners.end - chain.next_partner > kManyPartners)
        slide_to_best_exit(chain, oldest.partners.end);
    }
    const double scale = per_byte(oldest.place);
    const auto gain_through = [&](Place first, Place last) {
      return static_cast<double>(problem_.gain(oldest.place, {first, last + 1})) * scale;
    };
    double best = gain_through(chain.next_partner, chain.best_exit) - price_to(chain.best_exit);
    if (chain.searched_end == oldest.partners.end) return best;
    double gain = gain_through(chain.next_partner, chain.searched_end - 1);
    for (Place partner = chain.searched_end; partner < oldest.partners.end; ++partner) {
      gain += gain_through(partner, partner);
      const double value = gain - price_to(partner);
      chain.best_exit = value >= best ? partner : chain.best_exit;
      best = std::max(best, value);
    }
    chain.searched_end = oldest.partners.end;
    return best;
  }

  const Problem& problem_;
  const Piece& piece_;
  std::span<const double> price_before_;
  bool plans_;
  bool slides_;
  std::vector<Chain> chains_;
  std::vector<std::uint32_t> first_waiting_;  // a ring, by position
  IndexedHeap<double> by_surplus_;
  IndexedHeap<double> by_plan_;                                         // those that plan
  std::unordered_map<const Chain*, std::deque<Place>> unbeaten_exits_;  // by any later one
  std::size_t held_ = 0;
  std::vector<int> held_by_key_;
  Solution solution_;
};

PricedScheduler::PricedScheduler(const Problem& problem, const Piece& piece, Chains chains)
    : problem_(problem),
      piece_(piece),
      plans_(chains == Chains::PerTuple && problem.has_many_pairs),
      slides_(chains == Chains::PerKey) {
  const auto candidates = piece.candidates;
  std::vector<std::uint32_t> chain_of(candidates.size());
  for (std::uint32_t at = 0; at < candidates.size(); ++at) {
    const Candidate& candidate = candidates[at];
    if (at == 0 || !share_a_chain(candidates[at - 1], candidate, chains)) ++chains_;
    chain_of[at] = chains_ - 1;
    longest_stay_ =
        std::max(longest_stay_, piece.position_at[candidate.partners.end - 1] - candidate.position);
  }
  by_arrival_.reserve(candidates.size());
  for (const std::uint32_t at : in_order_of_arrival(piece)) by_arrival_.push_back({at, chain_of[at]});
}

Solution PricedScheduler::schedule(std::span<const double> price_before) const {
  return Walk(*this, price_before).run(by_arrival_);
}

}  // namespace spillway::offline
