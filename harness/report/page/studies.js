// Turns results into studies. A study is a set of runs that belong on the same charts:
//   {title, command, axis, runs, bounds, sizing, replays, result, seeds, partial}
// Its rows are flat, and their `x` is their place on `axis`. `result` is the first result that went into it.

function bytes(count) {
  const step = Math.min(Math.floor(Math.log10(Math.max(count, 1)) / 3), 4);
  return `${Number((count / 1000 ** step).toPrecision(3))} ${['B', 'kB', 'MB', 'GB', 'TB'][step]}`;
}

// These axes of a sweep only split one result into several.
const MERGED_AXES = ['seed', 'policies', 'memory', 'budget', 'load', 'offered-load', 'controller', 'drop', 'partitions'];
// What tells the rows of one result apart, besides their memory.
const IDENTITY = ['policy', 'query', 'load', 'offered_load', 'steps', 'controller', 'drop', 'partitions', 'target_recall'];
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
  if (join?.memory_unit !== 'bytes') return MEMORY_AXIS;
  return join.limit === 'footprint' ? BUDGET_AXIS : BYTES_AXIS;
}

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
    for (const end of ['lower', 'upper']) {
      share(`recall_${end}`, end, exact.results);
      share(`importance_share_${end}`, `importance_${end}`, exact.importance);
    }
    share('importance_share', 'importance', exact.importance);
    share('greedy_recall', 'greedy', exact.results);
    share('random_recall', 'random', exact.results);
    if (Array.isArray(row.load_steps)) row.steps = row.load_steps.join(':');
    return row;
  });
}

// A figure that one seed lacks has no mean, and a mark on one seed marks them all.
function meanRow(rows) {
  const mean = {...rows[0]};
  for (const [field, first] of Object.entries(mean)) {
    const values = rows.map(row => row[field]);
    if (values.every(value => value === first)) continue;
    if (typeof first === 'boolean') mean[field] = field !== 'kept_schedule';
    if (isNumber(first)) mean[field] = values.every(isNumber) ? values.reduce((a, b) => a + b) / rows.length : null;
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
  return groupBy(keyed, ({row, size}) => [list === 'sizing' ? 0 : size, IDENTITY.map(field => row[field])])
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
  return groupBy(rows, row => [row.x, row.memory, row.split, IDENTITY.map(field => row[field])]).map(same => same[0]);
}

// A numeric axis of the grid takes the place of memory or load where those stay the same.
function chooseAxis(entries, free) {
  const own = ownAxis(entries[0].result);
  const isSingle = groupBy(entries, ({point}) => free.map(name => point[name])).every(group =>
    levelsOf(mergedRows(group, 'runs', own), 'x').length <= 1 &&
    levelsOf(mergedRows(group, 'bounds', own), 'x').length <= 1);
  const points = entries.map(entry => entry.point);
  const numeric = free.filter(name => points.every(point => isNumber(point[name])));
  numeric.sort((a, b) => levelsOf(points, b).length - levelsOf(points, a).length);
  return isSingle && numeric.length > 0 ? sweptAxis(numeric[0]) : own;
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
      seeds: distinct(group.map(entry => entry.point.seed)).length,
      partial: group.some(entry => entry.result.partial === true),
    };
    const byQuery = runs.length > 0 ? groupBy(runs, run => run.query ?? '') : [[]];
    return byQuery.map(own => {
      const query = byQuery.length > 1 ? `query ${own[0].query}` : '';
      const title = [!facets.includes(name) && name, ...facets.map(key => `${key} ${point[key]}`), query].filter(Boolean).join(', ');
      return {...shared, title, runs: own};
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

// Names a run by its policy, and by whatever else differs among `runs`. One policy under several controllers is
// named, and so coloured, by those alone.
function namer(runs, fields = ['controller', 'drop', 'partitions']) {
  const differing = fields.filter(field => varies(runs, field));
  const words = new Map([
    ['drop', drop => `drop ${drop}`], ['partitions', count => counted(count, 'partition')],
    ['memory', size => counted(size, 'tuple')], ['load', load => `load ${load}`],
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
  namer(runs, ['controller', 'drop', 'partitions', ...(study.axis === OFFERED_AXIS ? ['memory'] : [])]);
