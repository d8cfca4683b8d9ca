// The workloads, each in the source of its name, and the parameters that they share.
#pragma once

#include <cstdint>

#include <spillway/core/multi/stream_links.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {

Workload zipf_workload();
Workload drift_workload();
Workload lag_workload();
Workload bursty_workload();
Workload rare_workload();
Workload sessions_workload();
Workload regime_workload();
Workload stations_workload();
Workload sensors_workload();

inline constexpr WorkloadParameter kEventsParameter{"events", "1M", "events in all, counting both sides"};
inline constexpr WorkloadParameter kDomainParameter{"domain", "10000", "distinct keys"};
inline constexpr WorkloadParameter kStreamsParameter{"streams", "2",
                                                     "up to 8; more than two are named 0, 1, 2 and so on"};
inline constexpr WorkloadParameter kSkewParameter{"skew", "1", "Zipf exponent of the keys; 0 is uniform"};

// Doubles still tell neighbouring ranks apart at this size.
inline constexpr std::uint64_t kMaxKeys = 1'000'000'000'000;
inline constexpr std::uint64_t kMaxTimeUnits = 1'000'000'000'000;
inline constexpr double kMaxSkew = 10;

// Each gives the parameter's value or its default, and throws UserError for one out of range.
std::uint64_t read_count(const Options& given, const WorkloadParameter& parameter, std::uint64_t least = 0,
                         std::uint64_t most = UINT64_MAX);
double read_number(const Options& given, const WorkloadParameter& parameter, double least, double most);

}  // namespace spillway
