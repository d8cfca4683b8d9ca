#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace spillway {

// A join policy or a sampler broke its contract, as by naming a victim that it had no right to.
struct PolicyError : std::logic_error {
  using std::logic_error::logic_error;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void reject_victim(std::string_view policy, std::size_t slot,
                                                                 bool holds_tuple) {
  std::string who = "the policy";
  if (!policy.empty()) who.append(" '").append(policy).append("'");
  const std::string named = slot == 0 ? "kNoSlot" : "slot " + std::to_string(slot);
  throw PolicyError(who + " named " + named + " as its victim, but that slot " +
                    (holds_tuple ? "is not in the full pool" : "holds no tuple") +
                    "; it must name a slot for which held.holds(slot, pool) is true");
}

}  // namespace spillway
