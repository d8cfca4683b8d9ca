#include <spillway/algorithms/multi/adaptive.hpp>
#include <spillway/baselines/multi/by_shares.hpp>
#include <spillway/baselines/multi/plain.hpp>
#include <spillway/core/multi/batch_multi_join.hpp>
#include <spillway/harness/policies/built_in.hpp>

namespace spillway {
namespace {

template <class Policy>
std::unique_ptr<BatchJoin> make_multi(const JoinSetup& setup) {
  const JoinConfig& limits = setup.config;
  const MultiJoinConfig config{*setup.links, limits.memory, limits.seed,
                               limits.bytes, limits.budget, limits.row_bytes};
  return std::make_unique<BatchMultiJoin>(config, make_multi_policy<Policy>(config, setup.parameters),
                                          std::same_as<Policy, MultiFifo>);
}

template <class... Policies>
auto multi_entries() {
  return std::array{JoinPolicyEntry{Policies::kInfo, &make_multi<Policies>, SavesState<Policies>}...};
}

}  // namespace

std::span<const JoinPolicyEntry> multi_policies() {
  static const std::array kPolicies = multi_entries<MultiFifo, MultiDropNewest, MultiTtl, MultiRandom,
                                                    MultiProb, MultiLife, MultiUniverse, MultiAdaptive>();
  return kPolicies;
}

}  // namespace spillway
