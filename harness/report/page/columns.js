// What each field of a row means, and how it is written.

// The program's table of measures, each as a scale.
const MEASURES = given('measures').map(({name, unit, ...rest}) => ({
  id: slug(name.replace(/_share$/, '')), field: name.replace('.', '_'), name, unit, ...rest,
  show: {share: percent, nanoseconds: duration, per_second: compact, bytes}[unit] ?? number,
}));

// In tuples, or in bytes where a study's sizes are.
const SIZE_COLUMNS = [
  'memory', 'budget', 'peak_memory', 'mean_memory', 'checked_from', 'at_least', 'advised_memory', 'advised_first_half_memory',
];

const MEANINGS = new Map(Object.entries({
  policy: 'what decides which tuples go',
  query: 'the query that is scored',
  split: 'whether the sides share the memory, or have half each',
  controller: 'what decides how much to drop',
  drop: 'how the events to drop are chosen',
  memory: 'the limit on what is held',
  budget: 'the limit on the whole footprint',
  fits: "whether the policy's statistics and the waiting rows fit in the budget",
  load: 'one tuple in this many may be kept',
  offered_load: 'the mean offered rate, as a multiple of what the workers take when nothing is shed',
  steps: 'the offered loads, one after another',
  partitions: 'the parts that the keys are split into, each with a worker',
  sees_future: 'whether it knew the whole trace, and so cannot be deployed',
  estimate: 'whether it is estimated from samples of the keys',
  partial: 'whether the command was interrupted',
  seeds: 'how many seeds it was run with',
  results: 'the results made',
  archive: 'the tuples that met all of their partners',
  optimum: 'the results that any dropper could make at that load and longest latency',
  peak_memory: 'the most that was held',
  mean_memory: 'what was held on average',
  statistics_bytes: 'what the policy keeps beside the tuples',
  importance: 'the sum of the weights of the results made',
  importance_of_optimum: 'importance, against the most that this memory allows',
  integrity_of_optimum: 'integrity, against the most that this memory allows',
  relative_error: 'the error, over the root mean square of the exact answers',
  coverage_of_five: 'coverage, among the answers that rest on five tuples or more',
  width_of_five: 'the mean width of the intervals of those answers',
  undercovers: 'whether its intervals claim more than they hold',
  low_coverage: 'whether its coverage is under 90%, and chance does not explain that',
  by_time: 'whether its means are weighted by time',
  group: 'the group that is scored',
  value: 'the column that is aggregated',
  function: 'what is computed of it',
  worst_group: 'the group whose relative error is largest',
  worst_query: 'the statistic whose worst group errs most',
  worst_window_start: 'when the window with the largest error in any seed starts',
  worst_window_group: 'its group',
  worst_window_exact: 'its exact answer',
  worst_window_answer: "the sampler's answer for it",
  target_error: 'the relative error that no group may pass',
  command: 'what deploys it',
  best_theta_gain: 'the most quality gain that any choice of so many tuples has',
  work: 'the share of the work that was done',
  ns_per_event: "the operator's CPU time for each tuple",
  events_per_second: 'throughput',
  spread: 'how far the repetitions differ in throughput',
  speed_interval: 'throughput',
  relative_speed: "the speed against the first policy's, in the same rounds",
  precision_reached: 'whether the interval became as narrow as was asked',
  rate: 'the events offered each second',
  capacity: 'the events each second that the workers take when nothing is shed',
  capacity_used: 'the share of that capacity spent on kept events',
  offered: 'the events that came',
  processed: 'the events that were kept',
  shed: 'the events that were dropped',
  laps: 'how many times the trace was played',
  seconds: 'how long the run lasted',
  latency_events: 'the events whose latency was measured',
  latency_ns: 'the time from when an event was due until it was done, at this percentile',
  latency_interval_ns: 'that percentile of the latency',
  latency_is_machines: "whether the machine's own stalls explain that percentile",
  late_at_source: 'the share of events that left the source over 1 ms late',
  kept_schedule: 'whether the source kept its schedule',
  noise: "the machine's own disturbance, measured beside the run",
  baseline_partitions: 'the partitions that the speed-up is against',
  speed_up: 'throughput, against that of the fewest partitions',
  efficiency: 'the speed-up, over the growth in workers',
  oversubscribed: 'whether threads outnumber the cores',
  skew: "the busiest partition's events, over the mean",
  bottleneck: 'the busiest thread',
  lower: 'the results of a replayed schedule',
  upper: 'a proven limit on the results',
  gap: "how far apart the optimum's two ends are",
  gap_reached: 'whether they are as close as was asked',
  rounds: 'the rounds of prices that were tried',
  greedy: 'what a greedy choice keeps',
  random: 'what a random choice keeps',
  aggregate_worst: 'the cell with the largest error',
  target_recall: 'the recall that was asked for',
  best_ttl: 'whether these are the best ages for the ttl policy',
  checked_from: 'no size from here up to the memory reaches the target',
  at_least: 'no smaller size can reach the target',
  worst_tenth_recall: 'the recall in the tenth of the trace where it is lowest',
  first_half_memory: 'the least memory that does for the first half of the trace',
  second_half_recall: 'what a choice that was made on the first half keeps of the second',
  engine: 'the stream engine',
  between: 'the interval to give it: right time - left time',
  delay_ms: "the watermark's delay, or the grace, in milliseconds",
  peak_rows: "the most rows in the engine's state",
  peak_bytes: 'the most bytes in those rows',
  best_recall: 'the most that any interval keeps',
  no_setting: 'why no interval will do',
  lateness: 'how far behind a row may come',
  given: 'whether it is the lateness that was given',
  late_rows: 'the rows that come later than that',
  peak_tuples: 'the most tuples that the exact join holds',
  peak_waiting: 'the most rows that wait to be put in order',
  experiment: 'its name in the experiment file',
  point: 'its place in the grid',
  host: 'where it ran',
  reason: 'why it failed',
  ...Object.fromEntries(MEASURES.filter(measure => measure.meaning).map(({field, meaning}) => [field, meaning])),
}));

