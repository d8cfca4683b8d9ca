// Each step in which memory is short has a price for one slot, or for one tuple of the mean size.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <spillway/baselines/offline/closure/scarcity.hpp>
#include <spillway/baselines/offline/step_prices.hpp>

namespace spillway::offline {
namespace {

// The most of any step's load, while loads are added to runs of steps.
class LoadTree {
 public:
  void reset(std::span<const std::int64_t> loads) {
    leaves_ = std::bit_ceil(loads.size() + 1);
    nodes_.assign(2 * leaves_, {});
    // A leaf has the change from the step before, so a run changes two.
    for (std::size_t step = 0; step < loads.size(); ++step) {
      const std::int64_t change = loads[step] - (step > 0 ? loads[step - 1] : 0);
      nodes_[leaves_ + step] = {change, change};
    }
    if (!loads.empty()) nodes_[leaves_ + loads.size()] = {-loads.back(), -loads.back()};
    for (std::size_t at = leaves_; --at > 0;) combine(at);
  }

  void add(std::size_t first, std::size_t end, std::int64_t load) {
    Node& opening = nodes_[first += leaves_];
    Node& closing = nodes_[end += leaves_];
    opening.most = opening.sum += load;
    closing.most = closing.sum -= load;
    while ((first /= 2) > 0) {
      combine(first);
      end /= 2;
      if (end != first) combine(end);
    }
  }

  [[nodiscard]] std::int64_t most() const { return nodes_[1].most; }

 private:
  struct Node {
    std::int64_t sum = 0;
    std::int64_t most = 0;  // of the sums from its start
  };

  void combine(std::size_t at) {
    const Node& earlier = nodes_[2 * at];
    const Node& later = nodes_[2 * at + 1];
    nodes_[at] = {earlier.sum + later.sum, std::max(earlier.most, earlier.sum + later.most)};
  }

  std::size_t leaves_ = 1;
  std::vector<Node> nodes_;
};

class ScarceMemory final : public Scarcity {
 public:
  ScarceMemory(const Choices& choices, std::span<const std::size_t> limit_by_pool, std::size_t steps,
               const std::function<Tenancy(std::uint32_t)>& tenancy_of) {
    // The pools' steps lie end to end.
    std::vector<Change> changes(limit_by_pool.size() * steps);
    double sizes = 0;
    stays_.reserve(choices.all.size());
    for (std::size_t at = 0; at < choices.all.size(); ++at) {
      const Tenancy tuple = tenancy_of(choices.all[at].event);
      const bool is_first = choices.starts_chain(at);
      const std::size_t origin = tuple.pool * steps;
      const std::size_t first = is_first ? origin + tuple.step : stays_.back().end;
      const std::size_t end = origin + tenancy_of(choices.all[at].until).step;
      stays_.push_back({first, end, static_cast<std::int64_t>(tuple.least_size),
                        static_cast<std::int64_t>(tuple.most_size)});
      changes[first].load += tuple.most_size;
      changes[first].has_arrival |= is_first;
      changes[end].load -= tuple.most_size;
      changes[end].has_exit = true;
      sizes += static_cast<double>(tuple.least_size);
    }
    mean_size_ = std::max<std::int64_t>(std::llround(sizes / static_cast<double>(stays_.size() + 1)), 1);
    keep_tight_steps(changes, limit_by_pool, steps);
    set_first_prices(all_gains(choices));
  }

  void find_costs(std::span<float> costs) const override {
    std::vector<double> price_before(prices_.size() + 1);
    for (std::size_t step = 0; step < prices_.size(); ++step)
      price_before[step + 1] = price_before[step] + prices_[step];
    for (std::size_t at = 0; at < stays_.size(); ++at)
      costs[at] = static_cast<float>((price_before[stays_[at].end] - price_before[stays_[at].first]) *
                                     slots_of(stays_[at]));
  }

  void move_prices(std::span<const float> made, std::size_t round) override {
    std::vector<double> changes(prices_.size() + 1);
    for (std::size_t at = 0; at < stays_.size(); ++at) {
      const double load = made[at] * static_cast<double>(stays_[at].least_size);
      changes[stays_[at].first] += load;
      changes[stays_[at].end] -= load;
    }
    const float rate = price_rate(round);
    double load = 0;
    for (std::size_t step = 0; step < prices_.size(); ++step) {
      load += changes[step];
      const auto limit = static_cast<double>(limits_[step]);
      const auto excess =
          static_cast<float>((load - limit) / std::max(limit, static_cast<double>(mean_size_)));
      const float change = price_change(excess, rate, momentum_[step], mean_square_[step]);
      prices_[step] = std::clamp(changed_price(prices_[step], change), least_price_, most_price_);
      price_sums_[step] += prices_[step];
    }
    ++prices_summed_;
  }

