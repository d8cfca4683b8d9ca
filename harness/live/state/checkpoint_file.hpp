// A checkpoint on disk: a mark, the version, the state, and an XXH3 checksum of all that.
#pragma once

#include <fstream>
#include <string>

#include <spillway/core/support/state_archive.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/support/running_hash.hpp>

namespace spillway {

// Both pass the state through a small buffer, since a budget has no room for a copy.
class CheckpointWriter final : public StateArchive {
 public:
  explicit CheckpointWriter(Output& file);

  void bytes(void* data, std::size_t size) override;
  void finish();

 private:
  void flush();

  Output& file_;
  RunningHash checksum_;
  std::string buffer_;
};

class CheckpointReader final : public StateArchive {
 public:
  // Reads the whole once to check it. Throws StateError if it is damaged, and UserError if it is a later
  // Spillway's.
  explicit CheckpointReader(const std::string& path);

  void bytes(void* data, std::size_t size) override;
  // Throws StateError unless all was loaded.
  void finish();

 private:
  std::ifstream file_;
};

}  // namespace spillway
