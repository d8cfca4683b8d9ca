// Small helpers: lists, numbers as text, elements and CSV.

const isNumber = Number.isFinite;
const isObject = value => value !== null && typeof value === 'object' && !Array.isArray(value);
const listOf = value => (Array.isArray(value) ? value : []);
const objectsOf = value => listOf(value).filter(isObject);
const distinct = values => [...new Set(values)];
const levelsOf = (rows, field) => distinct(rows.map(row => row[field]).filter(isNumber)).sort((a, b) => a - b);
const varies = (rows, field) => distinct(rows.map(row => row[field])).length > 1;

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

function number(value) {
  const digits = Math.abs(value) >= 100 ? {maximumFractionDigits: 0} : {maximumSignificantDigits: 3};
  return value.toLocaleString('en-US', digits);
}

// Only the whole is called 100%.
const percent = share => (share < 1 && share > 0.999 ? '99.9%' : `${number(share * 100)}%`);
const compact = value => value.toLocaleString('en-US', {notation: 'compact', maximumSignificantDigits: 3});
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
const inWords = names => new Intl.ListFormat('en-GB').format(names);
const capitalised = text => text.charAt(0).toUpperCase() + text.slice(1);
const slug = text => text.toLowerCase().replace(/[^a-z0-9.]+/g, '-').replace(/^-|-$/g, '');
const shellWord = word => (/^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function duration(ns) {
  const [size, unit] = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']].find(([least]) => ns >= least) ?? [1, 'ns'];
  return `${number(ns / size)} ${unit}`;
}

// Strings become text nodes. Nothing on the page is ever parsed as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

// As in the program's own CSV, text that a spreadsheet would run as a formula gets an apostrophe.
function csvCell(value) {
  if (typeof value !== 'string') return String(value ?? '');
  const printable = value.replace(/[\x00-\x1f\x7f]/g, c => `\\x${c.charCodeAt(0).toString(16).padStart(2, '0')}`);
  const inert = /^\s*[=+\-@]/.test(printable) ? `'${printable}` : printable;
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function saveButton(label, fileName, address) {
  const onclick = () => element('a', {download: fileName, href: address()}).click();
  return element('button', {type: 'button', onclick}, label);
}

function csvButton(name, rows) {
  const text = () => rows().map(row => `${row.map(csvCell).join(',')}\n`).join('');
  return saveButton('Save CSV', `${name}.csv`, () => URL.createObjectURL(new Blob([text()], {type: 'text/csv'})));
}
