// Turns results into studies. A study is a set of runs that belong on the same charts:
//   {title, command, axis, runs, bounds, sizing, replays, engines, latenesses, advice, notes, result, seeds, partial}
// Its rows are flat, and their `x` is their place on `axis`. `result` is the first result that went into it.

// These axes of a sweep only split one result into several.
const MERGED_AXES = ['seed', 'policies', 'memory', 'budget', 'load', 'offered-load', 'controller', 'drop', 'partitions'];
// What tells the rows of one result apart, besides their memory.
const IDENTITY = ['query', 'load', 'offered_load', 'steps', 'controller', 'drop', 'partitions', 'target_recall'];
// The best ttl's ages are an outcome, and differ from seed to seed.
const sizedName = row => (row.best_ttl ? 'best ttl' : String(row.policy));
const identityOf = row => [sizedName(row), ...IDENTITY.map(field => row[field])];
const MEMORY_AXIS = {field: 'memory', name: 'memory', label: 'Memory (tuples)', at: x => `memory for ${counted(x, 'tuple')}`};
const BYTES_AXIS = {field: 'memory', name: 'memory', label: 'Memory (bytes)', show: bytes, at: x => `${bytes(x)} of memory`};
const BUDGET_AXIS = {field: 'memory', name: 'budget', label: 'Budget (bytes)', show: bytes, at: x => `a budget of ${bytes(x)}`};
const LOAD_AXIS = {field: 'load', name: 'load', label: 'Load (tuples offered per tuple kept)', at: x => `load ${x}`};
const OFFERED_AXIS = {
  field: 'offered_load', name: 'load', label: 'Offered load (× capacity)', at: x => `${number(x)}× capacity`,
};
const SWEPT_UNITS = new Map([
  ['skew', 'Zipf exponent'], ['window', "the trace's time units"], ['domain', 'distinct keys'], ['events', 'count'],
]);

function sweptAxis(name) {
  const unit = SWEPT_UNITS.has(name) ? ` (${SWEPT_UNITS.get(name)})` : '';
  return {swept: true, name, label: capitalised(name) + unit, at: x => `${name} ${x}`};
}

function memoryAxis({join}) {
  if (join?.memory_unit !== 'bytes' && !(join?.row_bytes > 0)) return MEMORY_AXIS;
  return join.limit === 'footprint' ? BUDGET_AXIS : BYTES_AXIS;
}

// Where a tuple's bytes are known, sizes are shown in bytes.
const bytesPerSize = ({join}) => (join?.memory_unit !== 'bytes' && join?.row_bytes > 0 ? join.row_bytes : 1);

function ownAxis({command, overload, join}) {
  if (overload) return OFFERED_AXIS;
  return String(command).endsWith('aggregate') ? LOAD_AXIS : memoryAxis({join});
}

function flattened(object, prefix = '') {
  return Object.fromEntries(Object.entries(object).flatMap(([key, value]) =>
    isObject(value) ? Object.entries(flattened(value, `${prefix}${key}_`)) : [[prefix + key, value]]));
}

// Counts become shares of this result's own exact answer, which differs from seed to seed.
function rowsOf(result, list) {
  const exact = result.exact ?? {};
  return objectsOf(result[list]).map(object => {
    const row = flattened(object);
    const share = (name, field, whole) => {
      if (isNumber(row[field]) && whole > 0) row[name] = row[field] / whole;
    };
    for (const end of list === 'bounds' ? ['lower', 'upper'] : []) {
      share(`recall_${end}`, end, exact.results);
      if (isNumber(row[`archive_${end}`]) && exact.partnered > 0) {
        row[`archive_share_${end}`] = (row[`archive_${end}`] - exact.alone) / exact.partnered;
      }
      share(`importance_share_${end}`, `importance_${end}`, exact.importance);
    }
    if (list === 'bounds' && row.upper > 0 && objectsOf(result.runs).length > 0) {
      Object.assign(row, {of_optimum_lower: row.lower / row.upper, of_optimum_upper: 1});
    }
    share('importance_share', 'importance', exact.importance);
    share('greedy_recall', 'greedy', exact.results);
    share('random_recall', 'random', exact.results);
    for (const field of SIZE_COLUMNS) if (isNumber(row[field])) row[field] *= bytesPerSize(result);
    delete row.memory_bytes;
    if (row.time_comparable === false && String(result.command).startsWith('compare')) row.ns_per_event = null;
    if (list === 'sizing' && result.advice) row.is_advised = true;
    if (!(exact.results_of_all > exact.results) && list === 'runs' && row.recall_of_all === row.recall) delete row.recall_of_all;
    if (Array.isArray(row.load_steps)) row.steps = row.load_steps.join(':');
    return row;
  });
}

