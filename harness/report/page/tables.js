// Sortable tables of flat rows.

const FIRST_COLUMNS = [
  'policy', 'split', 'controller', 'drop', 'memory', 'load', 'offered_load', 'steps', 'partitions', 'recall',
  'of_optimum', 'error', 'events_per_second', 'relative_speed_median', 'relative_speed_low', 'relative_speed_high',
  'ns_per_event',
];
// Beside the measures, these are shares: their ends and spreads, and some fields of bounds and sizes.
const SHARES = new Set(MEASURES.filter(measure => measure.unit === 'share').map(measure => measure.field));
const isShare = column => SHARES.has(column.replace(/^spread_|_(lower|upper)$/g, '')) || /recall|^(gap|efficiency)$/.test(column);
// A curve can have a row for each of many thousand sizes. Sorting and the CSV still cover them all.
const MAX_ROWS = 1000;

const isBlank = value => value === null || value === undefined;

function cellText(column, value) {
  if (isBlank(value)) return '–';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (!isNumber(value)) return String(value);
  if (/latency_(interval_)?ns/.test(column)) return duration(value);
  return isShare(column) ? percent(value) : number(value);
}

// Blanks come last in either direction.
function compareCells(a, b, sign) {
  if (isBlank(a) || isBlank(b)) return isBlank(a) - isBlank(b);
  return sign * (isNumber(a) && isNumber(b) ? a - b : String(a).localeCompare(String(b), 'en', {numeric: true}));
}

function sortableTable(title, rows, {open = false, first = []} = {}) {
  if (rows.length === 0) return null;
  const present = distinct(rows.flatMap(row => Object.keys(row).filter(key => !isBlank(row[key]) && !Array.isArray(row[key]))));
  const columns = distinct([...first, ...FIRST_COLUMNS, ...present]).filter(column => present.includes(column));
  const classes = columns.map(column => (rows.some(row => isNumber(row[column])) ? 'number' : ''));
  const sorted = [...rows];
  const body = element('tbody');
  const fill = () => body.replaceChildren(...sorted.slice(0, MAX_ROWS).map(row => element('tr', {},
      columns.map((column, index) => element('td', {className: classes[index]}, cellText(column, row[column]))))));
  const headings = columns.map((column, index) => {
    const onclick = () => {
      const sign = headings[index].getAttribute('aria-sort') === 'ascending' ? -1 : 1;
      for (const heading of headings) heading.removeAttribute('aria-sort');
      headings[index].setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
      sorted.sort((a, b) => compareCells(a[column], b[column], sign));
      fill();
    };
    const name = column.replace(/(latency(_interval)?)_ns/, '$1').replaceAll('_', ' ');
    return element('th', {className: classes[index], scope: 'col'}, element('button', {type: 'button', onclick}, name));
  });
  fill();
  const size = rows.length > MAX_ROWS ? `the first ${number(MAX_ROWS)} of ${number(rows.length)}` : rows.length;
  const save = csvButton(slug(title), () => [columns, ...sorted.map(row => columns.map(column => row[column]))]);
  return element('details', {open}, element('summary', {}, `${title} (${size})`, element('span', {className: 'save context'}, save)),
      element('div', {className: 'scroll'}, element('table', {}, element('thead', {}, element('tr', {}, headings)), body)));
}

function tablesOf(study, open) {
  const {swept, name} = study.axis;
  const lists = [['Memory needed', study.sizing], ['Runs', study.runs], ['Optimum', study.bounds], ['Replays', study.replays]];
  return lists.map(([title, rows]) => sortableTable(title,
      rows.map(({x, ...row}) => (swept ? {...row, [name]: x} : row)),
      {open: open && (title !== 'Optimum' || study.runs.length === 0), first: swept ? ['policy', name] : []}));
}
