#include <spillway/harness/query/bound_spec.hpp>
#include <spillway/harness/query/overload_spec.hpp>

namespace spillway {
namespace {

constexpr std::int64_t kUsualVirtualCost = 1000;
constexpr std::int64_t kMaxCost = kBillion / 10;  // so that Ctrl-C is seen in time
constexpr std::int64_t kMaxTarget = 3600 * kBillion;
constexpr TimeAxis kNanosecondAxis{.is_whole = false, .is_calendar = true, .unit = 0};

std::int64_t read_nanoseconds(const Options& settings, std::string_view name, std::int64_t otherwise,
                              std::int64_t least, std::int64_t most) {
  if (!settings.has(name)) return otherwise;
  const Duration duration = parse_duration(settings.text(name), settings.label(name));
  if ((!duration.has_unit && duration.billionths != 0) || duration.billionths < least ||
      duration.billionths > most) {
    refuse("{} is not a time from {} to {}; give it with a unit, as in 2us or 5ms", duration.origin,
           kNanosecondAxis.format_duration(least), kNanosecondAxis.format_duration(most));
  }
  return static_cast<std::int64_t>(duration.billionths);
}

ControllerChoice read_controller(const std::string& label, std::int64_t target_ns) {
  const EntryWords words{"controller", "controller", "controllers"};
  const ControllerEntry& entry = entry_named(controllers(), label, words);
  return choose(
      label, entry, kNanosecondAxis,
      [&](const Parameters& parameters) {
        entry.make({target_ns, parameters});
      },
      words);
}

}  // namespace

SettingGroup overload_settings(bool is_join) {
  SettingGroup group{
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
  if (!is_join) return group;
  return group.with({{"drop", "A[,B]", "which arrivals go: random (default), keys or semantic"},
                     {"no-bound", "", "on the virtual clock, leave out the most that any dropper could make"},
                     {"gap", "SHARE", "stop once the two ends of that are this close (default 1%)"},
                     {"rounds", "N", "or after this many rounds of prices (default 1000)"}});
}

std::optional<OverloadSpec> read_overload_spec(const Options& settings, bool is_join, BenchSpec& bench) {
  OverloadSpec spec;
  spec.clock =
      settings.choice<ClockKind>("clock", {{"wall", ClockKind::Wall}, {"virtual", ClockKind::Virtual}});
  const bool is_virtual = spec.clock == ClockKind::Virtual;
  bench.cost_ns =
      read_nanoseconds(settings, "cost", is_virtual ? kUsualVirtualCost : 0, is_virtual ? 1 : 0, kMaxCost);
  if (!is_virtual)
    forbid(settings, {"gap", "rounds"}, message("is for the optimum, which needs `clock` virtual"));
  if (!settings.has("offered-load")) {
    if (is_virtual)
      refuse("`clock` virtual simulates an overload; say how much with `offered-load`, such as 0.5,2,10");
    forbid(settings, {"arrivals", "controller", "target-latency", "drop"},
           message("has no effect without `offered-load`"));
    return std::nullopt;
  }
  forbid(settings, {"precision", "time-limit"},
         message("has no effect with `offered-load`, which makes one run"));
  forbid(settings, {"rate", "load"},
         message(
             "has no effect with `offered-load`, which sets the rate and lets the controller set the share"));

  for (const std::string& text : settings.number_list("offered-load")) {
    OfferedLoad& load = spec.loads.emplace_back();
    for (const std::string& step : split(text, ':'))
      load.steps.push_back(settings.as_number("offered-load", step, 1e-3, 1e4));
  }
  using enum Arrivals;
  spec.arrivals = settings.choice<Arrivals>(
      "arrivals", {{"constant", Constant}, {"poisson", Poisson}, {"bursty", Bursty}, {"trace", Trace}});
  spec.target_ns = read_nanoseconds(settings, "target-latency", spec.target_ns, 1, kMaxTarget);
  for (const std::string& label : settings.list("controller", "feedback"))
    spec.controllers.push_back(read_controller(label, spec.target_ns));
  for (const std::string& label : settings.list("drop", is_join ? "random" : ""))
    spec.droppers.push_back(&entry_named(droppers(), label, {"drop", "way to drop", "ways"}));
  if (is_join && is_virtual && !settings.has("no-bound")) spec.bound = read_bound_spec(settings).stop;
  if (settings.has("run-time")) spec.seconds = bench.method.seconds;
  return spec;
}

}  // namespace spillway