// A figure that one seed lacks has no mean, and a mark on one seed marks them all. A size to deploy must do for each.
function meanRow(rows) {
  const mean = {...rows[0]};
  for (const [field, first] of Object.entries(mean)) {
    const values = rows.map(row => row[field]);
    if (values.every(value => value === first)) continue;
    if (typeof first === 'boolean') mean[field] = field !== 'kept_schedule';
    if (isNumber(first)) mean[field] = values.every(isNumber) ? values.reduce((a, b) => a + b) / rows.length : null;
    if (isNumber(mean[field]) && /^advised_(memory|footprint)/.test(field)) mean[field] = Math.max(...values);
    if (mean.best_ttl && field.endsWith('policy')) mean[field] = sizedName(mean);
  }
  // The program has pooled the seeds, which several results may share.
  for (const [field, interval] of Object.entries(mean)) {
    const measured = /^over_seeds_(.*)/.exec(field)?.[1].replace('.', '_');
    if (measured in mean) mean[measured] = interval[1];
  }
  return mean;
}

// A memory given as a percentage comes to another size under each seed, so sizes are matched by rank.
function meanOverSeeds(entries, list) {
  const tables = entries.map(entry => rowsOf(entry.result, list));
  const sizes = tables.map(rows => levelsOf(rows, 'memory'));
  const byRank = sizes.every(each => each.length === sizes[0].length);
  const keyed = tables.flatMap((rows, seed) => {
    const ranks = new Map(sizes[seed].map((size, rank) => [size, rank]));
    return rows.map(row => ({row, size: byRank ? ranks.get(row.memory) : row.memory}));
  });
  return groupBy(keyed, ({row, size}) => [list === 'sizing' ? 0 : size, identityOf(row)])
      .map(group => meanRow(group.map(({row}) => row)));
}

function mergedRows(entries, list, axis) {
  const rows = groupBy(entries, ({point}) => ({...point, seed: 0})).flatMap(seeds => {
    const {point} = seeds[0];
    return meanOverSeeds(seeds, list).map(row => ({
      ...row,
      ...(list === 'bounds' && 'split' in point && {split: point.split}),
      x: axis.swept ? point[axis.name] : row[axis.field],
    }));
  });
  // Each part of a split result repeats the optimum.
  return groupBy(rows, row => [row.x, row.memory, row.split, identityOf(row)]).map(same => same[0]);
}

// A numeric axis of the grid takes the place of memory or load where those stay the same.
function chooseAxis(entries, free) {
  const own = ownAxis(entries[0].result);
  const isSingle = groupBy(entries, ({point}) => free.map(name => point[name])).every(group =>
    groupBy(mergedRows(group, 'runs', own), run => [run.x, run.steps]).length <= 1 &&
    levelsOf(mergedRows(group, 'bounds', own), 'x').length <= 1);
  const points = entries.map(entry => entry.point);
  const numeric = free.filter(name => points.every(point => isNumber(point[name])));
  numeric.sort((a, b) => levelsOf(points, b).length - levelsOf(points, a).length);
  return isSingle && numeric.length > 0 ? sweptAxis(numeric[0]) : own;
}

// A load in steps has no place on a scale, so all loads are then ranked, by their peaks, their means, and
// then what is lost under them.
function withRankedLoads(study) {
  if (study.axis !== OFFERED_AXIS || !study.runs.some(run => run.steps)) return study;
  const peakOf = run => Math.max(...(run.load_steps ?? [run.x]));
  const keptIn = runs => runs.reduce((sum, run) => sum + (run.recall ?? run.kept ?? 0), 0) / runs.length;
  const loads = groupBy(study.runs, run => run.steps ?? run.x)
      .sort((a, b) => peakOf(a[0]) - peakOf(b[0]) || a[0].x - b[0].x || keptIn(b) - keptIn(a));
  const show = rank => String(loads[rank]?.[0].steps ?? loads[rank]?.[0].x ?? '');
  const at = rank => (loads[rank][0].steps ? `load steps ${show(rank)}` : OFFERED_AXIS.at(loads[rank][0].x));
  const runs = loads.flatMap((own, rank) => own.map(run => ({...run, x: rank})));
  return {...study, runs, axis: {...OFFERED_AXIS, ranked: true, show, at}};
}

