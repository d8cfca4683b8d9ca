#include <array>

#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/query/live_spec.hpp>

namespace spillway {
namespace {

// The settings of compare that cannot work on a live stream, and why.
constexpr std::array<std::array<std::string_view, 2>, 4> kNotLive{{
    {"rows", "pairs the sides by position, so one side could have to wait without limit"},
    {"warm-up", "only changes what is counted, and a filter writes every result"},
    {"workload", "makes no rows to write, whereas spillway generate can be piped in"},
    {"fill", "makes up readings that have no row, and waits without limit for a gap to end"},
}};

std::vector<SettingGroup> for_live_use(std::vector<SettingGroup> groups, SettingGroup shedding) {
  for (SettingGroup& group : groups) {
    for (Setting& entry : group.settings) {
      if (entry.name == "lateness")
        entry.help = "put rows up to D behind in order, and drop later ones (default 0)";
      if (entry.name == "threads") entry.help = "for reading a file (default: every core)";
      if (const std::string_view why = why_not_live(entry.name); !why.empty())
        entry.help = fmt::format("refused here: it {}", why);
    }
  }
  shedding.settings.push_back(
      {"quality-wait", "N", "the most rows that wait for derived quality (default 250k)"});
  shedding.settings.push_back(
      {"idle", "D", "go on without a silent pipe once another input has waited this long (default: never)"});
  shedding.settings.push_back(plugin_setting());
  groups.insert(groups.begin(), std::move(shedding));
  return groups;
}

Request as_live_request(Request request) {
  for (const auto& [name, why] : kNotLive) forbid(request.settings, {name}, why);
  if (request.operands.empty()) request.operands = {"-"};
  constexpr std::size_t kMaxInputs = 16;
  if (request.operands.size() > kMaxInputs)
    refuse("{} takes {} inputs at most; give files with the same columns as a folder, or as a glob in quotes",
           request.command, kMaxInputs);
  return request;
}

std::string one_value(const Options& settings, std::string_view name, std::string_view example) {
  const std::vector<std::string> values = settings.number_list(name);
  if (values.size() != 1) refuse("give one {0}, as in {0} {1}", settings.label(name), example);
  return values.front();
}

std::string read_policy(const Options& settings, const std::string& usual) {
  return settings.has("policy") ? one_value(settings, "policy", usual) : usual;
}

LiveSpec read_live_spec(const Options& settings) {
  return {settings.count("quality-wait", 250'000, 0, UINT32_MAX), read_period(settings, "idle")};
}

}  // namespace

std::string_view why_not_live(std::string_view name) {
  for (const auto& [refused, why] : kNotLive) {
    if (refused == name) return why;
  }
  return {};
}

std::vector<SettingGroup> shed_join_settings() {
  return for_live_use(join_settings(),
                      {"Shedding",
                       {{"memory", "M", "the most tuples that are held, or with sizes their bytes"},
                        {"row-bytes", "N", "what one tuple takes, so that memory can be given in bytes"},
                        {"policy", "NAME", "see spillway list (default adaptive)"}}});
}

ShedJoinSpec read_shed_join_spec(const Request& request) {
  const Options& settings = request.settings;
  ShedJoinSpec spec;
  spec.join = read_join_spec(as_live_request(request), {});
  spec.live = read_live_spec(settings);
  const char* limit = settings.has("budget") ? "budget" : "memory";
  if (one_value(settings, limit, "1000").ends_with('%'))
    refuse(
        "{0}: a share of the exact join's peak is not known until the stream ends; give a count of {1}, as "
        "in {0} 1000",
        settings.label(limit), spec.join.rules.limits_bytes() ? "bytes" : "tuples");
  if (spec.join.query)
    forbid(settings, {"outer"}, message("writes rows, and `function` writes answers in their place"));
  forbid(settings, {"tolerance"}, "scores against the exact answers, which a filter does not have");
  spec.join.policies = {read_policy(settings, std::string(kDefaultJoinPolicy))};
  return spec;
}

std::vector<SettingGroup> shed_aggregate_settings() {
  return for_live_use(aggregate_settings(),
                      {"Shedding",
                       {{"load", "L", "one tuple in L may be kept"},
                        {"policy", "NAME", "see spillway list (default balanced)"},
                        {"weight-column", "NAME", "what the added column is called (default weight)"},
                        {"answers", "", "write each window's estimate and interval, rather than the rows"}}});
}

ShedAggregateSpec read_shed_aggregate_spec(const Request& request, const Context& context) {
  const Options& settings = request.settings;
  ShedAggregateSpec spec;
  spec.aggregate = read_aggregate_spec(as_live_request(request), {}, context);
  spec.wants_answers = settings.has("answers");
  spec.weight_column = settings.text("weight-column", spec.weight_column);
  spec.live = read_live_spec(settings);
  one_value(settings, "load", "5");
  if (spec.wants_answers) forbid(settings, {"weight-column"}, message("has no effect with `answers`"));
  spec.aggregate.policies = {read_policy(settings, "balanced")};
  return spec;
}

}  // namespace spillway
