// Puts the page together from the results that it holds.

const warning = text => element('p', {className: 'warning'}, text);

// A damaged result spoils its own part of the page, and says so there.
function guarded(parent, name, work) {
  try {
    return work();
  } catch (error) {
    parent.append(warning(`${name || 'This result'} cannot be shown, as its fields are not what spillway writes ` +
        `(${error.message}). Run its command again.`));
    return [];
  }
}

function contextOf({result, axis, seeds}) {
  if (axis.swept || seeds > 1) return '';
  const {input, join, exact} = result;
  return [
    [input?.events, count => counted(count, 'event')],
    [join?.streams, count => `in ${counted(count, 'stream')}`],
    [exact?.results, count => `${counted(count, 'result')} in the exact join`],
    [exact?.peak_memory, size => `which holds up to ${sizeWords(result, size * bytesPerSize(result))}`],
    [exact?.footprint_bytes, size => `in a footprint of ${bytes(size)}`],
    [exact?.unmatched, count => `${counted(count, 'row')} unmatched`],
    [exact?.groups, count => counted(count, 'exact answer')],
  ].filter(([value]) => isNumber(value)).map(([value, words]) => words(value)).join(', ');
}

const codeBlock = text => element('pre', {}, element('code', {}, text));
const commandOf = study => (typeof study?.advice?.command === 'string' ? [codeBlock(study.advice.command)] : []);

function caveatList(study) {
  const items = caveatsOf(study).map(text => element('li', {className: text.startsWith('Warning') ? 'grave' : ''}, text));
  return items.length > 0 ? [element('ul', {className: 'caveats'}, items)] : [];
}

function engineSettings(study) {
  if (study.sizing.length === 0) return [];
  return study.engines.flatMap(row => {
    const title = `${engineTitle(row)} for ${typedPercent(row.target_recall)}`;
    if (row.no_setting) return [element('p', {}, `${title}: there is no setting, since ${row.no_setting}.`)];
    const lines = distinct([row.watermark, row.right_watermark, row.predicate, row.join_windows].filter(Boolean));
    return [element('p', {}, `${title}${row.predicate ? ', with the left rows as l and the right as r' : ''}:`), codeBlock(lines.join('\n'))];
  });
}

function unfinishedOf({name, result}, names) {
  const entries = sweepEntries(result);
  const unfinished = entries.filter(entry => !isDone(entry));
  if (unfinished.length === 0) {
    return result.partial ? [warning(`Partial result: ${name || 'the command'} was interrupted, and only its finished runs are here.`)] : [];
  }
  const failed = unfinished.filter(entry => entry.status === 'failed');
  const rows = failed.map(({experiment, point, error, host}) => ({
    experiment, point: Object.entries(point ?? {}).map(pair => pair.join(' ')).join(', '), host, reason: error,
  }));
  return [
    warning(`Partial result: of ${counted(entries.length, 'run')}, ${failed.length} failed and ` +
        `${unfinished.length - failed.length} did not run yet.`),
    sortableTable('Failed runs', rows, {open: true, name: unusedName('failed-runs', names)}),
  ].filter(Boolean);
}

function provenanceOf({name, result}) {
  const environment = result.environment ?? {};
  const entries = sweepEntries(result).filter(isDone);
  const machines = [result, ...entries.map(entry => entry.result)].map(each => each.environment).filter(each => each?.cpu);
  const facts = [
    ['File', name],
    ['Command', ['spillway', ...listOf(environment.arguments).map(String).map(shellWord)].join(' ')],
    ...distinct(machines.map(({cpu, cores}) => `${cpu}, ${cores} cores`)).map(machine => ['Machine', machine]),
    ['Hosts', distinct(entries.map(entry => entry.host).filter(Boolean)).join(', ')],
    ['Build', [environment.version, environment.compiler, environment.flags].filter(Boolean).join(', ')],
    ['Seed', String(environment.seed ?? '')],
    ...objectsOf(environment.plugins).map(({path, hash}) => ['Plug-in', hash ? `${path} (${hash})` : String(path)]),
    ...(result.command === 'sweep' ? listOf(result.notes) : []).map(note => ['Message', String(note)]),
  ];
  return element('dl', {}, facts.filter(([, text]) => text).flatMap(([term, text]) => [element('dt', {}, term), element('dd', {}, text)]));
}

