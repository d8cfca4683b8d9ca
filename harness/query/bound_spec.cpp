#include <algorithm>

#include <spillway/harness/query/bound_spec.hpp>

namespace spillway {

SettingGroup bound_settings() {
  return {"Optimum",
          {{"objective", "results|archive",
            "archive: also seek the most tuples that meet all of their partners (default results)"},
           {"method", "auto|flow|price",
            "exact flow on small pieces and a price bracket on the rest (default), or only one"},
           {"gap", "SHARE", "stop once the bracket's ends are this close (default 1%)"},
           {"rounds", "N", "or after this many rounds of prices (default 1000)"},
           {"time-limit", "D",
            "end the searches this long after the start; bounds and sizes then depend on the machine"}}};
}

BoundSpec read_bound_spec(const Options& settings) {
  using enum offline::Method;
  BoundSpec spec{
      settings.choice<offline::Method>("method", {{"auto", Auto}, {"flow", Flow}, {"price", Price}})};
  spec.stop.gap = settings.has("gap") ? read_share(settings, "gap", settings.text("gap")) : spec.stop.gap;
  spec.stop.rounds = settings.count("rounds", spec.stop.rounds);
  if (const std::optional<Duration> limit = read_length(settings, "time-limit"))
    spec.stop.deadline = std::chrono::steady_clock::now() +
                         std::chrono::nanoseconds(static_cast<std::int64_t>(
                             std::min<Int128>(limit->billionths, Int128{kBillion} * kBillion)));
  const bool has_sizes = settings.has("size") || settings.has("size-of-row") || settings.has("budget");
  if (has_sizes && spec.method == Flow)
    refuse("`method` flow cannot weigh sizes, with which the optimum is NP-hard; leave it out for a bracket");
  return spec;
}

std::vector<SettingGroup> bound_join_settings() {
  return join_settings() + memory_settings(kUsualMemories) +
         bound_settings().with(
             {{"curve", "", "give the optimum for every memory size"},
              {"schedule", "FILE", "write when each tuple is dropped, as CSV"},
              {"replay", "FILE", "solve nothing, but run such a schedule through the operator"}});
}

BoundJoinSpec read_bound_join_spec(const Request& request) {
  const Options& settings = request.settings;
  BoundJoinSpec spec;
  spec.join = read_join_spec(request);
  spec.join.policies = {"exact"};  // none is run, so none should be prepared for
  spec.bound = read_bound_spec(settings);
  spec.is_curve = settings.has("curve");
  spec.schedule_path = read_output_path(request, "schedule");
  spec.replay_path = settings.text("replay");
  if (spec.is_curve && settings.has("memory"))
    refuse("`curve` gives every memory size; leave out it or `memory`");
  if (settings.has("schedule") && settings.has("replay"))
    refuse("give either `schedule` or `replay`, not both");
  if ((settings.has("schedule") || settings.has("replay")) && spec.join.memories.size() != 1)
    refuse("a schedule is for one memory size; give exactly one with `memory`");
  return spec;
}

std::vector<SettingGroup> bound_static_settings() {
  const SettingGroup choice{
      "Choice",
      {{"key", "COL[,COL]", "the join key, compared as text (default key)"},
       {"right-key", "COL[,COL]", "where the second file differs"},
       {"memory", "K[,K]", fmt::format("rows to keep, or shares of all rows (default {})", kUsualMemories)},
       {"row-bytes", "N", "what one row takes, so that memory can be given in bytes"},
       {"curve", "", message("list every size up to the largest `memory` (default: all rows)")},
       {"keep", "FILE", "write the rows to keep, as CSV"},
       {"seed", "N", "for the random choice (default 1)"},
       {"threads", "N", "for reading and solving (default: every core)"}}};
  return {choice, table_settings()};
}

StaticSpec read_static_spec(const Request& request) {
  const Options& settings = request.settings;
  if (request.operands.size() < 2) refuse("bound static takes two files or more: LEFT RIGHT [MORE...]");
  if (std::ranges::count(request.operands, "-") > 1)
    refuse("standard input can be only one of the relations");
  StaticSpec spec;
  spec.relations.by_rows = true;
  spec.relations.read = read_options(request);
  const ColumnSelector key = read_selector(settings, role::kKey, "key");
  for (std::uint32_t at = 0; at < request.operands.size(); ++at) {
    spec.relations.sources.push_back({request.operands[at], {}, at});
    spec.relations.sources.back().roles.add(role::kKey,
                                            at == 1 ? read_right_selector(settings, role::kKey, key) : key);
  }
  spec.is_curve = settings.has("curve");
  spec.memories = read_memory_sizes(settings, spec.is_curve ? "100%" : kUsualMemories);
  spec.keep_path = read_output_path(request, "keep");
  spec.seed = settings.count("seed", 1);
  if (settings.has("keep") && (!settings.has("memory") || spec.memories.size() != 1))
    refuse("`keep` is for one size; give exactly one with `memory`");
  return spec;
}

}  // namespace spillway
