#include <array>
#include <cmath>

#include <spillway/harness/experiment/bounds/bounds.hpp>
#include <spillway/harness/formats/open_table.hpp>
#include <spillway/harness/support/csv_text.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/side_names.hpp>

namespace spillway {
namespace {

constexpr int kScheduleFormat = 1;

}  // namespace

void write_schedule(const JoinJob& job, const offline::Schedule& schedule, Output& file) {
  const Trace& trace = job.trace;
  file.write("format,event,time,side,key,drop_after_event,drop_time\n");
  for (std::size_t event = 0; event < schedule.size(); ++event) {
    const auto& [time, key, side] = trace.events[event];
    file.write(fmt::format("{},{},{},{},{},{},{}\n", kScheduleFormat, event, trace.axis.format_time(time),
                           name_of_stream(stream_in(side), job.streams()),
                           csv_text(format_key(trace.keys.text(key))), schedule[event],
                           trace.axis.format_time(trace.events[schedule[event]].time)));
  }
  file.commit();
}

offline::Schedule read_schedule(const JoinJob& job, const std::string& path, Context& context) {
  const auto column = [](ColumnType type, const char* name) {
    return ColumnRequest{type, {{name}, message("a file that `schedule` wrote")}};
  };
  using enum ColumnType;
  TableReader reader =
      open_table({path}, {},
                 {{column(Number, "format"), column(Number, "event"), column(Number, "drop_after_event"),
                   column(Timestamp, "time"), column(Text, "side"), column(Text, "key")}},
                 context);
  const auto& events = job.trace.events;
  offline::Schedule schedule;
  while (const std::shared_ptr<const ColumnBatch> batch = reader.next()) {
    const std::vector<Column>& columns = batch->columns;
    for (std::size_t at = 0; at < batch->size(); ++at) {
      const auto reject = [&](std::string_view why) {
        refuse("{}: line {}: {}", path, batch->line(at), why);
      };
      const std::array numbers{columns[0].numbers[at], columns[1].numbers[at], columns[2].numbers[at]};
      const std::size_t event = schedule.size();
      if (numbers[0] != kScheduleFormat) reject("this version reads schedule format 1 only; use a newer one");
      if (event == events.size())
        reject("the trace has no more events; give the files and settings that made the schedule");
      const auto& [time, key, side] = events[event];
      const Decimal stamp = columns[3].time(at);
      const Int128 ticks = reader.schema().time_is_calendar
                               ? stamp.whole
                               : stamp.in_billionths() * job.trace.axis.unit / kBillion;
      const std::string shown_key = format_key(job.trace.keys.text(key));
      if (numbers[1] != static_cast<double>(event) || ticks != time ||
          columns[4].texts[at] != name_of_stream(stream_in(side), job.streams()) ||
          csv_text(columns[5].texts[at]) != csv_text(shown_key)) {
        reject(fmt::format(
            "this is not the trace's next event, number {} at {} on the {} with key {}; give the files "
            "and settings that made the schedule",
            event, job.trace.axis.format_time(time), name_of_stream(stream_in(side), job.streams()),
            in_quotes(shown_key)));
      }
      const double until = numbers[2];
      const bool is_event =
          until >= numbers[1] && until < static_cast<double>(events.size()) && until == std::floor(until);
      if (!is_event) reject("drop_after_event must be this event or a later one of the trace");
      schedule.push_back(static_cast<std::uint32_t>(until));
    }
  }
  if (schedule.size() < events.size()) {
    refuse("{} has {}, but the trace has {}; give the files and settings that it was made with", path,
           count_of(schedule.size(), "event"), with_commas(events.size()));
  }
  return schedule;
}

}  // namespace spillway
