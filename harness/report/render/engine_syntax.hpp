// An interval as each engine takes it. Lengths are in milliseconds.
#pragma once

#include <span>
#include <string>

#include <spillway/harness/trace/trace.hpp>

namespace spillway {

// `names` has the columns of each file, and none for a workload. The tables are called l and r.
std::string flink_predicate(Interval interval, std::span<const JoinColumns> names);
std::string flink_watermark(Time delay, std::span<const JoinColumns> names, Side side);

std::string kafka_join_windows(Interval interval, Time grace);

}  // namespace spillway
