#include <algorithm>
#include <map>
#include <new>
#include <set>
#include <stdexcept>
#include <utility>

#include <hwloc.h>

#include <spillway/harness/pipeline/topology.hpp>

namespace spillway {
namespace {

using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

CpuSet empty_set() {
  CpuSet set(hwloc_bitmap_alloc(), &hwloc_bitmap_free);
  if (!set) throw std::bad_alloc();
  return set;
}

void restrict_to(hwloc_topology_t topology, const CpuSet& allowed) {
  if (hwloc_topology_restrict(topology, allowed.get(), HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) != 0) {
    throw std::runtime_error("hwloc finds none of the allowed CPUs on this machine");
  }
}

unsigned index_of_ancestor(hwloc_topology_t topology, hwloc_obj_t cpu, hwloc_obj_type_t type,
                           unsigned otherwise) {
  const hwloc_obj* ancestor = hwloc_get_ancestor_obj_by_type(topology, type, cpu);
  return ancestor != nullptr ? ancestor->logical_index : otherwise;
}

// Memory hangs beside the tree of CPUs, so it is no ancestor.
unsigned numa_node_of(hwloc_topology_t topology, hwloc_obj_t cpu) {
  const hwloc_obj* node =
      hwloc_get_next_obj_covering_cpuset_by_type(topology, cpu->cpuset, HWLOC_OBJ_NUMANODE, nullptr);
  return node != nullptr ? node->logical_index : 0;
}

}  // namespace

Topology Topology::of_this_process() {
  Handle handle = load({});
  const CpuSet bound = empty_set();
  if (hwloc_topology_is_thissystem(handle.get()) != 0 &&
      hwloc_get_cpubind(handle.get(), bound.get(), HWLOC_CPUBIND_PROCESS) == 0) {
    restrict_to(handle.get(), bound);
  }
  return Topology(std::move(handle));
}

Topology Topology::synthetic(const std::string& description, const std::string& allowed) {
  Handle handle = load(description);
  if (!allowed.empty()) {
    const CpuSet set = empty_set();
    if (hwloc_bitmap_list_sscanf(set.get(), allowed.c_str()) != 0) {
      throw std::invalid_argument("'" + allowed + "' is not a list of CPUs");
    }
    restrict_to(handle.get(), set);
  }
  return Topology(std::move(handle));
}

Topology::Handle Topology::load(const std::string& description) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw std::bad_alloc();
  Handle handle(topology, &hwloc_topology_destroy);
  if (!description.empty() && hwloc_topology_set_synthetic(topology, description.c_str()) != 0) {
    throw std::invalid_argument("'" + description + "' is not a synthetic topology");
  }
  if (hwloc_topology_load(topology) != 0)
    throw std::runtime_error("hwloc cannot read this machine's topology");
  return handle;
}

Topology::Topology(Handle handle) : handle_(std::move(handle)) {
  hwloc_topology_t topology = handle_.get();
  std::map<unsigned, unsigned> seen_in_core;
  hwloc_obj_t cpu = nullptr;
  while ((cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu)) != nullptr) {
    const unsigned core = index_of_ancestor(topology, cpu, HWLOC_OBJ_CORE, cpu->logical_index);
    cpus_.push_back({.id = cpu->os_index,
                     .core = core,
                     .sibling = seen_in_core[core]++,
                     .package = index_of_ancestor(topology, cpu, HWLOC_OBJ_PACKAGE, 0),
                     .numa_node = numa_node_of(topology, cpu)});
  }
  std::ranges::sort(cpus_, {}, [](const Cpu& each) { return std::pair(each.sibling, each.core); });
}

bool Topology::is_real() const { return hwloc_topology_is_thissystem(handle_.get()) != 0; }

bool Topology::pin(const Cpu& cpu) const {
  const hwloc_obj* found = hwloc_get_pu_obj_by_os_index(handle_.get(), cpu.id);
  return is_real() && found != nullptr &&
         hwloc_set_cpubind(handle_.get(), found->cpuset, HWLOC_CPUBIND_THREAD) == 0;
}

std::size_t Topology::distinct(unsigned Cpu::*field) const {
  std::set<unsigned> values;
  for (const Cpu& cpu : cpus_) values.insert(cpu.*field);
  return values.size();
}

}  // namespace spillway
