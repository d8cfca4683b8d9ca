#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// Any number of min-heaps over one set of small ids from 1 up. A heap is named by its top, or 0 if it is
// empty, so an empty one takes no memory. They are pairing heaps (Fredman, Sedgewick, Sleator and Tarjan,
// 1986).
template <class Rank>
class PairingHeaps {
 public:
  [[nodiscard]] const Rank& rank(std::uint32_t id) const { return nodes_[id].rank; }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(nodes_); }

  // These return the new top.
  [[nodiscard]] std::uint32_t push(std::uint32_t top, std::uint32_t id, const Rank& rank) {
    grown_to(nodes_, id) = {rank};
    return meld(top, id);
  }

  [[nodiscard]] std::uint32_t erase(std::uint32_t top, std::uint32_t id) {
    const Node node = nodes_[id];
    if (id != top) {
      Node& before = nodes_[node.before];
      (before.child == id ? before.child : before.next) = node.next;
      nodes_[node.next].before = node.before;
    }
    return meld(id == top ? 0 : top, meld_siblings(node.child));
  }

  void serialize(StateArchive& archive) { archive(nodes_); }

 private:
  // Node 0 absorbs writes to missing neighbours.
  struct Node {
    Rank rank{};
    std::uint32_t child = 0;
    std::uint32_t next = 0;
    std::uint32_t before = 0;  // the previous sibling, or else the parent
  };

  std::uint32_t meld(std::uint32_t low, std::uint32_t high) {
    if (low == 0 || high == 0) return low | high;
    if (nodes_[high].rank < nodes_[low].rank) std::swap(low, high);
    nodes_[high].next = nodes_[low].child;
    nodes_[high].before = low;
    nodes_[nodes_[low].child].before = high;
    nodes_[low].child = high;
    return low;
  }

  // In pairs from the first, and then those from the last.
  std::uint32_t meld_siblings(std::uint32_t first) {
    std::uint32_t pairs = 0;
    while (first != 0) {
      const std::uint32_t second = nodes_[first].next;
      const std::uint32_t rest = second != 0 ? nodes_[second].next : 0;
      const std::uint32_t pair = meld(first, second);
      nodes_[pair].next = std::exchange(pairs, pair);
      first = rest;
    }
    std::uint32_t top = 0;
    while (pairs != 0) top = meld(top, std::exchange(pairs, nodes_[pairs].next));
    return top;
  }

  std::vector<Node> nodes_;
};

}  // namespace spillway
