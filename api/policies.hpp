// The join policies and samplers that BoundedJoin and StreamSampler take, and that a plug-in may build on.
#pragma once

#include <spillway/algorithms/aggregate/balanced.hpp>
#include <spillway/algorithms/aggregate/trusted.hpp>
#include <spillway/algorithms/join/adaptive.hpp>
#include <spillway/algorithms/join/archive_seeker.hpp>
#include <spillway/algorithms/join/hybrid_kang.hpp>
#include <spillway/algorithms/join/hybrid_srivastava.hpp>
#include <spillway/algorithms/join/max_completeness.hpp>
#include <spillway/baselines/aggregate/babcock.hpp>
#include <spillway/baselines/aggregate/stratified.hpp>
#include <spillway/baselines/aggregate/systematic.hpp>
#include <spillway/baselines/aggregate/uniform.hpp>
#include <spillway/baselines/join/drop_newest.hpp>
#include <spillway/baselines/join/fifo.hpp>
#include <spillway/baselines/join/importance.hpp>
#include <spillway/baselines/join/kang.hpp>
#include <spillway/baselines/join/life.hpp>
#include <spillway/baselines/join/prob.hpp>
#include <spillway/baselines/join/random.hpp>
#include <spillway/baselines/join/srivastava.hpp>
#include <spillway/baselines/join/ttl.hpp>
#include <spillway/baselines/join/universe.hpp>
