// Of the events that fall due in any span, a worker can process at most (span + longest latency) / cost. Each
// event has a price, and the events above any level of price form spans, so the most that a worker can spend
// is a sum over those spans.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <spillway/baselines/offline/closure/scarcity.hpp>

namespace spillway::offline {
namespace {

// The longest latency of a worker that takes some of the events.
class LatencyTree {
 public:
  // Each leaf is an event, and `gaps` has the time since the one before.
  void reset(std::span<const std::int64_t> gaps) {
    leaves_ = std::bit_ceil(gaps.size() + 1);
    nodes_.assign(2 * leaves_, {});
    for (std::size_t at = 0; at < gaps.size(); ++at) nodes_[leaves_ + at] = {-gaps[at], -gaps[at], 0, 0};
    for (std::size_t at = leaves_; --at > 0;) combine(at);
  }

  void add_work(std::size_t event, std::int64_t work) {
    Node& leaf = nodes_[event += leaves_];
    leaf = {leaf.all + work, leaf.from_start + work, leaf.to_end + work, leaf.most + work};
    while ((event /= 2) > 0) combine(event);
  }

  [[nodiscard]] std::int64_t longest() const { return nodes_[1].most; }

 private:
  // The most by which a run of events has more work than time. One from the start counts the gap before it.
  struct Node {
    std::int64_t all = 0;
    std::int64_t from_start = 0;
    std::int64_t to_end = 0;
    std::int64_t most = 0;
  };

  void combine(std::size_t at) {
    const Node& earlier = nodes_[2 * at];
    const Node& later = nodes_[2 * at + 1];
    nodes_[at] = {earlier.all + later.all, std::max(earlier.from_start, earlier.all + later.from_start),
                  std::max(later.to_end, earlier.to_end + later.all),
                  std::max({earlier.most, later.most, earlier.to_end + later.from_start})};
  }

  std::size_t leaves_ = 1;
  std::vector<Node> nodes_;
};

// Replaces the values by the slopes of the shortest path that follows their running sum, from that sum itself
// down to `slack` below it, and ends at the lowest. So they are levelled as far as a backlog of that size
// allows. It is the taut string of Davies and Kovac (2001).
void level(std::span<double> values, double slack) {
  struct Point {
    double x;
    double y;
  };
  const auto slope = [](const Point& from, const Point& to) { return (to.y - from.y) / (to.x - from.x); };
  // Each is the part of a hull that is still ahead, from the string's last corner.
  std::array<std::vector<Point>, 2> hulls{{{{0, 0}}, {{0, 0}}}};
  std::array<std::size_t, 2> corner{};
  const auto pull_to = [&](const Point& from, const Point& to) {
    std::fill(values.begin() + std::llround(from.x), values.begin() + std::llround(to.x), slope(from, to));
  };
  const auto add = [&](std::size_t own, const Point& point) {
    const double sign = own == 0 ? 1 : -1;
    std::vector<Point>& hull = hulls[own];
    while (hull.size() > corner[own] + 1 &&
           sign * slope(hull[hull.size() - 2], point) <= sign * slope(hull[hull.size() - 2], hull.back()))
      hull.pop_back();
    const std::vector<Point>& opposite = hulls[1 - own];
    for (std::size_t& at = corner[1 - own];
         hull.size() == corner[own] + 1 && at + 1 < opposite.size() && opposite[at + 1].x < point.x &&
         sign * slope(opposite[at], point) <= sign * slope(opposite[at], opposite[at + 1]);
         ++at)
      pull_to(opposite[at], hull.back() = opposite[at + 1]);
    hull.push_back(point);
  };
  double sum = 0;
  for (std::size_t at = 0; at < values.size(); ++at) {
    sum += values[at];
    const auto x = static_cast<double>(at + 1);
    add(0, {x, sum});
    add(1, {x, sum - slack});
  }
  for (std::size_t at = corner[1]; at + 1 < hulls[1].size(); ++at) pull_to(hulls[1][at], hulls[1][at + 1]);
}

class ScarceTime final : public Scarcity {
 public:
  ScarceTime(const Choices& choices, const Worker& worker)
      : cost_(worker.cost), latency_(worker.longest_latency) {
    constexpr std::int64_t kBlocksPerBacklog = 32;
    constexpr std::size_t kFewestBlocks = 256;
    const std::size_t count = choices.all.size();
    for (const Choice& choice : choices.all) due_.push_back(worker.due[choice.event]);
    block_ = std::max<std::size_t>(
        std::min(static_cast<std::size_t>(latency_ / cost_ / kBlocksPerBacklog), count / kFewestBlocks), 1);
    const double first_price = std::log(all_gains(choices) / static_cast<double>(count + 1) + 1e-9);
    least_log_price_ = first_price - 10;
    log_prices_.assign((count + block_ - 1) / block_, first_price);
    price_sums_.resize(log_prices_.size());
    last_changes_.resize(log_prices_.size());
    if (count > 0)
      load_ =
          std::max(static_cast<double>(count) / events_in(due_.back() - due_.front() + latency_ + 1), 1.0);
  }

