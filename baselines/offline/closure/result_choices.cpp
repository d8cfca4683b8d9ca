#include <numeric>

#include <spillway/baselines/multi/plain.hpp>
#include <spillway/baselines/offline/closure/result_choices.hpp>

namespace spillway::offline {
namespace {

// The exact join, whose subclasses hear of each arrival's results that count.
class ExactResults : public MultiListener {
 public:
  explicit ExactResults(const StreamsJoin& join)
      : join_(join), exact_({join.links}, std::make_unique<MultiFifo>()) {}

  void run(const StopRule& stop) { run_streams(join_, exact_, *this, stop.check); }

 protected:
  virtual void take(std::uint32_t event, std::uint64_t results, ResultFinder& finder) = 0;

  [[nodiscard]] const StreamsJoin& join() const { return join_; }
  [[nodiscard]] const HeldStreams& held() const { return exact_.held(); }

 private:
  void met(std::uint64_t results, ResultFinder& finder) final {
    if (held().now() >= join_.counted_from)
      take(static_cast<std::uint32_t>(exact_.counts().events - 1), results, finder);
  }

  const StreamsJoin& join_;
  MultiJoin exact_;
};

// What each key would take to list, and to split.
class KeyLoads final : public ExactResults {
 public:
  explicit KeyLoads(const StreamsJoin& join) : ExactResults(join) {
    for (const TraceEvent& event : join.events) ++grown_to(needs, event.key).events;
    visits = needs;
  }

  std::vector<KeyLoad> needs;
  std::vector<KeyLoad> visits;

 private:
  void take(std::uint32_t event, std::uint64_t results, ResultFinder& /*finder*/) override {
    const std::uint32_t key = join().events[event].key;
    needs[key].load += static_cast<double>(results) * static_cast<double>(held().streams());
    visits[key].load += held().size_of_key(held().find_key(key));
  }
};

class ChoiceMaker final : public ExactResults {
 public:
  ChoiceMaker(const StreamsJoin& join, Needs needs, const KeyLoads& loads, std::uint64_t most_listed)
      : ExactResults(join),
        needs_(needs),
        is_listed_(lightest_keys(loads.needs, static_cast<double>(most_listed))),
        is_countable_(lightest_keys(loads.needs, kMaxGains)),
        is_split_(lightest_keys(loads.visits, kVisitsPerNeed * static_cast<double>(most_listed))),
        last_choice_(join.events.size(), kNoEvent) {}

  // Puts each event's choices together.
  ResultChoices finish() && {
    Choices& choices = made_.choices;
    std::vector<std::uint32_t> next(last_choice_.size() + 1);
    for (const Choice& choice : choices.all) ++next[choice.event + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::vector<std::uint32_t> moved_to(choices.all.size());
    std::vector<Choice> sorted(choices.all.size());
    for (std::size_t at = 0; at < sorted.size(); ++at)
      sorted[moved_to[at] = next[choices.all[at].event]++] = choices.all[at];
    for (std::uint32_t& need : choices.needs) need = moved_to[need];
    choices.all = std::move(sorted);
    return std::move(made_);
  }

 private:
  static constexpr double kVisitsPerNeed = 32;

  void take(std::uint32_t event, std::uint64_t results, ResultFinder& finder) override {
    append(made_.results, results);
    const std::uint32_t key = join().events[event].key;
    if (is_listed_[key]) return list(event, finder);
    made_.lists_all = false;
    const bool has_processing = needs_ == Needs::Processing;
    if (!is_countable_[key] || !(is_split_[key] || has_processing)) return append(made_.unpriced, results);
    const std::size_t parts = !is_split_[key] ? 1 : held().streams() - (has_processing ? 0 : 1);
    if (has_processing) earn(choice_for(event, event), part_of_gains(results, parts));
    if (!is_split_[key]) return;
    finder.share_out(
        [&](Slot slot, std::uint64_t own) { earn(coarse_choice(slot, event), part_of_gains(own, parts)); });
  }

  void list(std::uint32_t arrival, ResultFinder& finder) {
    finder.list([&](std::span<const Slot> slots) {
      for (const Slot slot : slots) {
        if (slot != kNoSlot || needs_ == Needs::Processing)
          append(made_.choices.needs, choice_for(slot == kNoSlot ? arrival : event_in(slot), arrival));
      }
      made_.choices.end_gain();
    });
  }

  [[nodiscard]] std::uint32_t event_in(Slot slot) const {
    return static_cast<std::uint32_t>(held()[slot].sequence);
  }
  void earn(std::uint32_t choice, Worth worth) { made_.choices.all[choice].worth += worth; }

  std::uint32_t choice_for(std::uint32_t event, std::uint32_t arrival) {
    std::vector<Choice>& all = made_.choices.all;
    const std::uint32_t until = needs_ == Needs::Holding ? arrival : event;
    std::uint32_t& last = last_choice_[event];
    if (last != kNoEvent && all[last].until == until) return last;
    append(all, {event, until});
    return last = static_cast<std::uint32_t>(all.size() - 1);
  }

  // The tuple's last choice serves for a part of its life, or of the trace if that is shorter.
  std::uint32_t coarse_choice(Slot slot, std::uint32_t arrival) {
    const std::span<const TraceEvent> events = join().events;
    const std::uint32_t last = last_choice_[event_in(slot)];
    const Age life =
        std::min(join().links.reach(held()[slot].stream), elapsed(held()[slot].time, events.back().time));
    if (last != kNoEvent &&
        elapsed(events[made_.choices.all[last].until].time, held().now()) <= life / kCoarseStays)
      return last;
    return choice_for(event_in(slot), arrival);
  }

  Needs needs_;
  // By key.
  std::vector<bool> is_listed_;
  std::vector<bool> is_countable_;
  std::vector<bool> is_split_;
  std::vector<std::uint32_t> last_choice_;  // by event
  ResultChoices made_;
};

}  // namespace

std::uint64_t run_streams(const StreamsJoin& join, MultiJoin& on, MultiListener& listener,
                          const std::function<void()>& check) {
  constexpr std::uint64_t kEventsPerCheck = 1024;
  std::uint64_t results = 0;
  for (const auto& [time, key, side] : join.events) {
    if (on.counts().events % kEventsPerCheck == 0) check();
    const std::uint64_t made = on.push({time, key, nullptr, key, side}, listener);
    results += time >= join.counted_from ? made : 0;
  }
  return results;
}

ResultChoices result_choices(const StreamsJoin& join, Needs needs, const StopRule& stop,
                             std::optional<std::uint64_t> most_listed) {
  KeyLoads loads(join);
  loads.run(stop);
  ChoiceMaker maker(join, needs, loads, most_listed.value_or(needs_to_list(join.events.size())));
  maker.run(stop);
  return std::move(maker).finish();
}

}  // namespace spillway::offline
