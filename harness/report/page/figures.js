// Decides which charts a study gets. A figure is plain data:
//   {id, title, kind: 'lines' | 'points' | 'bars', x, y, series: [{name, owner, variant, points}], bands, target, notes}
// `x` and `y` are scales, {label, show, log}. A band's points have `lower` and `upper` in place of `y`,
// and a series' points may have `low` and `high`, a 95% interval. `target` is a value of `y` to draw a line at.

const measureOf = (field, more) => ({...MEASURES.find(measure => measure.field === field), ...more});
const QUALITIES = MEASURES.filter(measure => measure.charted);
const RECALL = measureOf('recall');
const ERROR = measureOf('error');
const KEPT = measureOf('kept');
const TIME = measureOf('ns_per_event', {id: 'time'});
const THROUGHPUT = measureOf('events_per_second', {id: 'throughput', interval: 'speed_interval'});
const RELATIVE_SPEED = measureOf('relative_speed_median', {id: 'relative-speed', interval: 'relative_speed'});
const P99 = measureOf('latency_ns_p99', {id: 'p99', log: true, stored: 'ns'});
const PERCENTILES = [['p50', 'p50'], ['p99', 'p99'], ['p99.9', 'p999'], ['max', 'max']];

const isDrawable = point => isNumber(point.y) && (isNumber(point.x) || typeof point.x === 'string');
const hasIntervals = figure => figure.series.some(({points}) => points.some(point => 'low' in point));
const byX = (a, b) => (isNumber(a.x) ? a.x - b.x : 0);

function intervalOf(run, interval) {
  const [low, high] = [run[`${interval}_low`], run[`${interval}_high`]];
  return isNumber(low) && isNumber(high) && low < high ? {low, high} : {};
}

// Over the seeds where there are several, and otherwise a benchmark's own.
function measuredInterval(run, {name, interval}) {
  const [low, , high] = run[`over_seeds_${name}`] ?? [];
  if (!isNumber(low)) return intervalOf(run, interval);
  return low < high ? {low, high} : {};
}

function seriesOf(runs, named, pointsOf) {
  return groupBy(runs, run => named(run).name)
      .map(own => ({...named(own[0]), points: own.flatMap(pointsOf).filter(isDrawable).sort(byX)}))
      .filter(series => series.points.length > 0);
}

function bandsOf(study, {field}) {
  const bounds = study.bounds.filter(bound => isNumber(bound.x) && isNumber(bound[`${field}_upper`]));
  const splits = groupBy(bounds, bound => bound.split ?? '');
  return splits.map(own => ({
    name: splits.length > 1 ? `optimum, split ${own[0].split}` : 'optimum',
    points: own.map(bound => ({x: bound.x, lower: bound[`${field}_lower`], upper: bound[`${field}_upper`]})).sort(byX),
  }));
}

// Sizes such as 2, 5, 10, 25 and 50% would crowd one corner of a linear axis; evenly spaced ones would not.
function scaleOf(axis, levels) {
  if (axis.ranked) return {label: axis.label, show: axis.show, ticks: levels, isNamed: true};
  const log = levels[0] > 0 && levels.at(-1) / levels[0] >= 20 && levels[levels.length >> 1] < levels.at(-1) / 3;
  const place = log ? Math.log : value => value;
  const room = (place(levels.at(-1)) - place(levels[0])) * number(levels.at(-1)).length / 60;
  // The values that were run make the best ticks, unless their labels would touch.
  const fit = levels.length <= 8 && levels.slice(1).every((level, index) => place(level) - place(levels[index]) >= room);
  return {label: axis.label, show: axis.show ?? number, log, ticks: fit ? levels : undefined};
}

// Powers of ten, with twos and fives where the range is short.
function logTicks({min, max}) {
  const steps = max / min > 300 ? [1] : max / min > 5 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 6, 8];
  const values = [];
  for (let power = Math.floor(Math.log10(min)); power <= Math.log10(max); ++power) {
    values.push(...steps.map(step => step * 10 ** power));
  }
  const inside = values.filter(value => value >= min && value <= max);
  return inside.length >= 2 ? inside : [min, max];
}

