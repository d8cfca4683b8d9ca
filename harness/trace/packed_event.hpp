// An event and its row as a few bytes, so that it can wait or be saved without its batch.
#pragma once

#include <string>
#include <string_view>

#include <spillway/core/support/state_archive.hpp>
#include <spillway/harness/trace/event.hpp>

namespace spillway {

// Appends it. Its row's text must have been requested.
void pack_event(const RowEvent& event, std::string& bytes);

// Takes the first one off `bytes`, and makes it the only row of `batch`.
RowEvent unpack_event(std::string_view& bytes, ColumnBatch& batch);

void serialize(StateArchive& archive, HeldEvent& held);

}  // namespace spillway
