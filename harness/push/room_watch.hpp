#pragma once

#include <cstddef>
#include <cstdint>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

// Refuses a table that is growing out of the memory, since the kernel would end the caller's process for it.
class RoomWatch {
 public:
  // Of one of its columns. The others grow too.
  void see(std::size_t bytes, std::uint64_t rows) {
    if (bytes < next_look_) return;
    next_look_ = bytes + bytes / 8;
    if (available_memory() < 3 * bytes)
      refuse("after {} the table is about to fill the memory; ask for fewer at a time",
             count_of(rows, "row"));
  }

 private:
  std::size_t next_look_ = std::size_t{1} << 26U;
};

}  // namespace spillway
