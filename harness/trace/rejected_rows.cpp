#include <spillway/harness/support/csv_text.hpp>
#include <spillway/harness/table/table_reader.hpp>
#include <spillway/harness/trace/rejected_rows.hpp>

namespace spillway {

RejectedRows::RejectedRows(const TraceSpec& spec, Output* live_file, Context& context)
    : file_(live_file), is_live_(spec.is_live), context_(context) {
  if (spec.rejects.empty() || is_live_) return;
  own_file_ = std::make_unique<Output>(spec.rejects);
  file_ = own_file_.get();
  file_->write(kHeader);
}

void RejectedRows::add(Rejection kind, const TableSchema& table, const RowFault& row) {
  constexpr std::array kNames{"bad", "late", "leaping"};
  const char* name = kNames.at(static_cast<std::size_t>(kind));
  if (file_)
    file_->write(fmt::format("{},{},{},{}\n", csv_text(table.name), row.line, name, csv_text(row.text)));
  Kind& own = kinds_.at(static_cast<std::size_t>(kind));
  ++own.rows;
  if (!is_live_ || !own.warnings.allows()) return;
  RowFault told{row.line, row.column, row.why};
  if (kind == Rejection::Late) told.why = message("its time is more than `lateness` behind");
  if (kind == Rejection::Leaping) told.why = "its time leapt ahead, and the old clock returned";
  context_.warn(fmt::format("{}: {}; dropped {} so far", table.name, format_fault(table, told),
                            count_of(own.rows, fmt::format("{} row", name))));
}

void RejectedRows::note_waiting(const TableSchema& table, std::uint64_t line) {
  if (!is_live_ || !waits_.allows()) return;
  context_.warn(
      message("{}: {} {}: its time is more than `max-jump` ahead, so it waits for up to 100 rows to show "
              "whether the jump is real",
              table.name, table.row_noun(), line));
}

void RejectedRows::flush() {
  if (file_ && is_live_) file_->flush();
}

void RejectedRows::commit() {
  if (file_) file_->commit();
}

}  // namespace spillway
