#include <algorithm>

#include <spillway/baselines/join/drop_newest.hpp>
#include <spillway/baselines/join/fifo.hpp>
#include <spillway/baselines/join/random.hpp>
#include <spillway/baselines/join/ttl.hpp>
#include <spillway/core/multi/stream_links.hpp>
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

const JoinPolicyEntry* find_join_policy(std::string_view name, std::size_t streams) {
  for (const JoinPolicyEntry& entry : streams > 2 ? multi_policies() : join_policies()) {
    if (entry.info.name == name) return &entry;
  }
  return nullptr;
}

const JoinPolicyEntry& exact_join() {
  static const JoinPolicyEntry kExact{
      {.name = "exact", .summary = "sheds nothing, and ignores the memory limit"},
      [](const JoinSetup& setup) {
        JoinConfig unlimited = setup.config;
        unlimited.memory = kUnlimited;
        if (unlimited.bytes) unlimited.bytes = kUnlimited;
        if (unlimited.budget) unlimited.budget = kUnlimited;
        if (setup.links == nullptr) return make_batch_join<Fifo>({unlimited});
        return find_join_policy(Fifo::kInfo.name, kMaxStreams)
            ->make({.config = unlimited, .links = setup.links});
      }};
  return kExact;
}

}  // namespace spillway
