#include <algorithm>

#include <spillway/harness/query/compare_spec.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// A sample leaves out whole keys, whose rows would pass for gaps in a source that has several.
void require_sources_within_keys(const TraceSpec& trace) {
  for (const SourceSpec& file : trace.sources) {
    const std::vector<std::string> source = file.roles.selector(role::kSource).columns;
    for (const std::string& key : file.roles.selector(role::kKey).columns) {
      if (source.empty() || std::ranges::find(source, key) != source.end()) continue;
      refuse(
          "`sample-keys` leaves out rows, which `cadence` would count as missed reports; add {} to `source`, "
          "or leave out `sample-keys`",
          in_quotes(key));
    }
  }
}

}  // namespace

std::vector<SettingGroup> compare_join_settings() {
  const SettingGroup comparison{
      "Comparison",
      {{"seeds", "N", "run each policy with N seeds, and give the mean and spread"},
       {"sample-keys", "1/N",
        "estimate from this share of the keys, in one sample per seed (default 5 seeds)"},
       {"target-recall", "R[,R]",
        "find the memory, and Flink's and Kafka Streams' settings, for each, such as 95%,99%"},
       {"no-bound", "", "leave out the optimum"}}};
  const Setting partitions{"partitions", "N", "split the keys by hash, and the memory evenly (default 1)"};
  return join_settings() + shedding_settings(kUsualMemories).with({partitions}) + comparison +
         bound_settings();
}

CompareSpec read_compare_spec(const Request& request) {
  constexpr std::size_t kUsualSamples = 5;
  const Options& settings = request.settings;
  CompareSpec spec;
  spec.join = read_join_spec(request);
  KeySample& sample = spec.join.trace.sample;
  sample.share = settings.number("sample-keys", 1, 1e-12, 1);
  if (sample.is_partial()) {
    require_sources_within_keys(spec.join.trace);
    forbid(settings, {"budget"},
           message("cannot be estimated from `sample-keys`, since a policy's statistics do not shrink with "
                   "the sample"));
    forbid(settings, {"function", "value"},
           message("cannot be estimated from `sample-keys`, which leaves other errors in each cell"));
  }
  spec.partitions = settings.count("partitions", 1, 1, 4096);
  sample.samples = spec.seeds = settings.count("seeds", sample.is_partial() ? kUsualSamples : 1, 1, 10'000);
  sample.seed = spec.join.seed;
  spec.finds_bounds = !settings.has("no-bound");
  spec.bound = read_bound_spec(settings);
  for (const std::string& target : settings.number_list("target-recall"))
    spec.target_recalls.push_back(read_share(settings, "target-recall", target));
  return spec;
}

}  // namespace spillway