  // What a stay costs is rounded down, which can only raise the bound.
  Int128 settle_costs(std::span<Worth> costs) override {
    std::vector<Worth> price_before(prices_.size() + 1);
    double sum = 0;
    Int128 of_all = 0;
    for (std::size_t step = 0; step < prices_.size(); ++step) {
      sum += prices_summed_ > 0 ? std::exchange(price_sums_[step], 0) / static_cast<float>(prices_summed_)
                                : prices_[step];
      price_before[step + 1] = static_cast<Worth>(sum * kWholeGain);
      of_all += Int128{price_before[step + 1] - price_before[step]} * limits_[step];
    }
    prices_summed_ = 0;
    for (std::size_t at = 0; at < stays_.size(); ++at) {
      const Int128 cost =
          Int128{price_before[stays_[at].end] - price_before[stays_[at].first]} * stays_[at].least_size;
      costs[at] = static_cast<Worth>(
          std::min<Int128>(mean_size_ == 1 ? cost : cost / mean_size_, kMaxGains * kWholeGain));
    }
    return (of_all + mean_size_ - 1) / mean_size_;
  }

  void vacate() override {
    std::vector<std::int64_t> beyond_limits(limits_.size());
    std::ranges::transform(limits_, beyond_limits.begin(), std::negate());
    excess_.reset(beyond_limits);
  }

  bool take(std::uint32_t choice) override {
    add_load(stays_[choice], stays_[choice].most_size);
    if (excess_.most() <= 0) return true;
    give_back(choice);
    return false;
  }

  void give_back(std::uint32_t choice) override { add_load(stays_[choice], -stays_[choice].most_size); }

 private:
  // A choice's part of its tuple's stay.
  struct Stay {
    std::size_t first;
    std::size_t end;
    std::int64_t least_size;
    std::int64_t most_size;
  };

  struct Change {
    std::size_t load = 0;  // modulo 2^64
    bool has_arrival = false;
    bool has_exit = false;
  };

  [[nodiscard]] double slots_of(const Stay& stay) const {
    return static_cast<double>(stay.least_size) / static_cast<double>(mean_size_);
  }

  void add_load(const Stay& stay, std::int64_t load) {
    if (stay.first < stay.end) excess_.add(stay.first, stay.end, load);
  }

  // A step holds no more than the next unless a stay ends there, nor more than the last tight one unless a
  // tuple has come since.
  void keep_tight_steps(std::span<Change> changes, std::span<const std::size_t> limit_by_pool,
                        std::size_t steps) {
    std::vector<std::size_t> tight_before(changes.size());
    std::size_t load = 0;
    bool has_grown = false;
    for (std::size_t step = 0; step < changes.size(); ++step) {
      tight_before[step] = limits_.size();
      load += changes[step].load;
      has_grown = has_grown || changes[step].has_arrival;
      const std::size_t limit = limit_by_pool[step / steps];
      if (load <= limit || !has_grown || !changes[step + 1].has_exit) continue;
      limits_.push_back(static_cast<std::int64_t>(limit));
      has_grown = false;
    }
    for (Stay& stay : stays_) {
      stay.first = tight_before[stay.first];
      stay.end = tight_before[stay.end];
    }
  }

  // Prices start at what a slot earns per step when every choice is made.
  void set_first_prices(double gains) {
    double slot_steps = 1;
    for (const Stay& stay : stays_) slot_steps += static_cast<double>(stay.end - stay.first) * slots_of(stay);
    most_price_ = static_cast<float>(0x1p61 / kWholeGain / static_cast<double>(limits_.size() + 1));
    const float first_price = std::min(static_cast<float>(gains / slot_steps), most_price_);
    least_price_ = first_price * 1e-4F;
    prices_.assign(limits_.size(), first_price);
    for (std::vector<float>* by_step : {&momentum_, &mean_square_, &price_sums_})
      by_step->resize(limits_.size());
  }

  std::vector<Stay> stays_;
  std::int64_t mean_size_ = 1;
  // By tight step.
  std::vector<std::int64_t> limits_;
  std::vector<float> prices_;
  std::vector<float> momentum_;
  std::vector<float> mean_square_;
  std::vector<float> price_sums_;
  std::size_t prices_summed_ = 0;
  float least_price_ = 0;
  float most_price_ = 0;
  LoadTree excess_;
};

}  // namespace

std::unique_ptr<Scarcity> scarce_memory(const Choices& choices, std::span<const std::size_t> limit_by_pool,
                                        std::size_t steps,
                                        const std::function<Tenancy(std::uint32_t)>& tenancy_of) {
  return std::make_unique<ScarceMemory>(choices, limit_by_pool, steps, tenancy_of);
}

}  // namespace spillway::offline
