// How OrderedInputs is saved and loaded.
#include <algorithm>

#include <spillway/harness/live/input/ordered_inputs.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

bool has_more_rows(TableReader& reader) {
  while (const std::shared_ptr<const ColumnBatch> batch = reader.next()) {
    if (batch->size() + batch->faults.size() + batch->filtered + batch->untimed > 0) return true;
  }
  return false;
}

}  // namespace

bool OrderedInputs::can_be_saved() const {
  return std::ranges::all_of(inputs_, [&](const Input& input) {
    return input.opening.is_pipe() ||
           (decoder_.has_adopted(input.index) && !decoder_.reader(input.index).has_failed());
  });
}

[[gnu::cold]] void OrderedInputs::serialize(StateArchive& archive, bool has_ended) {
  std::deque<std::optional<TableReader>> files;
  for (Input& input : inputs_) files.push_back(serialize_position(input, archive, has_ended));
  if (has_ended) return;
  for (Input& input : inputs_) {
    archive(input.form, input.order, input.latest, input.waiting_bytes, input.waited_bytes, input.has_begun,
            input.has_ended, input.was_passed);
  }
  archive(merger_, waiting_, decoder_, keeper_, merges_whole_, last_merged_, waited_bytes_, most_behind_,
          most_behind_in_);
  if (!archive.is_loading()) return;
  for (Input& input : inputs_) {
    // A file may have grown, and a pipe is a new one.
    if (std::exchange(input.has_ended, false)) go_on_without(input);
    if (std::optional<TableReader>& file = files[input.index]) open(input, *std::move(file));
  }
}

// Gives a file's reader, if it is loading.
[[gnu::cold]] std::optional<TableReader> OrderedInputs::serialize_position(Input& input,
                                                                           StateArchive& archive,
                                                                           bool has_ended) {
  const bool is_pipe = input.opening.is_pipe();
  if ((archive.number(is_pipe ? 1 : 0) == 1) != is_pipe) {
    refuse("{} is a {}, but was a {} at the checkpoint in {}; give the same input, or another `state` folder",
           input.name, is_pipe ? "pipe" : "file", is_pipe ? "file" : "pipe", live_.state);
  }
  if (is_pipe) return std::nullopt;
  std::optional<TableReader> fresh = archive.is_loading() ? input.opening.take(kNoDeadline) : std::nullopt;
  TableReader& reader = fresh ? *fresh : decoder_.reader(input.index);
  if (!reader.serialize_position(archive)) {
    refuse(
        "{} has changed in the part that was read before the checkpoint in {}; give the same input, or "
        "another `state` folder",
        input.name, live_.state);
  }
  if (fresh && has_ended && has_more_rows(reader)) {
    refuse(
        "{} has grown, but the run in {} had ended, and has written what holds only at an end; remove that "
        "folder to run again",
        input.name, live_.state);
  }
  return fresh;
}

// A file's position vouches for it. A pipe's new rows must at least be like the held ones.
[[gnu::cold]] void OrderedInputs::require_form(Input& input, const TableSchema& schema) const {
  if (!input.opening.is_pipe()) return;
  // Not the user's fault, and a service manager should try again.
  if (input.has_begun && schema.columns.empty())
    throw std::runtime_error(fmt::format(
        "{} ended before its first row, so the checkpoint in {} stays as it is", input.name, live_.state));
  std::string form = schema.format.name;
  if (schema.format.delimiter)
    form +=
        " with the columns " + in_quotes(joined(schema.columns, std::string(1, *schema.format.delimiter)));
  if (input.has_begun && form != input.form) {
    refuse(
        "{} is {}, but at the checkpoint in {} it was {}; send rows like those, or give another `state` "
        "folder",
        input.name, form, live_.state, input.form);
  }
  input.form = form;
}

}  // namespace spillway
