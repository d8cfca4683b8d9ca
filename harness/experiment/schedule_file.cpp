#include <cmath>

#include <spillway/harness/experiment/no_results.hpp>
#include <spillway/harness/experiment/schedule_file.hpp>
#include <spillway/harness/input/record_reader.hpp>
#include <spillway/harness/input/side_names.hpp>
#include <spillway/harness/support/csv_text.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr int kScheduleFormat = 1;

}  // namespace

void write_schedule(const JoinJob& job, const offline::Schedule& schedule, Output& file) {
  const Trace& trace = job.trace;
  file.write("format,event,time,side,key,drop_after_event,drop_time\n");
  for (std::size_t event = 0; event < schedule.size(); ++event) {
    const auto& [time, key, side] = trace.events[event];
    file.write(fmt::format("{},{},{},{},{},{},{}\n", kScheduleFormat, event, trace.axis.spell_time(time),
                           name_of(side), csv_text(spell_key(trace.keys.text(key))), schedule[event],
                           trace.axis.spell_time(trace.events[schedule[event]].time)));
  }
  file.commit();
}

offline::Schedule read_schedule(const JoinJob& job, const std::string& path, Console& console) {
  const auto column = [](const char* name) { return Wanted{{name}, "a file that --schedule wrote"}; };
  Selection selection;
  selection.time = column("time");
  selection.labels = {column("side"), column("key")};
  selection.numbers = {column("format"), column("event"), column("drop_after_event")};
  const auto& events = job.trace.events;
  RecordReader reader(path, {}, selection);
  offline::Schedule schedule;
  const auto take = [&](const RecordBlock& block) {
    for (std::size_t at = 0; at < block.records.size(); ++at) {
      const auto reject = [&](std::string_view why) {
        refuse("{}: line {}: {}", path, block.first_line + block.rows.rows[block.records[at].row].line, why);
      };
      const auto numbers = std::span(block.numbers).subspan(3 * at, 3);
      const std::size_t event = schedule.size();
      if (numbers[0] != kScheduleFormat) reject("this version reads schedule format 1 only; use a newer one");
      if (event == events.size())
        reject("the trace has no more events; give the files and flags that made the schedule");
      const auto& [time, key, side] = events[event];
      const Decimal stamp = block.records[at].time;
      const Int128 ticks = reader.decoder().time_is_calendar()
                               ? stamp.whole
                               : stamp.in_billionths() * job.trace.axis.unit / kBillion;
      const std::string spelled_key = spell_key(job.trace.keys.text(key));
      if (numbers[1] != static_cast<double>(event) || ticks != time ||
          block.labels[2 * at].text != name_of(side) ||
          csv_text(block.labels[2 * at + 1].text) != csv_text(spelled_key)) {
        reject(fmt::format(
            "this is not the trace's next event, number {} at {} on the {} with key {}; give the files "
            "and flags that made the schedule",
            event, job.trace.axis.spell_time(time), name_of(side), in_quotes(spelled_key)));
      }
      const double until = numbers[2];
      const bool is_event =
          until >= numbers[1] && until < static_cast<double>(events.size()) && until == std::floor(until);
      if (!is_event) reject("drop_after_event must be this event or a later one of the trace");
      schedule.push_back(static_cast<std::uint32_t>(until));
    }
  };
  reader.read(take, console);
  if (schedule.size() < events.size()) {
    refuse("{} has {}, but the trace has {}; give the files and flags that it was made with", path,
           count_of(schedule.size(), "event"), with_commas(events.size()));
  }
  return schedule;
}

}  // namespace spillway
