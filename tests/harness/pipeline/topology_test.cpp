#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <sched.h>

#include <spillway/harness/pipeline/layout.hpp>

namespace spillway {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<unsigned> first_cpus(const Topology& topology, std::size_t threads) {
  std::vector<unsigned> ids(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) ids[thread] = topology.cpu_for(thread).id;
  return ids;
}

TEST(Topology, FillsPhysicalCoresThenSiblingsThenStartsAgain) {
  EXPECT_THAT(first_cpus(Topology::synthetic("package:2 core:2 pu:2"), 10),
              ElementsAre(0, 2, 4, 6, 1, 3, 5, 7, 0, 2));
}

TEST(Topology, FollowsTheSystemsOwnNumbering) {
  EXPECT_THAT(first_cpus(Topology::synthetic("core:2 pu:2(indexes=0,2,1,3)"), 4), ElementsAre(0, 1, 2, 3));
}

TEST(Topology, CountsALargeServer) {
  const Topology topology = Topology::synthetic("package:2 numa:2 core:32 pu:2");
  EXPECT_EQ(topology.cpus().size(), 256);
  EXPECT_EQ(topology.cores(), 128);
  EXPECT_EQ(topology.packages(), 2);
  EXPECT_EQ(topology.numa_nodes(), 4);
  EXPECT_EQ(topology.cpu_for(127).numa_node, 3);
  EXPECT_FALSE(topology.pin(topology.cpu_for(0)));
}

TEST(Topology, UsesOnlyAllowedCpus) {
  const Topology topology = Topology::synthetic("package:2 core:2 pu:2", "2-3,7");
  EXPECT_EQ(topology.cores(), 2);
  EXPECT_THAT(first_cpus(topology, 3), ElementsAre(2, 7, 3));
}

TEST(Topology, PinsAThreadToExactlyItsCpu) {
  const Topology topology = Topology::of_this_process();
  const Cpu cpu = topology.cpus().back();
  cpu_set_t allowed{};
  bool is_pinned = false;
  std::thread([&] {
    is_pinned = topology.pin(cpu);
    sched_getaffinity(0, sizeof allowed, &allowed);
  }).join();
  if (!is_pinned) GTEST_SKIP() << "this system does not let threads be pinned";
  EXPECT_EQ(CPU_COUNT(&allowed), 1);
  EXPECT_TRUE(CPU_ISSET(cpu.id, &allowed));
}

TEST(Layout, WarnsOnlyOfMoreThreadsThanCores) {
  const Topology topology = Topology::synthetic("core:2 pu:2");
  Console console;
  warn_if_crowded({.workers = 1}, topology, console);
  warn_if_crowded({.workers = 2, .feed = Feed::Direct}, topology, console);
  EXPECT_THAT(console.messages(), testing::IsEmpty());
  warn_if_crowded({.workers = 2}, topology, console);
  EXPECT_THAT(console.messages(), ElementsAre(HasSubstr("3 threads share 2 physical cores")));
}

}  // namespace
}  // namespace spillway
