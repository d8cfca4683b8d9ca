#include <optional>

#include <gtest/gtest.h>

#include <spillway/harness/pipeline/close_cores.hpp>

namespace spillway {
namespace {

// Cores that are far apart for so many more probes.
struct MovingCores {
  int far_for = 0;
  int probes = 0;

  CloseCores::Probe probe() {
    return [this] {
      ++probes;
      return std::optional(far_for-- > 0 ? 220.0 : 50.0);
    };
  }
};

TEST(CloseCores, WaitsUntilTheyAreAsCloseAsTheyHaveBeen) {
  MovingCores machine;
  CloseCores cores(machine.probe(), 0.5);
  machine = {.far_for = 1};
  cores.wait();
  EXPECT_EQ(machine.probes, 2);
  cores.wait();
  EXPECT_EQ(machine.probes, 3);
}

TEST(CloseCores, GivesUpOnlyOnce) {
  MovingCores machine;
  CloseCores cores(machine.probe(), 0.01);
  machine = {.far_for = 1'000'000};
  EXPECT_GE(cores.wait(), 0.01);
  machine.probes = 0;
  cores.wait();
  EXPECT_EQ(machine.probes, 1);
}

TEST(CloseCores, DoesNothingWithoutPatience) {
  MovingCores machine;
  CloseCores(machine.probe(), 0).wait();
  EXPECT_EQ(machine.probes, 0);
}

}  // namespace
}  // namespace spillway