// `entries` are the {point, result} of one experiment; an ordinary result is one entry with an empty point.
function studiesOf(name, entries) {
  const points = entries.map(entry => entry.point);
  const free = distinct(points.flatMap(Object.keys)).filter(key => !MERGED_AXES.includes(key) && varies(points, key));
  const axis = chooseAxis(entries, free);
  const hasRuns = entries.some(entry => objectsOf(entry.result.runs).length > 0);
  const facets = free.filter(key => !(axis.swept && key === axis.name) && (hasRuns || key !== 'split'));
  return groupBy(entries, ({point}) => facets.map(key => point[key])).flatMap(group => {
    const {point, result} = group[0];
    const anySplit = entries.filter(other => facets.every(key => key === 'split' || other.point[key] === point[key]));
    const runs = mergedRows(group, 'runs', axis);
    const shared = {
      command: String(result.command), axis, result, split: point.split,
      bounds: mergedRows(anySplit, 'bounds', axis),
      sizing: mergedRows(group, 'sizing', axis),
      replays: mergedRows(group, 'replays', axis),
      // A setting has no mean, so these are for a result by itself.
      engines: group.length === 1 ? rowsOf(result, 'engines') : [],
      latenesses: group.length === 1 ? rowsOf(result, 'latenesses') : [],
      targetLoads: group.flatMap(entry => rowsOf(entry.result, 'target_loads').map(row => ({...entry.point, ...row}))),
      advice: group.length === 1 && isObject(result.advice) ? result.advice : null,
      notes: distinct(group.flatMap(entry => listOf(entry.result.notes).map(String))),
      seeds: distinct(group.map(entry => entry.point.seed)).length,
      partial: group.some(entry => entry.result.partial === true),
    };
    const byQuery = runs.length > 0 ? groupBy(runs, run => run.query ?? '') : [[]];
    return byQuery.map(own => {
      const query = byQuery.length > 1 ? `query ${own[0].query}` : '';
      const title = [!facets.includes(name) && name, ...facets.map(key => `${key} ${point[key]}`), query].filter(Boolean).join(', ');
      const trace = !axis.swept && group[0].trace && [group[0].trace, own[0]?.query].filter(Boolean).join(', ');
      const byGroup = group.length === 1 ? rowsOf(result, 'by_group').filter(row => row.query === own[0]?.query) : [];
      const isFirst = own === byQuery[0];
      return withRankedLoads({...shared, title, trace, runs: own, byGroup, ...(!isFirst && {targetLoads: [], advice: null})});
    });
  });
}

const sweepEntries = result => (result.command === 'sweep' ? objectsOf(result.results) : []);
const isDone = entry => entry.status === 'done' && isObject(entry.result);

function studiesOfFile({name, result}, isOnlyFile) {
  const prefix = isOnlyFile ? '' : name;
  if (result.command !== 'sweep') return studiesOf(prefix, [{point: {}, result}]);
  const entries = sweepEntries(result);
  return groupBy(entries, entry => entry.experiment).flatMap(all => {
    const done = all.filter(isDone).map(entry => ({...entry, point: isObject(entry.point) ? entry.point : {}}));
    if (done.length === 0) return [];
    return studiesOf([prefix, all[0].experiment].filter(Boolean).join(': '), done)
        .map(study => ({...study, partial: study.partial || done.length < all.length}));
  });
}

const sizeWords = (result, size) => (memoryAxis(result) === MEMORY_AXIS ? counted(size, 'tuple') : bytes(size));

// Names a run by its policy, and by whatever else differs among `runs`. One policy under several controllers is
// named, and so coloured, by those alone.
function namer(study, runs, fields) {
  const differing = fields.filter(field => varies(runs, field));
  const words = new Map([
    ['drop', drop => `drop ${drop}`], ['partitions', count => counted(count, 'partition')],
    ['memory', size => sizeWords(study.result, size)], ['load', load => `load ${load}`],
  ]);
  const byVariant = !varies(runs, 'policy') && differing.some(field => field === 'controller' || field === 'drop');
  return run => {
    const variant = differing.map(field => (words.get(field) ?? String)(run[field])).join(', ');
    if (byVariant) return {name: variant, owner: variant, variant: ''};
    const policy = String(run.policy);
    const name = [policy + (run.sees_future ? ' (sees the future)' : ''), variant].filter(Boolean).join(', ');
    return {name, owner: policy, variant};
  };
}

// In an overload run, memory is one more thing that may differ.
const namerOf = (study, runs) =>
  namer(study, runs, ['controller', 'drop', 'partitions', ...(study.axis.field === 'offered_load' ? ['memory'] : [])]);

// A benchmark's other partition counts are for the scaling chart.
function baseRuns({runs, command}) {
  const fewest = levelsOf(runs, 'partitions')[0];
  return runs.filter(run => !command.startsWith('bench') || run.partitions === fewest);
}

const familyOf = study => (study.command.endsWith('aggregate') ? 'aggregate' : 'join');
const engineTitle = row => (row.engine === 'flink' ? 'Flink' : 'Kafka Streams');
// Where a result advises sizes, a policy with none cannot be deployed for that target. Older ones have only fitted sizes.
const sizeToDeploy = row => row.advised_memory ?? (row.is_advised && !row.sees_future ? null : row.memory);
// Where late rows put a target out of reach, the sizes are for that share of the rest.
const isOfTheRest = row => row.advised_recall_of_all < row.target_recall - 1e-12 && row.advised_recall > row.advised_recall_of_all;
const aimOf = rows => `${typedPercent(rows[0].target_recall)} ${rows.some(isOfTheRest) ? 'of what late rows leave' : 'recall'}`;
