#include <spillway/harness/experiment/bound_join.hpp>
#include <spillway/harness/experiment/schedule_file.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {

JoinBounds bound_join(const JoinSpec& join, const BoundJoinSpec& spec, Console& console) {
  // Opened first, so that a wrong path fails before the work.
  std::optional<Output> schedule_file;
  if (!spec.schedule_path.empty()) schedule_file.emplace(spec.schedule_path);
  const JoinJob job = prepare_join(join, console);
  const Bounder bounder(job, spec.bound, 1, console);
  JoinBounds result{job.summary(), spec.bound.stop.gap};

  if (spec.is_curve) {
    result.bounds = bounder.curve();
  } else if (!spec.replay_path.empty()) {
    result.is_replay = true;
    try {
      result.bounds = {bounder.replay(read_schedule(job, spec.replay_path, console), job.memories.front())};
    } catch (const offline::Overfull& fault) {
      refuse("{} holds more than --memory {} allows after event {}; check --memory, --split and --step",
             spec.replay_path, job.memories.front(), fault.event);
    }
  } else if (schedule_file) {
    console.begin("finding the optimum", 1);
    offline::Schedule schedule;
    const std::optional<Bound> bound = bounder.at(job.memories.front(), &schedule);
    if (!bound) refuse("with no bound there is no schedule to write; leave out --method flow");
    write_schedule(job, schedule, *schedule_file);
    if (bound->importance || bound->complete_results) {
      console.note(spec.schedule_path + " is the schedule for " +
                   (bound->importance ? "importance" : "integrity") + ", and may make fewer results");
    }
    result.bounds = {*bound};
  } else {
    result.bounds = bounder.at_each(job.memories);
  }
  return result;
}

}  // namespace spillway