// A field's name may be another's, with one of these around it.
const AFFIXES = [
  [/^spread_(.*)/, 'the standard deviation over seeds of'], [/^advised_(.*)/, 'for the size to deploy:'],
  [/(.*)_low$/, 'the low end of the 95% interval of'], [/(.*)_high$/, 'the high end of the 95% interval of'],
  [/(.*)_lower$/, 'for a replayed schedule:'], [/(.*)_upper$/, 'a proven limit on'],
  [/^(?:importance|integrity|archive|optimum)_(gap.*|rounds)/, 'for that measure:'],
  [/^flink_(.*)/, 'in Flink:'], [/^kafka_streams_(.*)/, 'in Kafka Streams:'],
];

function meaningOf(column) {
  if (MEANINGS.has(column)) return MEANINGS.get(column);
  const [pattern, words] = AFFIXES.find(([each]) => each.test(column)) ?? [];
  if (pattern) return `${words} ${meaningOf(pattern.exec(column)[1])}`;
  return column.includes('_') ? meaningOf(column.slice(0, column.lastIndexOf('_'))) : '';
}

const SHARES = new Set([
  ...MEASURES.filter(measure => measure.unit === 'share').map(measure => measure.field),
  'relative_error', 'efficiency', 'capacity_used', 'late_at_source', 'spread', 'relative_speed_in_workers',
]);
const isShare = column => SHARES.has(column.replace(/^spread_|_(lower|upper)$/g, '')) || /recall|(gap|_share|relative_error)$/.test(column);

function formatOf(column, sizesAreBytes) {
  if (column === 'target_recall') return typedPercent;
  if (isShare(column)) return percent;
  if (/latency_(interval_)?ns|_ns$|ns_per_event/.test(column)) return duration;
  return column.endsWith('_bytes') || (sizesAreBytes && SIZE_COLUMNS.includes(column)) ? bytes : number;
}

const headingOf = column => column.replace(/(latency(_interval)?)_ns/, '$1').replace('ns_per', 'time_per').replace('p999', 'p99.9').replaceAll('_', ' ');
