// The processes that mpirun or srun started. Rank 0 plans, stores and hands out runs, and does some itself.
#pragma once

#include <memory>
#include <vector>

#include <spillway/harness/sweep/runner.hpp>

namespace spillway {

class Ranks {
 public:
  // One rank, unless a launcher started several. Throws UserError if they then cannot reach each other.
  // One that `may_work_alone` joins others only under mpirun, and only if they all have its shard.
  Ranks(bool may_work_alone, std::uint64_t shard);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  // On rank 0, it lets the others go.
  ~Ranks();

  [[nodiscard]] bool leads() const { return rank_ == 0; }
  [[nodiscard]] bool are_several() const { return size_ > 1; }

  // For rank 0: the other ranks. Throws UserError if one has another build.
  [[nodiscard]] std::vector<std::unique_ptr<Runner>> others() const;
  // For the others: does what rank 0 hands out, until that is all.
  static void serve();

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace spillway
