#include <algorithm>
#include <cmath>

#include <spillway/harness/check/properties.hpp>
#include <spillway/harness/experiment/measures.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr Time kCheckedWindow = 20;

struct CheckedReading {
  Time time;
  std::uint32_t group;
  double value;
  Quality quality;
};

struct SamplerCase {
  const SamplerChoice* sampler;
  std::uint64_t load;
  std::uint64_t seed;
  std::vector<CheckedReading> events{};

  [[nodiscard]] std::uint64_t digest() const;
  void show(PropertyOutcome& outcome) const {
    outcome.command = "compare aggregate";
    outcome.trace = "time,group,value,accuracy\n";
    for (const auto& [time, group, value, quality] : events)
      outcome.trace += fmt::format("{},g{},{},{}\n", time, group, value, quality.accuracy);
    for (const auto& [name, value] : {std::pair<const char*, std::string>{"group", "group"},
                                      {"accuracy", "accuracy"},
                                      {"confidence", "0"},
                                      {"completeness", "1"},
                                      {"every", std::to_string(kCheckedWindow)},
                                      {"load", std::to_string(load)},
                                      {"seed", std::to_string(seed)},
                                      {"seeds", "1"}})
      outcome.settings.add(name, value);
  }
};

std::unique_ptr<BatchAggregate> make_sampler(const SamplerChoice& sampler, std::uint64_t load,
                                             std::uint64_t seed) {
  return sampler.entry->make({.rate = 1 / static_cast<double>(load),
                              .seed = seed,
                              .windows = Windows(kCheckedWindow),
                              .parameters = sampler.parameters});
}

class CaseSampler {
 public:
  explicit CaseSampler(const SamplerCase& own) : aggregate_(make_sampler(*own.sampler, own.load, own.seed)) {
    // Groups are numbered in the order in which they first come.
    std::map<std::uint32_t, std::uint32_t> numbers;
    for (const CheckedReading& event : own.events) {
      const std::uint32_t group = numbers.try_emplace(event.group, numbers.size()).first->second;
      readings_.push_back({event.time, event.value, group, group, &event.quality});
    }
  }

  void feed(std::size_t first, std::size_t end) {
    aggregate_->push(std::span(readings_).subspan(first, end - first), log_);
  }
  // The readings kept from here on, with their weights.
  std::vector<std::pair<std::uint64_t, double>> finish(std::size_t first = 0) {
    log_.kept.clear();
    feed(first, readings_.size());
    aggregate_->finish(log_);
    std::vector<std::pair<std::uint64_t, double>> kept;
    kept.reserve(log_.kept.size());
    for (const auto [reading, weight] : log_.kept) kept.emplace_back(reading, weight);
    return kept;
  }
  BatchAggregate& aggregate() { return *aggregate_; }

 private:
  std::unique_ptr<BatchAggregate> aggregate_;
  std::vector<Reading> readings_;
  AggregateLog log_{.wants_kept = true};
};

std::uint64_t SamplerCase::digest() const {
  std::uint64_t hash = 0;
  for (const auto& [reading, weight] : CaseSampler(*this).finish()) hash = mix(hash + reading + 1);
  return hash;
}

SamplerCase draw_sampler_case(const SamplerChoice& sampler, Random& random, std::uint64_t size) {
  SamplerCase own{&sampler, 2 + random.below(9), 1 + random.below(100)};
  const std::uint64_t groups = 1 + random.below(5);
  for (Time time = 0; own.events.size() < size; time += static_cast<Time>(random.below(3))) {
    own.events.push_back({time,
                          static_cast<std::uint32_t>(random.below(groups)),
                          static_cast<double>(random.below(21)) - 5,
                          {.accuracy = static_cast<double>(random.below(4))}});
  }
  return own;
}

// A plug-in's operator checks each weight.
std::string fault_of_weights(const SamplerCase& own) {
  CaseSampler(own).finish();
  return "";
}

std::string fault_of_resampling(const SamplerCase& own) {
  CaseSampler first(own);
  CaseSampler second(own);
  return first.finish() == second.finish()
             ? ""
             : "two runs with one seed kept different readings, or gave them other weights";
}

std::string fault_of_full_rate(const SamplerCase& own) {
  const auto kept = CaseSampler(own).finish();
  const auto whole = std::ranges::count(kept, 1.0, &std::pair<std::uint64_t, double>::second);
  if (std::cmp_equal(whole, own.events.size())) return "";
  return fmt::format("it kept {} of {} with the weight 1, at a rate of 1", whole,
                     count_of(own.events.size(), "reading"));
}

