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

// Only the whole is called 100%, so a share near it gets the digits that show what is missing.
function percent(share) {
  if (share <= 0.999 || share >= 1) return `${number(share * 100)}%`;
  const steps = 10 ** Math.ceil(-Math.log10(1 - share));
  return typedPercent(Math.floor(share * steps + 1e-6) / steps);
}

// As the program rounds them: up, so that a size which is typed back in is never too small.
function bytes(count) {
  let step = 1;
  while (count > 1000 * step) step *= 10;
  const size = Math.ceil(count / step) * step;
  const unit = Math.min(Math.floor(Math.log10(Math.max(size, 1)) / 3), 4);
  return `${Number((size / 1000 ** unit).toPrecision(3))} ${['B', 'kB', 'MB', 'GB', 'TB'][unit]}`;
}

const typedPercent = share => `${Number((share * 100).toPrecision(12))}%`;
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

// Lines of at most `width` characters, broken after a space or a colon where there is one.
function wrapped(text, width) {
  const lines = [''];
  for (const word of text.match(new RegExp(`[^ :]{0,${width - 1}}[ :]|[^ :]{1,${width}}`, 'gu')) ?? []) {
    if ((lines.at(-1) + word).trimEnd().length > width) lines.push('');
    lines[lines.length - 1] += word;
  }
  return lines.map(line => line.trim()).filter(Boolean);
}

// Adds a number to a name that is taken, and then takes it.
function unusedName(name, taken) {
  let free = name;
  for (let copy = 2; taken.has(free); ++copy) free = `${name}-${copy}`;
  taken.add(free);
  return free;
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
  const printable = value.replace(/\p{Cc}/gu, c => `\\x${c.charCodeAt(0).toString(16).padStart(2, '0')}`);
  const inert = /^\s*[=+\-@]/.test(printable) ? `'${printable}` : printable;
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

// A file is named after the page too, so that those of two pages do not collide.
function saveButton(label, name, address) {
  const page = slug(location.pathname.split('/').at(-1).replace(/\.html?$/i, ''));
  const fileName = page ? `${page}-${name}` : name;
  const onclick = () => element('a', {download: fileName, href: address()}).click();
  return element('button', {type: 'button', onclick}, label);
}

function csvButton(name, rows) {
  const text = () => rows().map(row => `${row.map(csvCell).join(',')}\n`).join('');
  return saveButton('Save CSV', `${name}.csv`, () => URL.createObjectURL(new Blob([text()], {type: 'text/csv'})));
}
