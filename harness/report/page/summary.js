// A sweep's summary, whose words and figures are the program's.

function sheetTable({title, heading, textColumns, rows}) {
  const classOf = at => (at < textColumns ? '' : 'number');
  const line = ({cells, best}) => element('tr', {}, cells.map((text, at) =>
    element('td', {className: classOf(at)}, best[at] ? element('strong', {}, text) : text)));
  const top = heading.map((text, at) => element('th', {className: classOf(at), scope: 'col', title: at < textColumns ? text : title}, text));
  return [
    element('h3', {}, title),
    element('div', {className: 'scroll', tabIndex: 0},
        element('table', {}, element('thead', {}, element('tr', {}, top)), element('tbody', {}, rows.slice(0, MAX_ROWS).map(line)))),
  ];
}

const MAX_SHEETS = 12;

// The table across the traces is the last, and is shown first.
function summaryOf({name, summary}, isOnlyFile) {
  if (!summary?.sheets) return [];
  const sheets = [summary.sheets.at(-1), ...summary.sheets.slice(0, -1)];
  const isCut = sheets.length > MAX_SHEETS || sheets.some(({rows}) => rows.length > MAX_ROWS);
  const notes = [...summary.notes, isCut && 'Only the first cells are here; spillway summarize gives them all.'].filter(Boolean);
  return element('section', {className: 'summary'}, !isOnlyFile && element('h2', {}, name), !isOnlyFile && element('p', {}, summary.headline),
      sheets.slice(0, MAX_SHEETS).flatMap(sheetTable), element('ul', {className: 'context'}, notes.map(note => element('li', {}, note))));
}
