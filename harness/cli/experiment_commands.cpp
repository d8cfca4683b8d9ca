#include <nlohmann/json.hpp>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/cli/deployment.hpp>
#include <spillway/harness/query/overload_spec.hpp>
#include <spillway/harness/report/render/reports.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// The time of an interpreted policy is that of its interpreter.
Report with_times_marked(Report report, const PolicyRegistry& registry) {
  std::vector<std::string> names;
  for (Json& run : (*report.json)["runs"]) {
    const auto policy = run["policy"].get<std::string>();
    if (!registry.is_interpreted(policy)) continue;
    run["time_comparable"] = false;
    if (std::ranges::find(names, policy) == names.end()) names.push_back(policy);
  }
  if (!names.empty())
    report.text +=
        fmt::format("\nWritten in Python, so the time is not comparable: {}\n", joined(names, ", "));
  return report;
}

template <Report (*Run)(const Call&)>
Report run_policies(const Call& call) {
  return with_times_marked(Run(call), call.registry);
}

Report run_compare_join(const Call& call) {
  const Comparison comparison = compare_join(read_compare_spec(call), call.context);
  Opening opening = join_opening(comparison);
  add_shed_command(opening, call, comparison);
  return with_opening(compare_report(comparison, call.context.style()), opening, call.context.style());
}

Report run_compare_aggregate(const Call& call) {
  const bool lists_answers = call.settings.has("answers");
  if (lists_answers && read_format(call) == Format::AsCsv)
    refuse("--answers cannot be written as CSV, whose one table holds the runs; use --format json or table");
  const AggregateJob job = prepare_aggregate(read_compare_aggregate_spec(call, call.context), call.context);
  const AggregateComparison comparison = compare_aggregate(job, call.context);
  Opening opening = aggregate_opening(job, comparison);
  add_shed_command(opening, call, *job.trace);
  const Report report = aggregate_report(job, comparison, lists_answers);
  for (std::size_t at = 0; at < comparison.bearable.size() && !job.spec.has_query_file; ++at) {
    const BearableLoad& bearable = comparison.bearable[at];
    Opening own{{}, bearable.load ? bearable.policy : "", bearable.load.value_or(1)};
    add_shed_command(own, call, *job.trace);
    (*report.json)["target_loads"][at]["command"] = own.command.empty() ? Json() : Json(own.command);
  }
  return with_opening(report, opening, call.context.style());
}

// So that a CPU that is not there fails before the trace is loaded.
void check_cpus(const BenchSpec& spec) {
  if (!spec.cpus.cpus.empty()) Topology::of_this_process(spec.cpus);
}

Report run_bench_join(const Call& call) {
  const auto [join, bench, overload] = read_bench_join_spec(call);
  check_cpus(bench);
  const JoinJob job = prepare_join(join, call.context);
  const Report summary = summary_report(job.summary());
  return overload ? overload_report(summary, overload_join(job, *overload, bench, call.context))
                  : bench_report(summary, bench_join(job, bench, call.context), job.rules);
}

Report run_bench_aggregate(const Call& call) {
  const auto [aggregate, bench, overload] = read_bench_aggregate_spec(call, call.context);
  check_cpus(bench);
  const AggregateJob job = prepare_aggregate(aggregate, call.context);
  const Report summary = aggregate_summary(job, false);
  return overload ? overload_report(summary, overload_aggregate(job, *overload, bench, call.context))
                  : bench_report(summary, bench_aggregate(job, bench, call.context), {});
}

Report run_bound_join(const Call& call) {
  return bound_report(bound_join(read_bound_join_spec(call), call.context));
}

Report run_bound_static(const Call& call) {
  const StaticSpec spec = read_static_spec(call);
  return static_report(bound_static(spec, call.context), spec.is_curve);
}

}  // namespace

std::vector<Command> experiment_commands() {
  const std::string files = "one or more files, folders or globs; - is standard input";
  return {
      {"compare join", "Show what each policy loses, beside the exact join and the optimum", kJoinOperands,
       "compare join orders.csv payments.csv --key order_id --between 0s,15m --memory 10%,25%",
       compare_join_settings() + output_flags(), &run_policies<&run_compare_join>},
      {"compare aggregate", "Score each sampler's answers and intervals against the exact ones", files,
       "compare aggregate tests/data/nycflights13/weather.csv.zst --value temp --group origin --every 1d",
       compare_aggregate_settings() + output_flags(), &run_policies<&run_compare_aggregate>},
      {"bench join", "Measure each policy's throughput and latency on pinned threads", kJoinOperands,
       "bench join --workload zipf --window 1000 --policies fifo,prob",
       bench_join_settings() + output_flags(), &run_policies<&run_bench_join>},
      {"bench aggregate", "Measure each sampler's throughput and latency on pinned threads", files,
       "bench aggregate tests/data/nycflights13/flights.csv.zst --value dep_delay --group origin --every 1d "
       "--policies uniform,balanced",
       bench_aggregate_settings() + output_flags(), &run_policies<&run_bench_aggregate>},
      {"bound join", "Find the most results that any policy could make", kJoinOperands,
       "bound join orders.csv payments.csv --key order_id --between 0s,15m --curve",
       bound_join_settings() + output_flags(), &run_bound_join},
      {"bound static", "Choose the rows of stored relations that keep their join largest",
       "LEFT RIGHT [MORE...]. Each may be a folder or a quoted glob; - is standard input",
       "bound static customers.csv orders.csv --key customer_id --memory 1000 --keep kept.csv",
       bound_static_settings() + output_flags(), &run_bound_static}};
}

}  // namespace spillway
