#include <algorithm>

#include <spillway/baselines/join/drop_newest.hpp>
#include <spillway/baselines/join/fifo.hpp>
#include <spillway/baselines/join/random.hpp>
#include <spillway/baselines/join/ttl.hpp>
#include <spillway/harness/policies/built_in.hpp>

namespace spillway {

std::vector<JoinPolicyEntry> plain_policies() { return entries_of<Fifo, DropNewest, Ttl, RandomDrop>(); }

std::span<const JoinPolicyEntry> join_policies() {
  static const std::vector<JoinPolicyEntry> kPolicies = [] {
    std::vector<JoinPolicyEntry> all;
    for (const auto& family : {plain_policies(), frequency_policies(), later_policies(), learned_policies()})
      all.insert(all.end(), family.begin(), family.end());
    std::ranges::stable_partition(all, [](const JoinPolicyEntry& entry) { return !entry.info.sees_future; });
    return all;
  }();
  return kPolicies;
}

const JoinPolicyEntry* find_join_policy(std::string_view name) {
  const auto found =
      std::ranges::find(join_policies(), name, [](const auto& entry) { return entry.info.name; });
  return found == join_policies().end() ? nullptr : &*found;
}

const JoinPolicyEntry& exact_join() {
  static constexpr JoinPolicyEntry kExact{
      {.name = "exact", .summary = "sheds nothing, and ignores the memory limit"},
      [](const JoinSetup& setup) {
        JoinConfig unlimited = setup.config;
        unlimited.memory = kUnlimited;
        if (unlimited.bytes) unlimited.bytes = kUnlimited;
        if (unlimited.budget) unlimited.budget = kUnlimited;
        return make_batch_join<Fifo>({unlimited});
      }};
  return kExact;
}

}  // namespace spillway
