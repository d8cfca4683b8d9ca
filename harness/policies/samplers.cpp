#include <algorithm>
#include <array>

#include <spillway/algorithms/aggregate/balanced.hpp>
#include <spillway/algorithms/aggregate/max_dq.hpp>
#include <spillway/algorithms/aggregate/max_dq_compensate.hpp>
#include <spillway/algorithms/aggregate/max_dq_paper.hpp>
#include <spillway/algorithms/aggregate/trusted.hpp>
#include <spillway/baselines/aggregate/babcock.hpp>
#include <spillway/baselines/aggregate/deadband.hpp>
#include <spillway/baselines/aggregate/stratified.hpp>
#include <spillway/baselines/aggregate/swinging_door.hpp>
#include <spillway/baselines/aggregate/systematic.hpp>
#include <spillway/baselines/aggregate/uniform.hpp>
#include <spillway/baselines/aggregate/window_drop.hpp>
#include <spillway/harness/policies/built_in.hpp>

namespace spillway {

std::span<const SamplerEntry> samplers() {
  static const std::array kSamplers{
      sampler_entry<Uniform>(),         sampler_entry<Systematic>(),   sampler_entry<Stratified>(),
      sampler_entry<Deadband>(),        sampler_entry<SwingingDoor>(), sampler_entry<WindowDrop>(),
      sampler_entry<Babcock>(),         sampler_entry<MaxDqPaper>(),   sampler_entry<MaxDq>(),
      sampler_entry<MaxDqCompensate>(), sampler_entry<Balanced>(),     sampler_entry<Trusted>()};
  return kSamplers;
}

bool is_published(std::string_view label) {
  const std::string_view name = label.substr(0, label.find(':'));
  if (const JoinPolicyEntry* policy = find_join_policy(name))
    return !policy->info.sees_future && name != kDefaultJoinPolicy && name != kArchivePolicy;
  return name != Balanced::kInfo.name && name != Trusted::kInfo.name &&
         std::ranges::any_of(samplers(),
                             [&](const SamplerEntry& sampler) { return sampler.info.name == name; });
}

double babcock_score(const AnswerStatistics& answer, Function function) {
  return BabcockScore::of(answer, function);
}

}  // namespace spillway
