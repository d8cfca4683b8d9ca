// Runs the properties that every built-in policy has on a user's own.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/query/policy_choice.hpp>
#include <spillway/harness/support/context.hpp>

namespace spillway {

struct CheckSpec {
  std::uint64_t cases = 0;  // for each property
  std::uint64_t seed = 1;
};

struct PropertyOutcome {
  std::string policy;
  std::string property;
  std::string fault{};  // empty if it holds
  // A call that shows it, where a small one does.
  std::string trace{};
  std::string command{};
  Options settings{};
  std::string_view lacked_by{};  // a built-in policy, so that it is only reported
};

std::vector<PropertyOutcome> check_policy(const PolicyChoice& policy, const CheckSpec& spec,
                                          Context& context);
std::vector<PropertyOutcome> check_sampler(const SamplerChoice& sampler, const CheckSpec& spec,
                                           Context& context);

}  // namespace spillway
