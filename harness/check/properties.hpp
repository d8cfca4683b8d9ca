// The search for a small case that breaks a property, which joins and samplers share.
#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include <spillway/core/saved_state.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/harness/check/check.hpp>
#include <spillway/harness/check/trial.hpp>

namespace spillway {

template <class Case>
struct Property {
  const char* name;
  std::string (*fault)(const Case&);
  void (*prepare)(Case&) = nullptr;  // makes a random case one that the property speaks of
  bool compares_runs = false;        // so it says nothing of a policy that does not repeat itself
};

inline constexpr const char* kRepeats = "the same results from the same seed";
inline constexpr std::uint64_t kMaxCaseEvents = 400;

// As a restart would.
template <class Operator>
void copy_state(Operator& from, Operator& to) {
  saved_state::Writer writer(0);
  writer(from);
  const std::string saved = writer.finish();
  saved_state::Reader reader(saved, 0);
  reader(to);
  reader.finish();
}

// A Case has `events`, `show(PropertyOutcome&)` and `digest()` of what a run keeps. `draw(random, size)`
// makes one, and small ones come first.
template <class Case, class Draw>
PropertyOutcome check_property(const std::string& policy, const Property<Case>& property, const Draw& draw,
                               const CheckSpec& spec, const Context& context) {
  PropertyOutcome outcome{policy, property.name};
  Random random(spec.seed);
  for (std::uint64_t at = 0; at < spec.cases && outcome.fault.empty(); ++at) {
    Case whole = draw(random, 3 + kMaxCaseEvents * at * at / spec.cases / spec.cases);
    const auto part_of = [&](std::span<const std::size_t> places) {
      Case part = whole;
      if (!places.empty()) part.events.clear();
      for (const std::size_t place : places) part.events.push_back(whole.events[place]);
      if (property.prepare != nullptr) property.prepare(part);
      return part;
    };
    const auto trial_of = [&](std::span<const std::size_t> places) {
      return Trial([&property, part = part_of(places)] { return property.fault(part); });
    };
    outcome.fault = fault_of(trial_of({}), kSmallTrialLimit, context);
    if (outcome.fault.empty()) continue;
    // The less memory, the fewer events fill it.
    if constexpr (requires { whole.config.memory; }) {
      const std::size_t drawn = std::exchange(whole.config.memory, 0);
      while (whole.config.memory < drawn && fault_of(trial_of({}), kSmallTrialLimit, context).empty())
        ++whole.config.memory;
    }
    const std::vector<std::size_t> places = shrink(whole.events.size(), trial_of, context);
    // A fault that comes by chance may not come again.
    if (std::string again = fault_of(trial_of(places), kSmallTrialLimit, context); !again.empty())
      outcome.fault = std::move(again);
    part_of(places).show(outcome);
  }
  return outcome;
}

// The first must hold before the others can be tried.
template <class Case, class Draw>
std::vector<PropertyOutcome> check_properties(const std::string& policy,
                                              std::span<const Property<Case>> properties, const Draw& draw,
                                              const Trial& bounded, const CheckSpec& spec, Context& context) {
  const Trial digest = [&] {
    Random random(spec.seed);
    std::string text;
    for (int at = 0; at < 16; ++at) text += std::to_string(draw(random, kMaxCaseEvents).digest());
    return text;
  };
  const std::string first_digest = fault_of(digest, kSmallTrialLimit, context);
  const auto next_second = std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now());

  std::vector<PropertyOutcome> outcomes;
  context.begin("checking " + policy, properties.size() + 1);
  bool repeats = true;
  for (const Property<Case>& property : properties) {
    if (property.compares_runs && !repeats) continue;
    PropertyOutcome& outcome = outcomes.emplace_back(check_property(policy, property, draw, spec, context));
    if (!outcomes.front().fault.empty()) return outcomes;
    if (outcome.property == kRepeats) repeats = outcome.fault.empty();
    context.advance();
  }
  outcomes.push_back({policy, "bounded statistics", fault_of(bounded, kLongTrialLimit, context)});
  if (!repeats) return outcomes;
  // time() lags the precise clock by a tick.
  std::this_thread::sleep_until(next_second + std::chrono::milliseconds(20));
  if (fault_of(digest, kSmallTrialLimit, context) != first_digest)
    std::ranges::find(outcomes, kRepeats, &PropertyOutcome::property)->fault =
        "two runs with one seed differ if the clock has moved on; draw from the seed in the setup";
  return outcomes;
}

}  // namespace spillway
