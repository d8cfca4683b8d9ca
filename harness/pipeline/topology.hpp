#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

struct hwloc_topology;

namespace spillway {

// One logical CPU. `id` is the system's number, as taskset takes it; the rest count from zero.
struct Cpu {
  unsigned id = 0;
  unsigned core = 0;
  unsigned sibling = 0;  // its place among the hardware threads of its core
  unsigned package = 0;
  unsigned numa_node = 0;
};

// The CPUs that this process may use, as hwloc sees them.
class Topology {
 public:
  static Topology of_this_process();
  // An imagined machine, such as "package:2 core:8 pu:2", cut down to a list such as "0-3,8" if one is given.
  static Topology synthetic(const std::string& description, const std::string& allowed = {});

  // In the order in which threads take them: one of each physical core, then their siblings.
  [[nodiscard]] std::span<const Cpu> cpus() const { return cpus_; }
  [[nodiscard]] const Cpu& cpu_for(std::size_t thread) const { return cpus_[thread % cpus_.size()]; }

  [[nodiscard]] std::size_t cores() const { return distinct(&Cpu::core); }
  [[nodiscard]] std::size_t packages() const { return distinct(&Cpu::package); }
  [[nodiscard]] std::size_t numa_nodes() const { return distinct(&Cpu::numa_node); }
  [[nodiscard]] bool is_real() const;

  // Binds the calling thread. False if the system refuses, or the machine is not this one.
  [[nodiscard]] bool pin(const Cpu& cpu) const;

 private:
  using Handle = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)>;

  static Handle load(const std::string& description);
  explicit Topology(Handle handle);
  [[nodiscard]] std::size_t distinct(unsigned Cpu::*field) const;

  Handle handle_;
  std::vector<Cpu> cpus_;
};

}  // namespace spillway
