#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/table/table_reader.hpp>

namespace spillway {
namespace {

[[noreturn]] void refuse_row(const TableSchema& schema, const RowFault& fault) {
  throw BadRow(
      message("{}: {}. `skip-bad` counts such rows and goes on", schema.name, format_fault(schema, fault)));
}

}  // namespace

std::string format_fault(const TableSchema& schema, const RowFault& fault) {
  return fmt::format("{} {}{}{}: {}", schema.row_noun(), fault.line,
                     schema.counts_from_zero() ? " (from 0)" : "",
                     fault.column.empty() ? "" : ", column " + in_quotes(fault.column), fault.why);
}

std::shared_ptr<const ColumnBatch> TableReader::next(Deadline deadline) {
  check();
  std::shared_ptr<const ColumnBatch> batch = ahead_ ? ahead_(deadline) : source_->next(deadline);
  if (batch) {
    for (const RowFault& fault : batch->faults) count_bad(fault);
  } else {
    note_all();
  }
  return batch;
}

void TableReader::drain(const BatchConsumer& consumer) {
  check();
  const auto take = [&](const ColumnBatch& batch, std::size_t slot) {
    for (const RowFault& fault : batch.faults) count_bad(fault);
    consumer.take(batch, slot);
    check();
  };
  source_->drain({consumer.prepare, take});
  note_all();
}

void TableReader::reject(const RowFault& fault) {
  count_bad(fault);
  if (!skips_bad_) refuse_row(schema(), fault);
}

[[gnu::cold]] bool TableReader::serialize_position(StateArchive& archive) {
  RowFault first = first_bad_.value_or(RowFault{});
  archive(bad_, first.line, first.column, first.why, first_bad_file_);
  // Those were skipped, whatever is asked now.
  if (bad_ > 0 && skips_bad_) first_bad_ = first;
  return source_->serialize_position(archive);
}

void TableReader::count_bad(const RowFault& fault) {
  ++bad_;
  if (first_bad_ && (fault.line >= first_bad_->line || first_bad_file_ != schema().name)) return;
  first_bad_ = fault;
  first_bad_file_ = schema().name;
}

void TableReader::check() const {
  if (first_bad_ && !skips_bad_) refuse_row(schema(), *first_bad_);
  context_.check();
}

void TableReader::note_all() {
  for (const std::string& note : source_->notes()) context_.note(schema().name + ": " + note);
  if (!first_bad_) return;
  context_.note(fmt::format("{}: skipped {}, such as {}{}", schema().name, count_of(bad_, "bad row"),
                            first_bad_file_ == schema().name ? "" : first_bad_file_ + ": ",
                            format_fault(schema(), *first_bad_)));
}

void require_same_units(std::vector<std::string>& known, const TableSchema& schema) {
  known.resize(std::max(known.size(), schema.units.size()));
  for (std::size_t at = 0; at < schema.units.size(); ++at) {
    const std::string& unit = schema.units[at];
    if (known[at].empty()) known[at] = unit;
    if (!unit.empty() && unit != known[at])
      refuse("{} has values in {}, and an earlier file in {}; give them all one unit", schema.name,
             in_quotes(unit), in_quotes(known[at]));
  }
}

}  // namespace spillway
