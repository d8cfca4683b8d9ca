// What a reader must know before trusting a study's figures: all that the terminal would have said.

function namesWhere(study, isMarked) {
  const named = namerOf(study, study.runs);
  return inWords(distinct(study.runs.filter(isMarked).map(run => named(run).name.replace(' (sees the future)', '').replace(/, (.*)/, ' ($1)'))));
}

// Older results mark only the intervals that were given.
const hasLowCoverage = run => (run.low_coverage ?? run.undercovers) === true;

function undercoverage(study) {
  const names = namesWhere(study, hasLowCoverage);
  return names && `Marked "!" in the table: the coverage of ${names} is under 90%, and chance does not explain that.`;
}

function fewAnswers(study) {
  const comparable = groupBy(study.runs, run => run.x).flatMap(thoseThatAnswer);
  const names = namesWhere(study, run => !comparable.includes(run));
  return names && `Many answers are missing for ${names}, whose error therefore says little.`;
}

function sampleCaveat({result: {sample, exact}}) {
  if (!isObject(sample)) return '';
  const spread = exact?.spread;
  return `All figures are estimates for the whole trace, from ${counted(sample.seeds, 'sample')} of ${percent(sample.share)} ` +
      `of the keys each.${isNumber(spread?.results) ? ` Among the samples, the exact results vary by ±${number(spread.results)} ` +
      `and the peak by ±${number(spread.peak_memory)}.` : ''}`;
}

function gapCaveat(study) {
  const bounds = [...study.bounds, ...study.runs];
  const kinds = ['', 'importance_', 'integrity_', 'archive_', 'optimum_'];
  const widest = bounds.reduce((most, bound) => Math.max(most, ...kinds.map(kind => bound[`${kind}gap`] ?? 0)), 0);
  const isShort = bounds.some(bound => kinds.some(kind => bound[`${kind}gap_reached`] === false));
  return widest > 0 && `The optimum lies between a replayed schedule and a proven limit, at most ${percent(widest)} ` +
      `apart${isShort ? ', which is wider than was asked for' : ''}.`;
}

function lateCaveat({result: {exact}}) {
  return exact?.results_of_all > exact?.results &&
      `Recall leaves the late rows out: the join of every row makes ${counted(exact.results_of_all, 'result')}, and the ` +
      `rows that came in time ${number(exact.results)}. "Recall of all" counts them.`;
}

const RUN_CAVEATS = [
  [run => run.sees_future, names => `For comparison only, since what sees the future cannot be deployed: ${names}.`],
  [run => run.time_comparable === false, names => `Written in Python, so the time is not comparable: ${names}.`],
  [run => run.by_time, names => `The load is ignored by ${names}, whose means are weighted by time and scored against exact ones that are too.`],
  [run => run.fits === false, names => `At some budgets the statistics or the waiting rows alone do not fit for ${names}.`],
  [run => run.precision_reached === false, names => `The time was spent before the precision was reached for ${names}.`],
  [run => run.kept_schedule === false, names => `The source could not keep its schedule for ${names}; latency includes that wait.`],
  [
    run => Object.keys(run).some(field => field.startsWith('latency_is_machines') && run[field] === true),
    names => `The machine's own stalls explain some latencies of ${names}, which then say little of the policy.`,
  ],
];

function caveatsOf(study) {
  const seeds = study.result.sample ? 1 : study.runs[0]?.seeds;
  return [
    ...study.notes.map(note => `${capitalised(note)}${/[.?]$/.test(note) ? '' : '.'}`),
    ...distinct(study.sizing.filter(isOfTheRest).map(row =>
      `Late rows put ${typedPercent(row.target_recall)} out of reach, so its sizes are for that share of what they leave.`)),
    sampleCaveat(study), lateCaveat(study), undercoverage(study), fewAnswers(study),
    ...RUN_CAVEATS.map(([isMarked, say]) => [namesWhere(study, isMarked), say]).map(([names, say]) => names && say(names)),
    study.result.overload?.clock !== 'virtual' && study.runs.some(run => run.oversubscribed) &&
        'In some runs threads outnumber the cores, so their speeds do not show how it scales.',
    gapCaveat(study), seeds > 1 && `Figures are means over ${seeds} seeds; the table has their standard deviations.`,
    ...(study.engines.length > 0 ? listOf(study.result.engine_notes).map(note => `For the engines: ${note}`) : []),
  ].filter(Boolean);
}
