#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>

#include <spillway/harness/cli/aggregate_flags.hpp>
#include <spillway/harness/cli/join_flags.hpp>
#include <spillway/harness/cli/read_flags.hpp>
#include <spillway/harness/shed/shed_aggregate.hpp>
#include <spillway/harness/shed/shed_join.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr const char* kOperand = "one file (default: standard input)";

// The flags of compare that cannot work on a live stream, and why.
constexpr std::array<std::array<std::string_view, 2>, 4> kNotLive{{
    {"rows", "pairs the sides by position, so one side could have to wait without limit"},
    {"warm-up", "only changes what is counted, and a filter writes every result"},
    {"workload", "makes no rows to write, whereas spillway generate can be piped in"},
    {"fill", "makes up readings that have no row, and waits without limit for a gap to end"},
}};

std::vector<FlagGroup> for_live_use(std::vector<FlagGroup> groups, FlagGroup shedding) {
  for (FlagGroup& group : groups) {
    std::erase_if(group.flags, [](const Flag& flag) { return flag.name.starts_with("right-"); });
    for (Flag& flag : group.flags) {
      if (flag.name == "lateness")
        flag.help = "put rows up to D behind in order, and drop later ones (default 0)";
      if (flag.name == "threads") flag.help = "for reading a file (default: every core)";
      for (const auto& [name, why] : kNotLive) {
        if (flag.name == name) flag.help = fmt::format("refused here: it {}", why);
      }
    }
  }
  shedding.flags.push_back(
      {"quality-wait", "N", "the most rows that wait for derived quality (default 250k)"});
  shedding.flags.push_back(plugin_flag());
  groups.insert(groups.begin(), std::move(shedding));
  return groups;
}

Call with_one_stream(Call call) {
  for (const auto& [name, why] : kNotLive) forbid(call.flags, {name}, why);
  if (call.operands.empty()) call.operands = {"-"};
  std::error_code ignored;
  if (call.operands.size() > 1 || std::filesystem::is_directory(call.operands.front(), ignored))
    refuse("{} reads one stream in time order; merge the files by time, and pipe them in", call.command);
  return call;
}

std::string one_value(const Options& flags, std::string_view name, std::string_view example) {
  const std::vector<std::string> values = flags.list(name);
  if (values.size() != 1) refuse("give one {0}, as in {0} {1}", flags.label(name), example);
  return values.front();
}

std::string read_policy(const Options& flags, const std::string& usual) {
  return flags.has("policy") ? one_value(flags, "policy", usual) : usual;
}

std::size_t read_most_waiting(const Options& flags) {
  return flags.count("quality-wait", 250'000, 0, UINT32_MAX);
}

template <class Shed>
void run_and_sum_up(Shed shed) {
  try {
    const std::string summary = shed();
    std::cerr << "spillway: " << printable(summary) << '\n';
  } catch (const UserError& error) {
    // Policies are chosen by the code of compare, which names its own flag.
    constexpr std::string_view kTheirs = "--policies";
    const std::string_view message = error.what();
    if (message.starts_with(kTheirs)) refuse("--policy{}", message.substr(kTheirs.size()));
    throw;
  }
}

void join(const Call& call) {
  const Options& flags = call.flags;
  ShedJoinSpec spec{read_join_spec(with_one_stream(call), {}), wanted_by(flags, "source", {}),
                    read_most_waiting(flags)};
  if (one_value(flags, "memory", "1000").ends_with('%'))
    refuse(
        "--memory: a share of the exact join's peak is not known until the stream ends; give a count of "
        "tuples, as in --memory 1000");
  spec.join.policies = {read_policy(flags, "adaptive")};
  run_and_sum_up([&] { return shed_join(spec, call.console); });
}

void aggregate(const Call& call) {
  const Options& flags = call.flags;
  ShedAggregateSpec spec{read_aggregate_spec(with_one_stream(call), {}), flags.has("answers"),
                         flags.text("weight-column", "weight"), read_most_waiting(flags)};
  one_value(flags, "load", "5");
  if (spec.wants_answers) forbid(flags, {"weight-column"}, "has no effect with --answers");
  spec.aggregate.policies = {read_policy(flags, "balanced")};
  run_and_sum_up([&] { return shed_aggregate(spec, call.console); });
}

}  // namespace

Command shed_join_command() {
  const FlagGroup shedding{"Shedding",
                           {{"memory", "M", "the most tuples that are held"},
                            {"row-bytes", "N", "what one tuple takes, so that memory can be given in bytes"},
                            {"policy", "NAME", "see spillway list (default adaptive)"}}};
  return {.name = "shed join",
          .summary = "Join the two sides of a live stream in bounded memory, and write the joined rows",
          .operands = kOperand,
          .example = "shed join --window 1h --memory 1000 < events.csv",
          .groups = for_live_use(join_flags(), shedding),
          .run = &join};
}

Command shed_aggregate_command() {
  const FlagGroup shedding{
      "Shedding",
      {{"load", "L", "one tuple in L may be kept"},
       {"policy", "NAME", "see spillway list (default balanced)"},
       {"weight-column", "NAME", "what the added column is called (default weight)"},
       {"answers", "", "write each window's estimate and interval, rather than the rows"}}};
  return {.name = "shed aggregate",
          .summary = "Thin out a live stream, and write the kept rows with their weights",
          .operands = kOperand,
          .example = "shed aggregate --value temp --group origin --every 1d --load 5 < weather.csv",
          .groups = for_live_use(aggregate_flags(), shedding),
          .run = &aggregate};
}

}  // namespace spillway
