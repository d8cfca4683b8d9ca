// Replaces this test program's operator new, to count its calls.
#include <cstddef>
#include <cstdlib>
#include <new>

#include <gtest/gtest.h>

#include <spillway/harness/policies/built_in.hpp>
#include <spillway/tests/support/run_policy.hpp>

namespace {
thread_local std::size_t allocations = 0;
}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(bytes == 0 ? 1 : bytes);
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  void* memory = operator new(bytes, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace spillway::test {
namespace {

TEST(EveryPolicy, AllocatesNothingOnceWarm) {
  Scenario base{{}, {.interval = {-200, 200}, .memory = 32}};
  Random random(1);
  // A policy is warm only when each side has had the memory to itself, with a key for each tuple.
  for (const Side side : kSides) {
    const Time start = side == Side::Left ? -2000 : -1000;
    for (Time at = 0; at < 200; ++at)
      base.events.push_back({start + at / 2, static_cast<std::uint32_t>(at % 40), side});
  }
  for (Time time = 0; time < 10'000; ++time) {
    for (const Side side : kSides)
      base.events.push_back({time, static_cast<std::uint32_t>(random.below(8)), side});
  }
  const std::vector<JoinEvent> events = hashed(base.events);
  const KeyCounts future = key_counts(events);
  for (const Scenario& scenario : in_every_model(base)) {
    for (const JoinPolicyEntry& policy : join_policies()) {
      const auto join = policy.make({scenario.config, {}, &future});
      const std::size_t cold = allocations;
      join->push(std::span(events).first(events.size() / 2), nullptr);
      const std::size_t warm = allocations;
      join->push(std::span(events).last(events.size() / 2), nullptr);
      const std::size_t at_end = allocations;
      EXPECT_GT(warm, cold) << "allocations are not being counted";
      EXPECT_EQ(at_end, warm) << policy.info.name;
    }
  }
}

}  // namespace
}  // namespace spillway::test
