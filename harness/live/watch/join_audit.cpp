#include <algorithm>
#include <bit>
#include <cmath>

#include <spillway/harness/live/watch/join_audit.hpp>

namespace spillway {
namespace {

// What the store takes, once it is large.
constexpr std::size_t kAuditBytesPerTuple = 40;
constexpr std::size_t kAuditBytesPerKey = 64;
// Apart from the streams of the policies, `universe` above all.
constexpr std::uint64_t kAuditStream = 0xA0D17;

}  // namespace

JoinAudit::JoinAudit(const JoinConfig& config, double key_share, std::size_t most_bytes)
    : interval_(config.interval),
      takes_first_(config.match == Match::First),
      most_bytes_(most_bytes),
      salt_(derive_seed(config.seed, kAuditStream)),
      key_share_(key_share),
      last_rank_(key_share >= 1 ? UINT64_MAX : static_cast<std::uint64_t>(std::ldexp(key_share, 64))),
      store_(config.interval) {
  store_.save_room();
}

void JoinAudit::end_batch() {
  join_through(UINT64_MAX);
  pending_.clear();
  joined_ = 0;
}

void JoinAudit::count_sampled_pair(std::uint64_t left, std::uint64_t right, std::uint64_t hash) {
  join_through(std::max(left, right));
  if (rank_of(hash) > last_rank_) return;
  // A left row whose true partner was shed may have taken another.
  if (!takes_first_ || std::ranges::binary_search(last_partners_, std::min(left, right)))
    ++tally_of(hash).kept;
}

void JoinAudit::join_through(std::uint64_t number) {
  for (; joined_ < pending_.size() && pending_[joined_].number <= number; ++joined_) {
    if (rank_of(pending_[joined_].hash) <= last_rank_) join(pending_[joined_]);
  }
}

void JoinAudit::join(const Event& event) {
  store_.set_now(event.time);
  for (const Side side : kSides) {
    while (store_.has_older_than(interval_.reach(side), side)) store_.remove(store_.oldest(pool_of(side)));
  }
  // Keys are told apart by their hashes, so all have one number.
  KeySlot key = store_.find(KeyNumber{}, event.hash);
  const bool takes_one = takes_first_ && event.side == Side::Left;
  const std::size_t results =
      std::min<std::size_t>(store_.ripe(key, other(event.side)), takes_one ? 1 : SIZE_MAX);
  if (results > 0) tally_of(event.hash).exact += results;
  if (takes_first_) {
    last_partners_.clear();
    store_.visit_oldest(results, key, other(event.side),
                        [&](Slot slot) { last_partners_.push_back(store_.held()[slot].sequence); });
    for (std::size_t done = 0; !takes_one && done < results; ++done)
      store_.remove(store_.held().group(key, Side::Left).oldest);
    key = store_.find(KeyNumber{}, event.hash);
  }
  if (!interval_.waits(event.side) || (takes_one && results > 0)) return;
  store_.add(key, KeyNumber{}, EventNumber{},
             {event.time, event.hash, event.number, event.side, kDefaultAttributes});
  while (last_rank_ > 0 &&
         kAuditBytesPerTuple * store_.size() + kAuditBytesPerKey * store_.held().keys() > most_bytes_)
    halve();
}

[[gnu::cold]] void JoinAudit::halve() {
  last_rank_ /= 2;
  key_share_ /= 2;
  if (!tallies_.empty()) tallies_.erase(tallies_.begin());
  const HeldTuples& held = store_.held();
  for (const Side side : kSides) {
    for (Slot next = held.side(side).oldest; next != kNoSlot;) {
      const Slot slot = std::exchange(next, held[next].in_side.newer);
      if (rank_of(held.hash(held[slot].key)) > last_rank_) store_.remove(slot);
    }
  }
}

ResultTally& JoinAudit::tally_of(std::uint64_t hash) {
  const std::uint64_t rank = rank_of(hash);
  std::size_t halvings = 0;
  for (std::uint64_t last = last_rank_ / 2; last > 0 && rank <= last; last /= 2) ++halvings;
  return grown_to(grown_to(tallies_, halvings), mix(rank) % kGroups);
}

[[gnu::cold]] RecallEstimate JoinAudit::estimate() const {
  std::vector<ResultTally> groups(kGroups);
  for (const std::vector<ResultTally>& level : tallies_) {
    for (std::size_t at = 0; at < level.size(); ++at)
      groups[at] = {groups[at].exact + level[at].exact, groups[at].kept + level[at].kept};
  }
  return estimate_recall(groups, key_share_, takes_first_ ? std::nullopt : std::optional(all_kept_));
}

}  // namespace spillway
