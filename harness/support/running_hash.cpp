#include <new>

#include <xxhash.h>

#include <spillway/harness/support/running_hash.hpp>

namespace spillway {

RunningHash::RunningHash() : state_(XXH3_createState(), [](XXH3_state_s* state) { XXH3_freeState(state); }) {
  if (!state_) throw std::bad_alloc();
  XXH3_64bits_reset(state_.get());
}

void RunningHash::add(std::string_view bytes) {
  XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
}

std::uint64_t RunningHash::digest() const { return XXH3_64bits_digest(state_.get()); }

}  // namespace spillway