const figuresWithOwnIds = (study, taken) => figuresOf(study).map(figure => ({...figure, id: unusedName(figure.id, taken)}));

// A sweep can have hundreds of charts, whose canvases would take gigabytes; the later ones wait until they are near.
const CHARTS_DRAWN_AT_ONCE = 24;

function drawWhenNear(holder, draw) {
  const observer = new IntersectionObserver(changes => {
    if (!changes.some(change => change.isIntersecting)) return;
    observer.disconnect();
    draw();
  }, {rootMargin: '1000px'});
  observer.observe(holder);
}

// A comparison of several statistics has one piece of advice, which its first study carries.
const isForAll = study => study.advice && study.title.startsWith('query ');

function showReport(main, files, studies, gallery) {
  const isSingle = studies.length === 1;
  const [opening = 'No run has finished, so there is nothing to compare.'] = guarded(main, '', () =>
    studies.slice(0, 1).map(study => (isSingle || isForAll(study) ? '' : `${study.title}: `) + findingOf(study)));
  const ids = new Set();
  const across = files.length === 1 && !isSingle && files[0].summary?.traces > 1 && files[0].summary.headline;
  main.append(element('p', {id: 'finding'}, across || opening), ...(across ? [] : commandOf(studies[0])),
      ...files.flatMap(file => guarded(main, file.name, () => unfinishedOf(file, ids))),
      ...files.flatMap(file => summaryOf(file, files.length === 1)));
  let charts = 0;
  for (const study of studies) {
    const section = main.appendChild(element('section'));
    guarded(section, study.title, () => {
      if (!isSingle) section.append(element('h2', {}, study.title), element('p', {}, findingOf(study)), ...commandOf(study));
      section.append(element('p', {className: 'context'}, contextOf(study)), ...caveatList(study));
      const grid = section.appendChild(element('div', {className: 'charts'}));
      for (const figure of figuresWithOwnIds(study, ids)) {
        const draw = gallery.add(grid, figure);
        if (++charts <= CHARTS_DRAWN_AT_ONCE) draw();
        else drawWhenNear(grid.lastChild, draw);
      }
      section.append(...engineSettings(study), ...tablesOf(study, isSingle, ids).filter(Boolean));
    });
  }
  main.append(element('h2', {}, 'Command and machine'));
  for (const file of files) guarded(main, file.name, () => main.append(provenanceOf(file)));
}

function showFigures(main, studies, gallery, wanted) {
  document.body.className = 'figures';
  const ids = new Set();
  const all = studies.flatMap(study => guarded(main, study.title, () => figuresWithOwnIds(study, ids)));
  const chosen = all.filter(({id}) => matches(id, wanted));
  if (chosen.length === 0) main.append(warning(`No chart matches "${wanted}". The ids are: ${[...ids].join(', ')}`));
  const grid = main.appendChild(element('div', {className: 'charts'}));
  for (const draw of chosen.map(figure => gallery.add(grid, figure))) draw();
}

// In a notebook the table stands above the frame, which asks how high it should be.
function showInNotebook(main, studies, gallery) {
  main.replaceChildren();
  showFigures(main, studies, gallery, '');
  document.body.className = 'framed';
  const tellHeight = () => parent.postMessage(Math.ceil(main.getBoundingClientRect().height), '*');
  addEventListener('message', tellHeight);
  new ResizeObserver(tellHeight).observe(main);
}

function showPage() {
  const main = document.querySelector('main');
  const files = given('results');
  document.title = distinct(files.map(({result}) => String(result.title || `spillway ${result.command}`))).join(' · ');
  main.replaceChildren(element('h1', {}, document.title));
  const studies = files.flatMap(file => guarded(main, file.name, () => studiesOfFile(file, files.length === 1)));
  const gallery = makeGallery(makePalette(studies));
  const figuresOnly = /^#figures(?:=(.*))?$/.exec(location.hash);
  if (window.name === 'spillway-charts') showInNotebook(main, studies, gallery);
  else if (figuresOnly) showFigures(main, studies, gallery, figuresOnly[1] ?? '');
  else showReport(main, files, studies, gallery);
  // For whoever takes a screenshot.
  document.body.dataset.height = Math.ceil(main.getBoundingClientRect().height);
}

addEventListener('hashchange', () => location.reload());
showPage();
