#include <vector>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <spillway/harness/input/record_reader.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

RecordReader::RecordReader(const std::string& path, const ReadOptions& options, const Selection& selection)
    : file_(path, hints_for(options, selection), options.chunking),
      decoder_(file_, path, options, selection),
      skip_bad_(options.skip_bad),
      had_latin1_(file_.began_in_latin1()),
      next_line_(file_.dialect().data_line) {}

void RecordReader::read(const std::function<void(const RecordBlock&)>& take, Console& console) {
  const std::size_t threads =
      std::min(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism),
               static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()));
  // A live pipe gets one block, so that waiting for input never holds up a block that has come.
  std::vector<RecordBlock> blocks(file_.chunking().is_live || threads == 1 ? 1 : 2 * threads);
  std::size_t started = 0;
  const auto fetch = [&](tbb::flow_control& control) {
    RecordBlock* block = &blocks[started++ % blocks.size()];
    if (!file_.next(block->text)) control.stop();
    return block;
  };
  const auto decode = [&](RecordBlock* block) {
    decoder_.decode(*block);
    return block;
  };
  const auto finish = [&](RecordBlock* block) { finish_block(*block, take); };
  tbb::parallel_pipeline(
      blocks.size(), tbb::make_filter<void, RecordBlock*>(tbb::filter_mode::serial_in_order, fetch) &
                         tbb::make_filter<RecordBlock*, RecordBlock*>(tbb::filter_mode::parallel, decode) &
                         tbb::make_filter<RecordBlock*, void>(tbb::filter_mode::serial_in_order, finish));
  if (file_.stopped_at_long_row()) refuse("{}: line {}: {}", name(), next_line_, long_row_advice());
  give_notes(console);
}

void RecordReader::finish_block(RecordBlock& block, const std::function<void(const RecordBlock&)>& take) {
  block.first_line = next_line_;
  next_line_ += block.rows.lines;
  filtered_ += block.filtered;
  repeated_headers_ += block.repeated_headers;
  had_latin1_ = had_latin1_ || block.had_latin1;
  take(block);
  if (block.first_fault) count_bad(block, *block.first_fault, block.bad);
}

void RecordReader::reject(const RecordBlock& block, const Record& record, const std::string& column,
                          const std::string& why) {
  count_bad(block, {block.rows.rows[record.row].line, column, why}, 1);
}

void RecordReader::count_bad(const RecordBlock& block, const RowFault& fault, std::uint64_t rows) {
  if (bad_ == 0) {
    first_bad_ = fmt::format("line {}{}: {}", block.first_line + fault.line,
                             fault.column.empty() ? "" : ", column " + in_quotes(fault.column), fault.why);
  }
  if (!skip_bad_) refuse("{}: {}. --skip-bad counts such rows and goes on", name(), first_bad_);
  bad_ += rows;
}

void RecordReader::give_notes(Console& console) const {
  const auto note = [&](const std::string& what) { console.note(name() + ": " + what); };
  if (const std::size_t above = file_.dialect().rows_above; above > 0) {
    note(fmt::format("passed over {} above the table", count_of(above, "title or comment row")));
  }
  if (had_latin1_) note("lines that are not UTF-8 were read as Latin-1");
  if (decoder_.date_order() != DateOrder::Unknown) {
    note(fmt::format("dates have the {} first",
                     decoder_.date_order() == DateOrder::DayFirst ? "day" : "month"));
  }
  for (const std::string& assumption : decoder_.assumptions()) note(assumption);
  if (repeated_headers_ > 0) note("passed over " + count_of(repeated_headers_, "repeated header"));
  if (bad_ > 0) note(fmt::format("skipped {}, such as {}", count_of(bad_, "bad row"), first_bad_));
}

}  // namespace spillway