// `wanted` is like "recall+zipf,latency": an id must hold all the words of one of the alternatives.
function matches(id, wanted) {
  return wanted.toLowerCase().split(',').some(choice => choice.split('+').every(word => id.includes(word)));
}

const latencyTarget = study => study.result.overload?.target_latency_ns;

// Lines along the study's axis, or bars where that has a single value.
function measureFigure(study, runs, measure) {
  const series = seriesOf(runs, namerOf(study, runs), run => [{x: run.x, y: run[measure.field], ...measuredInterval(run, measure)}]);
  if (measure.field === 'recall' && study.command === 'bound static') {
    for (const name of ['greedy', 'random']) {
      series.push(...seriesOf(study.bounds, () => ({name, owner: name}), row => [{x: row.x, y: row[`${name}_recall`]}]));
    }
  }
  const bands = bandsOf(study, measure);
  const levels = levelsOf([...series, ...bands].flatMap(each => each.points), 'x');
  if (levels.length === 0) return [];
  const isBars = levels.length === 1;
  return {
    id: `${measure.id}-${study.axis.name}`, kind: isBars ? 'bars' : 'lines', series, bands,
    title: `${measure.title} ${isBars ? `at ${study.axis.at(levels[0])}` : `against ${study.axis.name}`}`,
    x: scaleOf(study.axis, levels), y: measure, target: measure === P99 ? latencyTarget(study) : undefined,
    notes: [
      !isBars && bands.some(band => band.points.some(point => point.lower < point.upper)) &&
          "The optimum's band runs from what a schedule reached to a proven limit.",
      measure.field === 'coverage' && undercoverage(study), measure.field === 'error' && fewAnswers(study),
    ].filter(Boolean),
  };
}

function tradeOffFigure(study, runs) {
  const levels = levelsOf(runs, 'x');
  const level = levels[levels.length >> 1];
  const quality = familyOf(study) === 'join' ? RECALL : ERROR;
  const speed = study.command.startsWith('bench') ? THROUGHPUT : TIME;
  const own = runs.filter(run => run.x === level);
  const series = seriesOf(own, namerOf(study, own), run => [{x: run[speed.field], y: run[quality.field]}]);
  if (series.length < 2) return [];
  const title = `${quality.title} against speed at ${study.axis.at(level)}`;
  return {id: 'quality-speed', title, kind: 'points', series, x: speed, y: quality};
}

function latencyFigure(study, runs, where) {
  const pointsOf = run => PERCENTILES.map(([x, field]) =>
    ({x, y: run[`latency_ns_${field}`], ...intervalOf(run, `latency_interval_ns_${field}`)}));
  const stalled = PERCENTILES.filter(([, field]) => runs.some(run => run[`latency_is_machines_${field}`] === true));
  const late = runs.some(run => run.kept_schedule === false);
  return {
    id: `latency-${where}`, title: `Latency at ${where}`, kind: 'lines',
    series: seriesOf(runs, namerOf(study, runs), pointsOf),
    x: {label: 'Percentile of the events', names: PERCENTILES.map(([name]) => name)},
    y: {...P99, label: 'Latency from when an event was due'}, target: latencyTarget(study),
    notes: [
      late && 'The source fell behind its schedule in some runs; latency includes that wait.',
      stalled.length > 0 && `In some runs the machine's own stalls explain ${stalled.map(([name]) => name).join(', ')}.`,
    ].filter(Boolean),
  };
}

