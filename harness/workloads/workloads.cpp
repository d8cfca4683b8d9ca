#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/workloads/kinds.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {
namespace {

std::vector<std::string> names_of(std::span<const Workload> items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Workload& item : items) names.emplace_back(item.name);
  return names;
}

}  // namespace

std::span<const Workload> all_workloads() {
  static const std::array kWorkloads{zipf_workload(), drift_workload(), lag_workload(), bursty_workload(),
                                     stations_workload()};
  return kWorkloads;
}

std::span<const Workload> workloads() { return all_workloads().first(all_workloads().size() - 1); }

void generate(const NamedOptions& workload, std::uint64_t seed, const EventSink& sink) {
  const std::span<const Workload> known = all_workloads();
  const auto found = std::ranges::find(known, std::string_view(workload.name), &Workload::name);
  if (found == known.end()) {
    refuse("there is no workload {}; {}", in_quotes(workload.name),
           suggest(workload.name, names_of(known), "workloads"));
  }
  require_known_parameters(workload.options, found->parameters);
  found->generate(workload.options, seed, sink);
}

}  // namespace spillway
