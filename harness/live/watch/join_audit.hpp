#pragma once

#include <cstdint>
#include <vector>

#include <spillway/core/join/join_event.hpp>
#include <spillway/core/join/stores/linked_store.hpp>
#include <spillway/harness/live/watch/recall_estimate.hpp>

namespace spillway {

// Joins a sample of the keys exactly, by their times and hashes alone, and counts how many of those results
// the real join made. It halves the sample whenever it outgrows its bytes.
class JoinAudit {
 public:
  JoinAudit(const JoinConfig& config, double key_share, std::size_t most_bytes);

  // Each event as it is given to the real join, with how many came before it.
  void add(const JoinEvent& event, std::uint64_t number) {
    if (rank_of(event.hash) <= last_rank_) pending_.push_back({event.time, event.hash, number, event.side});
  }

  // The real join's results, in their order.
  void count_pair(std::uint64_t left, std::uint64_t right, std::uint64_t hash) {
    ++all_kept_;
    if (rank_of(hash) <= last_rank_) count_sampled_pair(left, right, hash);
  }

  // All the results of the events so far were counted.
  void end_batch();

  [[nodiscard]] RecallEstimate estimate() const;

  void serialize(StateArchive& archive) { archive(last_rank_, key_share_, all_kept_, store_, tallies_); }

 private:
  static constexpr std::size_t kGroups = 1024;

  struct Event {
    Time time;
    std::uint64_t hash;
    std::uint64_t number;
    Side side;
  };

  // The sample is the keys of lowest rank.
  [[nodiscard]] std::uint64_t rank_of(std::uint64_t hash) const { return mix(hash ^ salt_); }

  void count_sampled_pair(std::uint64_t left, std::uint64_t right, std::uint64_t hash);
  void join_through(std::uint64_t number);
  void join(const Event& event);
  void halve();
  ResultTally& tally_of(std::uint64_t hash);

  Interval interval_;
  bool takes_first_;
  std::size_t most_bytes_;
  std::uint64_t salt_;
  double key_share_;
  std::uint64_t last_rank_;
  std::uint64_t all_kept_ = 0;
  LinkedStore<KeyNumber, EventNumber> store_;
  // By how many more halvings a key would last, and then by group. A halving thus forgets just its own keys.
  std::vector<std::vector<ResultTally>> tallies_;
  std::vector<Event> pending_;
  std::size_t joined_ = 0;                    // of those
  std::vector<std::uint64_t> last_partners_;  // under Match::First: of the last one joined, in order
};

}  // namespace spillway
