#include <stdexcept>

#include <spillway/harness/cli/overload_flags.hpp>
#include <spillway/harness/cli/read_flags.hpp>
#include <spillway/harness/experiment/policy_parameters.hpp>

namespace spillway {
namespace {

constexpr std::int64_t kUsualVirtualCost = 1000;
constexpr std::int64_t kMostCost = kBillion / 10;  // so that Ctrl-C is seen in time
constexpr std::int64_t kMostTarget = 3600 * kBillion;
constexpr TimeAxis kNanosecondAxis{.is_whole = false, .is_calendar = true, .unit = 0};

std::int64_t read_nanoseconds(const Options& flags, std::string_view name, std::int64_t otherwise,
                              std::int64_t least, std::int64_t most) {
  if (!flags.has(name)) return otherwise;
  const Duration duration = parse_duration(flags.text(name), flags.label(name));
  if ((!duration.has_unit && duration.billionths != 0) || duration.billionths < least ||
      duration.billionths > most) {
    refuse("{} is not a time from {} to {}; give it with a unit, as in 2us or 5ms", duration.origin,
           kNanosecondAxis.spell_duration(least), kNanosecondAxis.spell_duration(most));
  }
  return static_cast<std::int64_t>(duration.billionths);
}

OfferedLoad read_load(const std::string& text) {
  OfferedLoad load;
  for (const std::string& step : split(text, ':')) {
    Options one;
    one.add("offered-load", step);
    load.steps.push_back(one.number("offered-load", 1, 1e-3, 1e4));
  }
  return load;
}

ControllerChoice read_controller(const std::string& label, std::int64_t target_ns) {
  const NamedOptions named = parse_named_options(label);
  const ControllerEntry& entry =
      entry_named(controllers(), named, {"--controller", "controller", "controllers"});
  ControllerChoice choice{label, &entry,
                          read_parameters(entry.info.parameters, named.options, kNanosecondAxis)};
  try {
    entry.make({target_ns, choice.parameters});
  } catch (const std::invalid_argument& error) {
    refuse("--controller {}: {}", in_quotes(label), error.what());
  }
  return choice;
}

}  // namespace

FlagGroup overload_flags(bool is_join) {
  FlagGroup group{
      "Overload",
      {{"offered-load", "L[,L]",
        "offer these multiples of the capacity in an open loop; 0.5:10:0.5 is one run in three steps"},
       {"arrivals", "constant|poisson|bursty|trace",
        "their rhythm; trace is the file's own (default constant)"},
       {"cost", "D", "busy work for each event that is not shed (default 0, or 1us on the virtual clock)"},
       {"controller", "A[,B]",
        "what decides how much to keep: none, tail-drop, codel, feedback (default feedback)"},
       {"target-latency", "D", "what the controllers aim to stay within (default 5ms)"},
       {"clock", "wall|virtual", "pinned threads (default), or repeatable simulated time"}}};
  if (is_join)
    group.flags.push_back({"drop", "A[,B]", "which arrivals go: random (default), keys or semantic"});
  return group;
}

std::optional<OverloadSpec> read_overload_spec(const Options& flags, bool is_join, BenchSpec& bench) {
  OverloadSpec spec;
  spec.clock = flags.choice<ClockKind>("clock", {{"wall", ClockKind::Wall}, {"virtual", ClockKind::Virtual}});
  const bool is_virtual = spec.clock == ClockKind::Virtual;
  bench.cost_ns =
      read_nanoseconds(flags, "cost", is_virtual ? kUsualVirtualCost : 0, is_virtual ? 1 : 0, kMostCost);
  if (!flags.has("offered-load")) {
    if (is_virtual)
      refuse("--clock virtual simulates an overload; say how much with --offered-load, such as 0.5,2,10");
    forbid(flags, {"arrivals", "controller", "target-latency", "drop"},
           "has no effect without --offered-load");
    return std::nullopt;
  }
  forbid(flags, {"rate", "load"},
         "has no effect with --offered-load, which sets the rate and lets the controller set the share");

  for (const std::string& load : flags.list("offered-load")) spec.loads.push_back(read_load(load));
  using enum Arrivals;
  spec.arrivals = flags.choice<Arrivals>(
      "arrivals", {{"constant", Constant}, {"poisson", Poisson}, {"bursty", Bursty}, {"trace", Trace}});
  spec.target_ns = read_nanoseconds(flags, "target-latency", spec.target_ns, 1, kMostTarget);
  for (const std::string& label : flags.list("controller", "feedback"))
    spec.controllers.push_back(read_controller(label, spec.target_ns));
  for (const std::string& label : flags.list("drop", is_join ? "random" : ""))
    spec.droppers.push_back(
        &entry_named(droppers(), parse_named_options(label), {"--drop", "way to drop", "ways"}));
  if (flags.has("run-time")) spec.seconds = bench.method.seconds;
  return spec;
}

}  // namespace spillway