  void find_costs(std::span<float> costs) const override {
    for (std::size_t block = 0; block < log_prices_.size(); ++block)
      std::ranges::fill(part_of(costs, block), static_cast<float>(price_of(block)));
  }

  // A step along each block's excess, with momentum, and then the levelling that a backlog allows.
  void move_prices(std::span<const float> made, std::size_t round) override {
    constexpr double kFirstRate = 0.3;
    constexpr double kRoundsToHalfRate = 6;
    constexpr double kMomentumKeptOnTurning = 0.35;
    const double rate = kFirstRate * std::sqrt(load_) / (1 + static_cast<double>(round) / kRoundsToHalfRate) /
                        static_cast<double>(block_);
    const std::vector<double> before = log_prices_;
    for (std::size_t block = 0; block < log_prices_.size(); ++block) {
      double excess = 0;
      for (const float one : part_of(made, block)) excess += one;
      const std::size_t next = std::min((block + 1) * block_, due_.size() - 1);
      // A pause can clear the backlog, and no more.
      excess -= std::min(events_in(due_[next] - due_[block * block_]),
                         events_in(latency_) + static_cast<double>(block_));
      log_prices_[block] += rate * excess + last_changes_[block];
    }
    level(log_prices_, rate * events_in(latency_));
    for (std::size_t block = 0; block < log_prices_.size(); ++block) {
      log_prices_[block] = std::clamp(log_prices_[block], least_log_price_, kMostLogPrice);
      const double change = log_prices_[block] - before[block];
      const bool is_turning = (change - last_changes_[block]) * last_changes_[block] < 0;
      last_changes_[block] = is_turning ? kMomentumKeptOnTurning * change : change;
      price_sums_[block] += price_of(block);
    }
    ++prices_summed_;
  }

  Int128 settle_costs(std::span<Worth> costs) override {
    for (std::size_t block = 0; block < log_prices_.size(); ++block) {
      const double price =
          prices_summed_ > 0 ? std::exchange(price_sums_[block], 0) / prices_summed_ : price_of(block);
      std::ranges::fill(part_of(costs, block), static_cast<Worth>(price * kWholeGain));
    }
    prices_summed_ = 0;
    struct Level {
      Worth price;
      std::size_t first;
    };
    std::vector<Level> open{{0, 0}};
    Int128 most = 0;
    for (std::size_t end = 0; end <= costs.size(); ++end) {
      Level level{end < costs.size() ? costs[end] : 0, end};
      while (open.back().price > level.price) {
        const Level closed = open.back();
        open.pop_back();
        level.first = closed.first;
        const std::int64_t events = std::min((due_[end - 1] - due_[closed.first] + latency_) / cost_,
                                             static_cast<std::int64_t>(end - closed.first));
        most += Int128{closed.price - std::max(level.price, open.back().price)} * events;
      }
      if (level.price > open.back().price) open.push_back(level);
    }
    return most;
  }

  void vacate() override {
    std::vector<std::int64_t> gaps(due_.size());
    for (std::size_t at = 1; at < due_.size(); ++at) gaps[at] = due_[at] - due_[at - 1];
    latencies_.reset(gaps);
  }

  bool take(std::uint32_t choice) override {
    latencies_.add_work(choice, cost_);
    if (latencies_.longest() <= latency_) return true;
    give_back(choice);
    return false;
  }

  void give_back(std::uint32_t choice) override { latencies_.add_work(choice, -cost_); }

 private:
  static constexpr double kMostLogPrice = 26;  // under kMaxGains

  [[nodiscard]] double events_in(std::int64_t time) const {
    return static_cast<double>(time) / static_cast<double>(cost_);
  }
  [[nodiscard]] double price_of(std::size_t block) const { return std::exp(log_prices_[block]); }

  template <class Value>
  [[nodiscard]] std::span<Value> part_of(std::span<Value> by_choice, std::size_t block) const {
    return by_choice.subspan(block * block_, std::min(block_, by_choice.size() - block * block_));
  }

  std::int64_t cost_;
  std::int64_t latency_;
  std::vector<std::int64_t> due_;  // by choice
  std::size_t block_ = 1;          // the choices that share a price
  double load_ = 1;
  double least_log_price_ = 0;
  std::vector<double> log_prices_;
  std::vector<double> last_changes_;
  std::vector<double> price_sums_;
  double prices_summed_ = 0;
  LatencyTree latencies_;
};

}  // namespace

std::unique_ptr<Scarcity> scarce_time(const Choices& choices, const Worker& worker) {
  return std::make_unique<ScarceTime>(choices, worker);
}

}  // namespace spillway::offline