std::string fault_of_restored_sampler(const SamplerCase& own) {
  const std::size_t half = own.events.size() / 2;
  CaseSampler whole(own);
  CaseSampler restored(own);
  whole.feed(0, half);
  copy_state(whole.aggregate(), restored.aggregate());
  if (whole.finish(half) == restored.finish(half)) return "";
  return fmt::format(
      "saved after {} and restored, it goes on otherwise; name every member that changes in serialize()",
      count_of(half, "reading"));
}

// Noise in four groups, for as long as is asked.
class LongStream {
 public:
  static constexpr std::size_t kStretch = 200'000;

  // Of a stretch's readings.
  struct Shares {
    double kept = 0;
    double weight = 0;
  };

  explicit LongStream(const SamplerChoice& sampler) : aggregate_(make_sampler(sampler, 4, 1)) {}

  Shares feed(std::size_t events) {
    Shares shares;
    for (std::size_t at = 0; at < events; ++at, log_.answers.clear(), log_.kept.clear()) {
      const auto group = static_cast<std::uint32_t>(time_ % 4);
      const Quality quality{.accuracy = random_.unit()};
      const Reading reading{time_++, random_.unit(), group, group, &quality};
      aggregate_->push({&reading, 1}, log_);
      for (const auto [place, weight] : log_.kept) {
        shares.kept += 1 / static_cast<double>(events);
        shares.weight += weight / static_cast<double>(events);
      }
    }
    return shares;
  }
  BatchAggregate& aggregate() { return *aggregate_; }

 private:
  std::unique_ptr<BatchAggregate> aggregate_;
  AggregateLog log_{.wants_kept = true, .wants_answers = false};
  Random random_{1};
  Time time_ = 0;
};

std::string fault_of_sampler_statistics(const SamplerChoice& sampler) {
  LongStream stream(sampler);
  const auto feed = [&](std::size_t events) {
    stream.feed(events);
    return std::size_t{0};
  };
  return fault_of_growth(feed, "a stream of four groups at load 4");
}

std::string fault_of_rate(const SamplerChoice& sampler) {
  LongStream stream(sampler);
  const auto fault_at = [&](double rate, std::string_view when) {
    const double kept = stream.feed(LongStream::kStretch).kept;
    return kept <= rate * kMostOverRate && kept >= rate / kMostOverRate
               ? ""
               : fmt::format("it kept {:.3f} of {} readings {} {}", kept, with_commas(LongStream::kStretch),
                             when, rate);
  };
  if (std::string fault = fault_at(0.25, "at a rate of"); !fault.empty()) return fault;
  stream.aggregate().set_rate(0.1);
  return fault_at(0.1, "after set_rate() with");
}

std::string fault_of_total_weight(const SamplerChoice& sampler) {
  const double weight = LongStream(sampler).feed(LongStream::kStretch).weight;
  if (std::abs(weight - 1) <= 0.1) return "";
  return fmt::format(
      "its weights add up to {:.3g} times the readings, so sums and counts are biased; give 1 / p to one "
      "kept with the probability p",
      weight);
}

}  // namespace

std::vector<PropertyOutcome> check_sampler(const SamplerChoice& sampler, const CheckSpec& spec,
                                           Context& context) {
  std::vector<Property<SamplerCase>> properties{
      {"valid weights", &fault_of_weights},
      {kRepeats, &fault_of_resampling},
      {"no loss when everything fits", &fault_of_full_rate, [](SamplerCase& own) { own.load = 1; }}};
  if (sampler.entry->saves_state)
    properties.push_back({"the same results when restored", &fault_of_restored_sampler, nullptr, true});
  const auto draw = [&](Random& random, std::uint64_t size) {
    return draw_sampler_case(sampler, random, size);
  };
  std::vector<PropertyOutcome> outcomes = check_properties<SamplerCase>(
      sampler.label, properties, draw, [&] { return fault_of_sampler_statistics(sampler); }, spec, context);
  if (!outcomes.front().fault.empty()) return outcomes;
  const auto report = [&](const char* property, std::string (*fault)(const SamplerChoice&),
                          const char* lacked_by) {
    outcomes.push_back({.policy = sampler.label,
                        .property = property,
                        .fault = fault_of([&] { return fault(sampler); }, kLongTrialLimit, context),
                        .lacked_by = lacked_by});
  };
  report("keeps its rate", &fault_of_rate, "max-dq-paper");
  // A series is rebuilt from its corners, which have no weights.
  const Design design = sampler.entry->info.design;
  if (design == Design::Independent || design == Design::Spread)
    report("weights add up to the count", &fault_of_total_weight, "window-drop");
  return outcomes;
}

}  // namespace spillway
