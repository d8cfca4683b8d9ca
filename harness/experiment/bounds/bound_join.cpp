#include <spillway/harness/experiment/bounds/bounds.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {

JoinBounds bound_join(const BoundJoinSpec& spec, Context& context) {
  // Opened first, so that a wrong path fails before the work.
  std::optional<Output> schedule_file;
  if (!spec.schedule_path.empty()) schedule_file.emplace(spec.schedule_path);
  const JoinJob job = prepare_join(spec.join, context);
  const OptimumSolver solver(job, spec.bound, 1, context);
  JoinBounds result{job.summary(), spec.bound.stop.gap};

  if (spec.is_curve) {
    result.bounds = solver.curve();
  } else if (!spec.replay_path.empty()) {
    result.is_replay = true;
    try {
      result.bounds = {solver.replay(read_schedule(job, spec.replay_path, context), job.memories.front())};
    } catch (const offline::Overfull& fault) {
      refuse("{} holds more than {} {} allows after event {}; check that, `split` and `step`",
             spec.replay_path, setting(job.rules.limit_on == LimitOn::Footprint ? "budget" : "memory"),
             job.memories.front(), fault.event);
    }
  } else if (schedule_file) {
    context.begin("finding the optimum", 1);
    offline::Schedule schedule;
    const std::optional<Bound> bound = solver.at(job.memories.front(), &schedule);
    if (!bound) refuse("with no bound there is no schedule to write; leave out `method` flow");
    write_schedule(job, schedule, *schedule_file);
    if (bound->archive || bound->importance || bound->complete_results) {
      context.note(spec.schedule_path + " is the schedule for " +
                   (bound->archive      ? "the archive metric"
                    : bound->importance ? "importance"
                                        : "integrity") +
                   ", and may make fewer results");
    }
    result.bounds = {*bound};
  } else {
    result.bounds = solver.at_each(job.memories);
  }
  return result;
}

}  // namespace spillway
