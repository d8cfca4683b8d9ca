#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <queue>
#include <span>
#include <vector>

#include <spillway/harness/experiment/join/join_job.hpp>

namespace spillway {

// By event, how many events later its last counted partner comes, or 0. It serves every run of a job, and is
// worked out when the first of them sheds.
class LastPartners {
 public:
  explicit LastPartners(const JoinJob& job) : job_(job) {}

  [[nodiscard]] std::span<const std::uint32_t> by_event() const;

 private:
  const JoinJob& job_;
  mutable std::once_flag once_;
  mutable std::vector<std::uint32_t> found_;
};

// Counts the tuples of a run that met all of their partners. A pair is lost exactly when its earlier tuple
// was shed before the later one came.
class ArchiveScore {
 public:
  ArchiveScore(const JoinJob& job, const LastPartners& last_partners);

  // Goes on through the trace up to `end`. The exits are the shed events of the trace, in order of `seen`.
  void advance(std::size_t end, std::span<const JoinLog::Exit> exits);

  [[nodiscard]] std::uint64_t complete() const;

 private:
  // Of the shed tuples of one side and key that are old enough to match.
  struct Shed {
    Time latest_deadline = kEarliest;
    bool has_any = false;
  };

  void note_ripe(const TraceEvent& tuple);
  void meet_until(std::size_t end);

  const JoinJob& job_;
  const LastPartners& last_partners_;
  std::span<const std::uint32_t> to_last_partner_;  // once a tuple has been shed
  PerSide<Age> reach_;
  Age delay_;
  std::vector<PerSide<Shed>> shed_;  // by key
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> too_young_;
  std::vector<std::uint64_t> has_missed_;  // a bit for each event
  std::size_t next_ = 0;
};

}  // namespace spillway