function timelineFigures(study, runs, where) {
  return [{...P99, field: 'p99_ns'}, KEPT].map(measure => ({
    id: `timeline-${measure.id}-${where}`, title: `${measure.title} over time at ${where}`, kind: 'lines',
    series: seriesOf(runs, namerOf(study, runs), run =>
      objectsOf(run.timeline).map(stretch => ({x: stretch.time_ns / 1e6, y: stretch[measure.field]}))),
    x: {label: 'Time since the start (ms)', show: number}, y: measure,
    target: measure === KEPT ? undefined : latencyTarget(study),
    notes: study.seeds > 1 ? ['The first seed alone.'] : [],
  }));
}

function scalingFigure(study, runs, where) {
  if (!varies(runs, 'partitions') || study.result.overload?.clock === 'virtual') return [];
  const speed = study.result.overload ? {...THROUGHPUT, field: 'capacity', label: 'Capacity (events per second)'} : THROUGHPUT;
  const crowded = levelsOf(runs.filter(run => run.oversubscribed), 'partitions');
  return {
    id: `scaling-${where}`, title: `Scaling at ${where}`, kind: 'lines',
    series: seriesOf(runs, namer(study, runs, ['controller', 'drop', 'memory']), run => [{x: run.partitions, y: run[speed.field]}]),
    x: scaleOf({label: 'Partitions (worker threads)'}, levelsOf(runs, 'partitions')), y: speed,
    notes: crowded.length > 0 ?
        [`From ${counted(crowded[0], 'partition')} on, threads outnumber the cores, so this does not show how it scales.`] : [],
  };
}

// The runs at each place on the axis, with the words for that place.
function placesOf(study, runs) {
  return groupBy(runs.filter(run => isNumber(run.x)), run => [run.x, run.steps]).map(own => {
    const [{x, steps}] = own;
    const words = [study.axis.at(x), study.axis.swept && steps && `load steps ${steps}`];
    return {runs: own, where: words.filter(Boolean).join(', ')};
  });
}

function subtitleOf(study, figure) {
  // Along a swept axis, the memory or load that stays the same is shown nowhere else.
  const own = ownAxis(study.result);
  const held = study.axis.swept ? levelsOf([...study.runs, ...study.bounds], own.field) : [];
  return [
    study.title, held.length === 1 && own.at(held[0]),
    study.seeds > 1 && !figure.id.startsWith('timeline') && `mean of ${study.seeds} seeds`,
    study.result.sample && 'estimated from a sample', study.partial && 'partial result',
  ].filter(Boolean).join(' · ');
}

// Completes a study's figures, and leaves out the empty ones.
function finished(study, figures) {
  return figures.flat(3).map(figure => ({bands: [], notes: [], ...figure}))
      .filter(figure => figure.series.length + figure.bands.length > 0)
      .map(figure => ({
        ...figure, id: slug(`${study.title} ${figure.id}`), subtitle: subtitleOf(study, figure),
        notes: [...(hasIntervals(figure) ? ['Whiskers are 95% intervals.'] : []), ...figure.notes],
      }));
}

function figuresOf(study) {
  const isOverload = Boolean(study.result.overload);
  const isBench = study.command.startsWith('bench');
  const base = baseRuns(study);
  const along = measures => measures.flatMap(measure => measureFigure(study, base, measure));
  const atEach = (runs, make) => placesOf(study, runs).flatMap(place => make(study, place.runs, place.where));
  const relative = varies(base, 'policy') ? [RELATIVE_SPEED] : [];
  const figures = [
    study.sizing.length > 0 ? adviceFigures(study) : [],
    ...along(QUALITIES.filter(({field}) => field !== 'missing' || base.some(run => run.missing > 0))),
    listOf(study.result.queries).length > 1 ? along([KEPT]) : [],
    study.sizing.length > 0 ? [] : adviceFigures(study),
    isOverload ? along([P99, KEPT]) :
        [tradeOffFigure(study, base), along(isBench ? [THROUGHPUT, ...relative, TIME] : [TIME])],
    atEach(isOverload ? atLargest(base) : base, latencyFigure),
    atEach(base, timelineFigures),
    atEach(study.runs, scalingFigure),
  ];
  return finished(study, figures);
}
