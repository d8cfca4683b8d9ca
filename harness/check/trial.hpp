// Tries a property in a process of its own, so that a crash or a hang is one more fault.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <spillway/harness/support/context.hpp>

namespace spillway {

// Gives the fault that it finds, or nothing.
using Trial = std::function<std::string()>;

inline constexpr std::chrono::seconds kSmallTrialLimit{2};
inline constexpr std::chrono::seconds kLongTrialLimit{120};

// The limit is on its CPU time.
std::string fault_of(const Trial& trial, std::chrono::seconds limit, const Context& context);

// The fewest of `count` events found on which a trial still fails. `trial_of` takes their places.
std::vector<std::size_t> shrink(std::size_t count,
                                const std::function<Trial(std::span<const std::size_t>)>& trial_of,
                                const Context& context);

inline constexpr std::string_view kGrowthFault = "its memory grows";  // how such a fault starts

// `feed(events)` gives an operator so many more, and returns the bytes that it says its policy takes. A fault
// is that those, or the heap, go on growing.
std::string fault_of_growth(const std::function<std::size_t(std::size_t)>& feed, std::string_view stream);

}  // namespace spillway
