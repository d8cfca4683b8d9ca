// A join that its caller feeds, with any policy, one event or one table at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include <spillway/core/join/batch_join.hpp>
#include <spillway/harness/push/carried_columns.hpp>
#include <spillway/harness/push/join_batch.hpp>
#include <spillway/harness/push/pushed_clock.hpp>
#include <spillway/harness/query/join_spec.hpp>

namespace spillway {

// A call that refuses its input has changed nothing. After any other exception the step is half done, and
// every later call is refused.
class PushedJoin {
 public:
  using Rows = PerSide<std::vector<std::int64_t>>;

  // What one call did. Tuples are named by their sides and rows.
  struct Outcome {
    Rows results;  // side by side; -1 for the partner that an outer join's row lacks
    Rows held;     // of the call's own rows
    Rows gone;     // of the earlier ones
  };

  // The request has pushed_join_settings(), and no operands.
  explicit PushedJoin(Request request);
  PushedJoin(const PushedJoin&) = delete;
  PushedJoin& operator=(const PushedJoin&) = delete;

  // An empty key makes no event. Rows are counted for each side.
  const Outcome& push(Side side, const PushedTime& time, std::string_view key, const Attributes& attributes);
  const Outcome& finish();
  const Outcome& set_memory(std::size_t tuples);

  // One table with both sides, or one for each. Gives the results' rows, counted over all the tables that
  // came in the same place, and then the carried columns.
  BuiltTable push_tables(const std::vector<std::string>& names, std::shared_ptr<const GivenTables> tables,
                         bool is_last, Context& context, const std::function<void()>& poll);

  [[nodiscard]] std::int64_t next_row(Side side) const { return next_rows_[side]; }
  [[nodiscard]] std::size_t memory() const { return memory_; }
  [[nodiscard]] std::size_t size() const { return held_.size(); }
  [[nodiscard]] const JoinCounts& counts() const { return join_->counts(); }

 private:
  struct Tuple {
    std::int64_t row;
    std::uint32_t key;
    Side side;
  };

  [[nodiscard]] JoinSpec spec_for(std::vector<std::string> operands) const;
  [[nodiscard]] Tuple tuple_of(std::uint64_t event) const;
  void require_whole() const;
  // Feeds the batch, and then calls `last`.
  const Outcome& run(const std::function<void()>& poll, const std::function<void()>& last);
  void end_stream();
  void take_log();
  void release_idle_keys();

  Request request_;
  JoinSpec spec_;
  std::vector<std::string> operands_;  // for which that was last read
  PushedClock clock_;
  std::size_t memory_;
  PushedKeys keys_;
  std::unique_ptr<BatchJoin> join_;
  PerSide<CarriedColumns> carried_;
  PerSide<std::int64_t> next_rows_;
  absl::flat_hash_map<std::uint64_t, Tuple> held_;  // by event, of the earlier batches

  JoinBatch batch_;
  std::uint64_t first_event_ = 0;
  std::vector<std::uint8_t> has_left_;  // by event of the batch
  JoinLog log_{.wants_pairs = true};
  Outcome outcome_;
  RoomWatch room_;
  bool is_half_done_ = false;
  bool has_ended_ = false;
};

}  // namespace spillway
