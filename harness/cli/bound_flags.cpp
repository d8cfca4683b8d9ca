#include <spillway/harness/cli/bound_flags.hpp>
#include <spillway/harness/input/duration.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

double read_share(const std::string& text, std::string_view flag) {
  const std::optional<double> share = parse_quantity(text);
  if (!share || *share < 0 || *share > 1) {
    refuse("{}: {} is not a share from 0 to 100%; write it as 95% or 0.95", flag, in_quotes(text));
  }
  return *share;
}

FlagGroup bound_flags() {
  return {"Optimum",
          {{"method", "auto|flow|price",
            "exact flow on small pieces and a price bracket on the rest (default), or only one"},
           {"gap", "SHARE", "stop once the bracket's ends are this close (default 1%)"},
           {"rounds", "N", "or after this many rounds of prices (default 1000)"},
           {"time-limit", "D", "or after this long; the bounds then depend on the machine"}}};
}

BoundSpec read_bound_spec(const Options& flags) {
  using enum offline::Method;
  BoundSpec spec{flags.choice<offline::Method>("method", {{"auto", Auto}, {"flow", Flow}, {"price", Price}})};
  spec.stop.gap = flags.has("gap") ? read_share(flags.text("gap"), "--gap") : spec.stop.gap;
  spec.stop.rounds = flags.count("rounds", spec.stop.rounds);
  if (flags.has("time-limit")) {
    constexpr double kMostSeconds = 1e9;
    const Duration limit = parse_duration(flags.text("time-limit"), "--time-limit");
    if (limit.billionths < 0) refuse("{} is negative; give a time such as 30s", limit.origin);
    spec.seconds = std::min(static_cast<double>(limit.billionths) / 1e9, kMostSeconds);
  }
  return spec;
}

}  // namespace spillway
