#include <spillway/algorithms/join/archive_seeker.hpp>
#include <spillway/harness/policies/built_in.hpp>

namespace spillway {

std::vector<JoinPolicyEntry> learned_policies() {
  // ArchiveSeeker adds only a constructor, so it runs in the operator that is compiled for its base.
  const auto make_archive = [](const JoinSetup& setup) -> std::unique_ptr<BatchJoin> {
    if (!setup.config.is_plain())
      return std::make_unique<BatchJoinOf<Adaptive, StoreKind::General>>(setup.config,
                                                                         make_policy<ArchiveSeeker>(setup));
    return std::make_unique<BatchJoinOf<Adaptive, Adaptive::kStore.kind>>(setup.config,
                                                                          make_policy<ArchiveSeeker>(setup));
  };
  return {join_policy_entry<Adaptive>(), {ArchiveSeeker::kInfo, make_archive, SavesState<ArchiveSeeker>}};
}

}  // namespace spillway
