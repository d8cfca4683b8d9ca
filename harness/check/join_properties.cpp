#include <algorithm>

#include <spillway/harness/check/properties.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/key_table.hpp>
#include <spillway/harness/trace/side_names.hpp>

namespace spillway {
namespace {

struct CheckedEvent {
  Time time;
  std::uint32_t key;
  Side side;
  Attributes attributes;
};

std::string key_text(std::uint32_t key) { return fmt::format("k{}", key); }

struct JoinCase {
  const PolicyChoice* policy;
  JoinConfig config;  // as it would be typed: `memory` is in bytes if tuples have sizes
  bool has_sizes = false;
  std::vector<CheckedEvent> events{};

  [[nodiscard]] std::uint64_t digest() const;
  void show(PropertyOutcome& outcome) const {
    outcome.command = "compare join";
    outcome.trace = fmt::format("time,side,key,weight,completeness{}\n", has_sizes ? ",size" : "");
    for (const auto& [time, key, side, attributes] : events) {
      outcome.trace +=
          fmt::format("{},{},{},{},{}{}\n", time, name_of(side), key_text(key), attributes.weight,
                      attributes.completeness, has_sizes ? fmt::format(",{}", attributes.size) : "");
    }
    Options& settings = outcome.settings;
    settings.add("between", fmt::format("{},{}", config.interval.lower, config.interval.upper));
    settings.add("memory", std::to_string(config.memory));
    settings.add("seed", std::to_string(config.seed));
    for (const char* column : {"weight", "completeness"}) settings.add(column, column);
    if (has_sizes) settings.add("size", "size");
    if (config.step == StepRule::Tick) settings.add("step", "tick");
    if (config.split == Split::Even) settings.add("split", "even");
    if (config.match == Match::First) settings.add("match", "first");
  }
};

// One join of a case, fed a stretch at a time.
class CaseJoin {
 public:
  CaseJoin(const JoinCase& own, const JoinPolicyEntry& entry, std::size_t row_bytes = 0) {
    for (const CheckedEvent& event : own.events) {
      events_.push_back(
          {event.time, hash_key(key_text(event.key)), &event.attributes, event.key, event.side});
      future_.add(events_.back().hash, event.side);
    }
    JoinConfig config = own.config;
    config.seed = derive_seed(config.seed, 0);
    config.row_bytes = row_bytes;
    if (own.has_sizes) config.bytes = std::exchange(config.memory, kUnlimited);
    join_ = entry.make({config, own.policy->parameters, entry.info.sees_future ? &future_ : nullptr});
  }
  explicit CaseJoin(const JoinCase& own) : CaseJoin(own, *own.policy->entry) {}

  void feed(std::size_t first, std::size_t end) {
    join_->push(std::span(events_).subspan(first, end - first), &log_);
  }
  // Its results from here on, in order.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> finish(std::size_t first = 0) {
    log_.pairs.clear();
    feed(first, events_.size());
    join_->end_tick(&log_);
    std::vector<std::pair<std::uint64_t, std::uint64_t>> pairs;
    pairs.reserve(log_.pairs.size());
    for (const auto [left, right] : log_.pairs) pairs.emplace_back(left, right);
    return pairs;
  }
  // The events that were shed, in order.
  [[nodiscard]] std::vector<std::uint64_t> shed() const {
    std::vector<std::uint64_t> events;
    for (const JoinLog::Exit& exit : log_.exits) {
      if (exit.why == Departure::Shed) events.push_back(exit.event);
    }
    return events;
  }
  BatchJoin& join() { return *join_; }

