#pragma once

#include <memory>

#include <spillway/harness/table/batch_source.hpp>

namespace spillway {

// Gives a position to a source that has none: it counts and hashes its rows, whose text must be requested,
// and to go back there it reads them again.
std::unique_ptr<BatchSource> with_position(std::unique_ptr<BatchSource> source);

}  // namespace spillway
