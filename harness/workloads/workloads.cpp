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

template <class Named>
std::vector<std::string> names_of(std::span<const Named> items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) names.emplace_back(item.name);
  return names;
}

}  // namespace

std::span<const Workload> workloads() {
  static const std::array kWorkloads{zipf_workload(), drift_workload(), lag_workload(), bursty_workload()};
  return kWorkloads;
}

void generate(const NamedOptions& workload, std::uint64_t seed, const EventSink& sink) {
  const std::span<const Workload> known = workloads();
  const auto found = std::ranges::find(known, std::string_view(workload.name), &Workload::name);
  if (found == known.end()) {
    refuse("there is no workload {}; {}", in_quotes(workload.name),
           suggest(workload.name, names_of(known), "workloads"));
  }
  require_known(workload.options, names_of(found->parameters));
  found->generate(workload.options, seed, sink);
}

}  // namespace spillway
