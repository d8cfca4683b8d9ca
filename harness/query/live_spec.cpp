#include <array>
#include <filesystem>

#include <fnmatch.h>

#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/query/live_spec.hpp>
#include <spillway/harness/query/memory_size.hpp>

namespace spillway {
namespace {

// The settings of compare that cannot work on a live stream, and why.
constexpr std::array<std::array<std::string_view, 2>, 5> kNotLive{{
    {"rows", "pairs the sides by position, so one side could have to wait without limit"},
    {"warm-up", "only changes what is counted, and a filter writes every result"},
    {"workload", "makes no rows to write, whereas spillway generate can be piped in"},
    {"fill", "makes up readings that have no row, and waits without limit for a gap to end"},
    {"truth", "only scores the answers, which a filter does not do"},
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
  SettingGroup unattended{"Running",
                          {{"out", "FILE", "where to write (default: standard output)"},
                           {"state", "DIR", "keep checkpoints there, and go on from the last one"},
                           {"checkpoint-every", "D", "by the wall clock (default 10s)"},
                           {"metrics", "FILE", "keep Prometheus metrics there, renewed each second"}}};
  groups.insert(groups.begin(), {std::move(shedding), std::move(unattended)});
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

// Those that change no row, or only name a place, may differ after a restart. So may `skip-bad`, which a bad
// row advises.
std::map<std::string, std::string> identity_of(const Request& request, const std::string& policy) {
  std::map<std::string, std::string> identity;
  for (const std::string& name : request.settings.names())
    identity[name] = joined(request.settings.all(name), " ");
  for (const char* name : {"state", "checkpoint-every", "metrics", "threads", "idle", "skip-bad", "plugin"})
    identity.erase(name);
  for (const char* name : {"out", "rejects"}) {
    if (identity.contains(name)) identity[name] = "FILE";
  }
  identity["policy"] = policy;
  identity[""] = fmt::format("{} of {}", request.command, count_of(request.operands.size(), "input"));
  return identity;
}

std::filesystem::path place_of(const std::string& path) {
  std::error_code unreadable;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unreadable), unreadable);
}

void require_apart(const Options& settings, const char* one, const char* other) {
  const auto place = [&](const char* name) { return place_of(settings.text(name)); };
  if (settings.has(one) && settings.has(other) && place(one) == place(other) &&
      !std::filesystem::is_character_file(place(one)))
    refuse("{} and {} both name {}; give each its own", settings.label(one), settings.label(other),
           settings.text(one));
}

// A restart would take what it has written for input.
void require_outside_inputs(const Request& request, const char* name) {
  std::error_code unreadable;
  const std::filesystem::path own = place_of(request.settings.text(name));
  for (const std::string& operand : request.operands) {
    const bool is_below = std::filesystem::is_directory(operand, unreadable) &&
                          own.string().starts_with((place_of(operand) / "").string());
    if (is_below || (!std::filesystem::exists(operand, unreadable) &&
                     fnmatch(place_of(operand).c_str(), own.c_str(), FNM_PATHNAME) == 0))
      refuse("{} {} would be read as a part of {} after a restart; put it elsewhere",
             request.settings.label(name), request.settings.text(name), operand);
  }
}

LiveSpec read_live_spec(Request request, const std::string& policy) {
  constexpr Int128 kUsualPeriod = 10 * kBillion;
  Options& settings = request.settings;
  if (settings.text("out") == "-") settings.remove("out");
  if (!settings.has("state")) forbid(settings, {"checkpoint-every"}, message("needs `state` DIR"));
  const std::array files{"out", "rejects", "metrics", "state"};
  for (std::size_t one = 0; one < files.size(); ++one) {
    if (settings.has(files.at(one)) && settings.text(files.at(one)).empty())
      refuse("{} is empty; give a path", settings.label(files.at(one)));
    if (settings.has("state") && settings.has(files.at(one))) require_outside_inputs(request, files.at(one));
    for (std::size_t other = 0; other < one; ++other) require_apart(settings, files.at(other), files.at(one));
  }
  const Int128 period = read_period(settings, "checkpoint-every").value_or(Duration{kUsualPeriod}).billionths;
  LiveSpec live{.most_waiting = settings.count("quality-wait", 250'000, 0, UINT32_MAX),
                .idle = read_period(settings, "idle"),
                .out = read_output_path(request, "out"),
                .metrics = read_output_path(request, "metrics"),
                .state = settings.text("state"),
                .checkpoint_every =
                    std::chrono::nanoseconds(static_cast<std::int64_t>(std::min<Int128>(period, kLatest))),
                .identity = identity_of(request, policy)};
  if (!settings.has("budget")) return live;
  if (one_value(settings, "budget", "200MB").ends_with('%'))
    refuse("`budget` cannot be a share here; give bytes, as in `budget` 200MB");
  live.budget = read_byte_sizes(settings, "").front().tuples;
  return live;
}

}  // namespace

std::string_view why_not_live(std::string_view name) {
  for (const auto& [refused, why] : kNotLive) {
    if (refused == name) return why;
  }
  return {};
}

std::vector<SettingGroup> shed_join_settings() {
  return for_live_use(
      join_settings(),
      {"Shedding",
       {{"memory", "M", "the most tuples that are held, or with sizes their bytes"},
        {"row-bytes", "N", "what one tuple takes, so that memory can be given in bytes"},
        {"policy", "NAME", "see spillway list (default adaptive)"},
        {"audit", "P%", "join that share of the keys exactly, and report the recall with an interval"}}});
}

ShedJoinSpec read_shed_join_spec(const Request& request) {
  const Options& settings = request.settings;
  ShedJoinSpec spec;
  spec.join = read_join_spec(as_live_request(request), {});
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
  spec.live = read_live_spec(as_live_request(request), spec.join.policies.front());
  if (settings.has("audit")) spec.audit = read_share(settings, "audit", settings.text("audit"));
  return spec;
}

std::vector<SettingGroup> shed_aggregate_settings() {
  return for_live_use(
      aggregate_settings(),
      {"Shedding",
       {{"load", "L", "one tuple in L may be kept"},
        {"policy", "NAME", "see spillway list (default balanced)"},
        {"budget", "BYTES",
         "the most memory for groups, open windows and waiting rows; idle groups go first"},
        {"weight-column", "NAME", "what the added column is called (default weight)"},
        {"answers", "", "write each window's estimate and interval, rather than the rows"},
        {"all-windows", "", "among those, write the windows in which nothing was kept too"}}});
}

ShedAggregateSpec read_shed_aggregate_spec(const Request& request, const Context& context) {
  const Options& settings = request.settings;
  ShedAggregateSpec spec;
  // A door with a tolerance keeps what that needs, whatever the load.
  const bool needs_load = settings.has("load") || !has_tolerance(settings);
  spec.aggregate = read_aggregate_spec(as_live_request(request), needs_load ? "" : "1", context);
  spec.wants_all_windows = settings.has("all-windows");
  spec.wants_answers = settings.has("answers");
  spec.weight_column = settings.text("weight-column", spec.weight_column);
  if (needs_load) one_value(settings, "load", "5");
  if (!spec.wants_answers) forbid(settings, {"all-windows"}, message("needs `answers` too"));
  if (settings.has("prior-weight"))
    forbid(settings, {"weight-column"},
           message("has no effect with `prior-weight`, whose column takes the new weight"));
  if (spec.wants_answers) forbid(settings, {"weight-column"}, message("has no effect with `answers`"));
  spec.aggregate.policies = {read_policy(settings, "balanced")};
  spec.live = read_live_spec(as_live_request(request), spec.aggregate.policies.front());
  return spec;
}

}  // namespace spillway
