// Sortable tables of flat rows, with the columns that matter most first.

// These tell rows apart, and so go behind the measures in a table where they do not.
const NAMING_COLUMNS = [
  'policy', 'engine', 'lateness', 'target_recall', 'split', 'controller', 'drop', 'steps', 'offered_load', 'load', 'memory', 'partitions',
];
const LEADING_COLUMNS = [
  'between', 'peak_rows', 'peak_bytes', 'late_rows', 'recall_of_all', 'recall', 'of_optimum', 'error', 'missing', 'coverage', 'kept',
  'footprint_bytes', 'events_per_second', 'relative_speed_median', 'relative_speed_low', 'relative_speed_high', 'latency_ns_p99',
  'latency_ns_p50', 'ns_per_event',
];
const ADVISED_COLUMNS = [
  'memory', 'footprint_bytes', 'recall_of_all', 'worst_tenth_recall', 'first_half_memory', 'second_half_recall',
].map(field => `advised_${field}`);
// A curve can have a row for each of many thousand sizes. Sorting and the CSV still cover them all.
const MAX_ROWS = 1000;

const isBlank = value => value === null || value === undefined;

function cellText(row, column, format) {
  const value = row[column];
  if (isBlank(value)) return '–';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (!isNumber(value)) return String(value);
  return (column === 'coverage' && hasLowCoverage(row) ? '! ' : '') + format(value);
}

// Blanks come last in either direction.
function compareCells(a, b, sign) {
  if (isBlank(a) || isBlank(b)) return isBlank(a) - isBlank(b);
  return sign * (isNumber(a) && isNumber(b) ? a - b : String(a).localeCompare(String(b), 'en', {numeric: true}));
}

function columnsOf(rows, first, leading) {
  const present = distinct(rows.flatMap(row => Object.keys(row).filter(key => !isBlank(row[key]) && !Array.isArray(row[key]))));
  const naming = NAMING_COLUMNS.filter((column, at) => at < 3 || varies(rows, column));
  return distinct([...first, ...naming, ...leading, ...LEADING_COLUMNS, ...present]).filter(column => present.includes(column));
}

function meaningsOf(columns) {
  const terms = columns.flatMap(column => [element('dt', {}, headingOf(column)), element('dd', {}, meaningOf(column) || 'an axis of the sweep')]);
  return element('details', {className: 'meanings'}, element('summary', {}, 'What the columns mean'), element('dl', {}, terms));
}

function sortableTable(title, rows, {name, open = false, first = [], leading = [], inBytes = false}) {
  if (rows.length === 0) return null;
  const columns = columnsOf(rows, first, leading);
  const formats = columns.map(column => formatOf(column, inBytes));
  const classes = columns.map(column => (rows.some(row => isNumber(row[column])) ? 'number' : ''));
  const sorted = [...rows];
  const body = element('tbody');
  const fill = () => body.replaceChildren(...sorted.slice(0, MAX_ROWS).map(row => element('tr', {}, columns.map((column, index) => {
    const text = cellText(row, column, formats[index]);
    return element('td', {className: classes[index]}, index === 0 ? element('span', {}, text.split(/(?<=:)/).flatMap(part => [part, element('wbr')])) : text);
  }))));
  const headings = columns.map((column, index) => {
    const onclick = () => {
      const sign = headings[index].getAttribute('aria-sort') === 'ascending' ? -1 : 1;
      for (const heading of headings) heading.removeAttribute('aria-sort');
      headings[index].setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
      sorted.sort((a, b) => compareCells(a[column], b[column], sign));
      fill();
    };
    // The button is for the keyboard, and its clicks reach the cell.
    return element('th', {className: classes[index], scope: 'col', title: meaningOf(column), onclick},
        element('button', {type: 'button'}, headingOf(column)));
  });
  fill();
  const size = rows.length > MAX_ROWS ? `the first ${number(MAX_ROWS)} of ${number(rows.length)}` : rows.length;
  const header = columns.map(column => (inBytes && SIZE_COLUMNS.includes(column) ? `${column}_bytes` : column));
  const save = csvButton(name, () => [header, ...sorted.map(row => columns.map(column => row[column]))]);
  return element('details', {open}, element('summary', {}, `${title} (${size})`, element('span', {className: 'save context'}, save)),
      element('div', {className: 'scroll', tabIndex: 0}, element('table', {}, element('thead', {}, element('tr', {}, headings)), body)),
      meaningsOf(columns));
}

const without = (row, fields) => Object.fromEntries(Object.entries(row).filter(([field]) => !fields.includes(field)));

function tablesOf(study, open, names) {
  const {swept, name} = study.axis;
  const shownElsewhere = ['lower', 'upper', 'watermark', 'right_watermark', 'predicate', 'join_windows'];
  const lists = [
    ['Memory needed', study.sizing, {first: ['policy', 'target_recall', ...ADVISED_COLUMNS]}],
    ['Stream engines', study.engines.filter(() => study.sizing.length > 0).map(row => without(row, shownElsewhere)), {first: ['engine', 'target_recall']}],
    ['Latenesses', study.latenesses.map(row => ({...row, lateness: row.as_typed}))],
    ['Largest loads', study.targetLoads, {first: ['policy', 'load'], open: true}],
    ['Runs', study.runs, {leading: study.result.overload ? ['latency_ns_p99'] : []}],
    ['By group', study.byGroup, {first: ['policy', 'group'], leading: ['relative_error'], open: false}],
    ['By statistic', study.runs.flatMap(run => objectsOf(run.statistics).map(own => ({policy: run.policy, load: run.load, x: run.x, ...own}))), {first: ['policy', 'query']}],
    ['Optimum', study.bounds, {first: ['memory'], leading: ['recall_lower', 'recall_upper'], open: open && study.runs.length === 0}],
    ['Replays', study.replays],
  ];
  return lists.map(([title, rows, options]) => sortableTable(title,
      rows.map(row => ({...without(row, ['x', 'is_advised', 'as_typed', 'of_optimum_lower', 'of_optimum_upper']), ...(swept && {[name]: row.x})})),
      {
        name: unusedName(slug(`${study.title} ${title}`), names), open, inBytes: memoryAxis(study.result) !== MEMORY_AXIS,
        ...options, ...(swept && {first: ['policy', name, ...options?.first ?? []]}),
      }));
}
