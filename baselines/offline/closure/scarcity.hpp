// What the choices compete for, with a price on each part of it.
#pragma once

#include <functional>
#include <memory>

#include <spillway/baselines/offline/closure/choices.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway::offline {

// All spans are by choice.
class Scarcity {
 public:
  Scarcity() = default;
  Scarcity(const Scarcity&) = delete;
  Scarcity& operator=(const Scarcity&) = delete;
  virtual ~Scarcity() = default;

  // At the present prices, in gains.
  virtual void find_costs(std::span<float> costs) const = 0;
  // Raises them where the choices, each made to that extent, take too much, and lowers them elsewhere.
  virtual void move_prices(std::span<const float> made, std::size_t round) = 0;
  // At the mean of the prices since the last call, in whole parts. Returns no less than any choices that fit
  // together can cost.
  virtual Int128 settle_costs(std::span<Worth> costs) = 0;

  // For packing choices, from none.
  virtual void vacate() = 0;
  // False, and nothing is taken, if it does not fit beside those so far.
  virtual bool take(std::uint32_t choice) = 0;
  virtual void give_back(std::uint32_t choice) = 0;
};

// What holding one event's tuple takes.
struct Tenancy {
  std::uint32_t step = 0;  // of the event. A tuple takes its room from there up to the step of its exit
  std::uint32_t pool = 0;
  // These differ where tuples share some bytes. The first is priced, and the second packed.
  std::size_t least_size = 1;
  std::size_t most_size = 1;
};

// The choices must outlive either.
std::unique_ptr<Scarcity> scarce_memory(const Choices& choices, std::span<const std::size_t> limit_by_pool,
                                        std::size_t steps,
                                        const std::function<Tenancy(std::uint32_t)>& tenancy_of);

// One worker, which takes its events in order.
struct Worker {
  std::span<const std::int64_t> due;  // by event
  std::int64_t cost = 1;              // of each event that it processes
  std::int64_t longest_latency = 1;   // from when one is due until it is done
};

std::unique_ptr<Scarcity> scarce_time(const Choices& choices, const Worker& worker);

// The gains that the choices could earn in all.
double all_gains(const Choices& choices);

}  // namespace spillway::offline