 private:
  std::vector<JoinEvent> events_;
  KeyCounts future_;
  std::unique_ptr<BatchJoin> join_;
  JoinLog log_{.wants_pairs = true};
};

std::uint64_t JoinCase::digest() const {
  CaseJoin run(*this);
  run.finish();
  std::uint64_t hash = 0;
  for (const std::uint64_t event : run.shed()) hash = mix(hash + event + 1);
  return hash;
}

JoinCase draw_join_case(const PolicyChoice& policy, Random& random, std::uint64_t size) {
  const auto below = [&](std::uint64_t bound) { return static_cast<Time>(random.below(bound)); };
  const Time lower = below(3) == 0 ? 0 : below(size / 2 + 2) * (below(4) == 0 ? 1 : -1);
  JoinCase own{&policy,
               {{lower, std::max<Time>(lower, 0) + below(size / 2 + 2)}, random.below(size / 8 + 3)}};
  own.config.seed = 1 + random.below(100);
  if (below(2) == 0) {
    own.config.step = below(3) == 0 ? StepRule::Tick : StepRule::Tuple;
    own.config.split = below(3) == 0 ? Split::Even : Split::Shared;
    own.config.match = below(4) == 0 ? Match::First : Match::All;
    own.has_sizes = below(4) == 0;
  }
  if (own.has_sizes) own.config.memory *= 3;
  const std::uint64_t keys = 1 + random.below(size / 4 + 2);
  for (Time time = 0; own.events.size() < size; time += below(3)) {
    own.events.push_back({time,
                          static_cast<std::uint32_t>(random.below(1 + random.below(keys))),
                          side_for(random.below(2)),
                          {.weight = static_cast<double>(below(5)),
                           .completeness = static_cast<double>(below(5)) / 4,
                           .size = own.has_sizes ? 1 + random.below(5) : 1}});
  }
  return own;
}

// The operator checks each victim.
std::string fault_of_victims(const JoinCase& own) {
  CaseJoin(own).finish();
  return "";
}

// A lower limit asks for several at once, with no arrival among them.
std::string fault_of_halving(const JoinCase& own) {
  CaseJoin run(own);
  run.finish();
  if (!own.has_sizes) run.join().resize(own.config.memory / 2, nullptr);
  return "";
}

std::string difference(CaseJoin& one, CaseJoin& other, std::string_view which) {
  if (one.finish() != other.finish() || one.shed() != other.shed())
    return fmt::format("{} shed different tuples", which);
  return "";
}

std::string fault_of_repeating(const JoinCase& own) {
  CaseJoin first(own);
  CaseJoin second(own);
  return difference(first, second, "two runs with one seed");
}

void give_room(JoinCase& own) {
  CaseJoin exact(own, exact_join());
  exact.finish();
  const JoinCounts& counts = exact.join().counts();
  own.config.memory =
      (own.has_sizes ? counts.peak_bytes : counts.peak_memory) * (own.config.split == Split::Even ? 2 : 1);
}

std::string fault_of_loss(const JoinCase& own) {
  CaseJoin run(own);
  const std::size_t made = run.finish().size();
  const std::size_t all = CaseJoin(own, exact_join()).finish().size();
  return made == all
             ? ""
             : fmt::format("it made {} of {}, with room for every tuple", made, count_of(all, "result"));
}

void make_plain(JoinCase& own) {
  own.config = {own.config.interval, own.config.memory, StepRule::Tuple, Split::Shared, own.config.seed};
  own.has_sizes = false;
}

// Counting bytes takes the general store, and changes nothing else.
std::string fault_of_store(const JoinCase& own) {
  CaseJoin chosen(own);
  CaseJoin general(own, *own.policy->entry, 1);
  return difference(chosen, general, "the store of its kStore and the general one");
}

std::string fault_of_restoring(const JoinCase& own) {
  const std::size_t half = own.events.size() / 2;
  CaseJoin whole(own);
  CaseJoin restored(own);
  whole.feed(0, half);
  copy_state(whole.join(), restored.join());
  if (whole.finish(half) == restored.finish(half) &&
      whole.join().counts().shed == restored.join().counts().shed)
    return "";
  return fmt::format(
      "saved after {} and restored, it goes on otherwise; name every member that changes in serialize()",
      count_of(half, "event"));
}

std::string fault_of_statistics(const PolicyChoice& policy, std::uint32_t keys, std::string_view stream) {
  const KeyCounts no_future;
  const std::unique_ptr<BatchJoin> join =
      policy.entry->make({{{-1000, 1000}, 100}, policy.parameters, &no_future});
  std::uint32_t next = 0;
  const auto feed = [&](std::size_t events) {
    for (; events > 0; --events, ++next) {
      const JoinEvent event{next, mix(next / 2 % keys), nullptr, next / 2 % keys, side_for(next % 2)};
      join->push({&event, 1}, nullptr);
    }
    return join->statistics_bytes();
  };
  return fault_of_growth(feed, stream);
}

}  // namespace

std::vector<PropertyOutcome> check_policy(const PolicyChoice& policy, const CheckSpec& spec,
                                          Context& context) {
  std::vector<Property<JoinCase>> properties{
      {"valid victims", &fault_of_victims},
      {"valid victims if memory is then halved", &fault_of_halving},
      {kRepeats, &fault_of_repeating},
      {"no loss when everything fits", &fault_of_loss, &give_room},
      {"the same results on either store", &fault_of_store, &make_plain, true}};
  if (policy.entry->saves_state)
    properties.push_back({"the same results when restored", &fault_of_restoring, nullptr, true});
  const auto draw = [&](Random& random, std::uint64_t size) { return draw_join_case(policy, random, size); };
  std::vector<PropertyOutcome> outcomes = check_properties<JoinCase>(
      policy.label, properties, draw,
      [&] { return fault_of_statistics(policy, 5000, "5,000 keys that come in turn"); }, spec, context);
  if (!outcomes.back().fault.empty()) return outcomes;
  const Trial on_new_keys = [&] {
    return fault_of_statistics(policy, UINT32_MAX, "keys that never come back");
  };
  outcomes.push_back({.policy = policy.label,
                      .property = "bounded on ever new keys",
                      .fault = fault_of(on_new_keys, kLongTrialLimit, context)});
  // Growing is what prob does too, but stopping is not.
  if (outcomes.back().fault.empty() || outcomes.back().fault.starts_with(kGrowthFault))
    outcomes.back().lacked_by = "prob";
  return outcomes;
}

}  // namespace spillway
