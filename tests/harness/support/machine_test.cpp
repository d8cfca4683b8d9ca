#include <gtest/gtest.h>

#include <spillway/harness/support/machine.hpp>
#include <spillway/tests/support/scratch.hpp>

namespace spillway::testing {
namespace {

TEST(Cgroups, LeaveTheLeastRoomOfAnyAboveTheProcess) {
  const Scratch root;
  const auto room = [&](const std::string& membership) {
    return room_in_cgroups(root.write("cgroup", membership), root.path("fs"));
  };
  root.write("fs/slurm/job/memory.max", "1000\n");
  root.write("fs/slurm/job/memory.current", "700\n");
  root.write("fs/slurm/job/memory.stat", "anon 400\ninactive_file 200\nactive_file 50\n");
  root.write("fs/slurm/job/task/memory.max", "max\n");
  EXPECT_EQ(room("0::/slurm/job/task\n"), 550U);
  EXPECT_EQ(room("0::/elsewhere\n"), SIZE_MAX);
  root.write("fs/memory/job/memory.limit_in_bytes", "500\n");
  root.write("fs/memory/job/memory.usage_in_bytes", "600\n");
  EXPECT_EQ(room("3:cpu,cpuacct:/slurm/job\n2:memory:/job/step\n"), 0U);
  root.write("fs/memory/job/memory.stat", "inactive_file 1\ntotal_inactive_file 300\n");
  EXPECT_EQ(room("2:memory:/job/step\n"), 200U);
}

}  // namespace
}  // namespace spillway::testing
