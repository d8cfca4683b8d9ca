#pragma once

#include <cstdint>
#include <string>

namespace spillway {

// How far a file had been written at a checkpoint.
struct OutputMark {
  std::uint64_t bytes = 0;
  std::uint64_t digest = 0;  // of the last of them
};

// Of all that the file holds now.
OutputMark mark_of(const std::string& path);

// Throws UserError unless the file still has what it had then.
void require_marked(const std::string& path, const OutputMark& mark, const std::string& state);

// Where the last whole line after the mark ends, or else the mark.
std::uint64_t end_of_lines(const std::string& path, const OutputMark& mark);

}  // namespace spillway
