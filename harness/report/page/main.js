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

function contextOf({result: {input, exact, join}, axis, seeds}) {
  if (axis.swept || seeds > 1) return '';
  return [
    [input?.events, count => counted(count, 'event')],
    [exact?.results, count => `${counted(count, 'result')} in the exact join`],
    [exact?.peak_memory, size => `which holds up to ${join?.memory_unit === 'bytes' ? bytes(size) : counted(size, 'tuple')}`],
    [exact?.unmatched, count => `${counted(count, 'row')} unmatched`],
    [exact?.groups, count => counted(count, 'exact answer')],
  ].filter(([value]) => isNumber(value)).map(([value, words]) => words(value)).join(', ');
}

function unfinishedOf({name, result}) {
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
    sortableTable('Failed runs', rows, {open: true}),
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
    ...objectsOf(environment.plugins).map(({path, hash}) => ['Plug-in', `${path} (${hash})`]),
    ...distinct([result, ...entries.map(entry => entry.result)].flatMap(each => listOf(each.notes))).map(note => ['Message', String(note)]),
  ];
  return element('dl', {}, facts.filter(([, text]) => text).flatMap(([term, text]) => [element('dt', {}, term), element('dd', {}, text)]));
}

function figuresWithOwnIds(study, taken) {
  return figuresOf(study).map(figure => {
    let id = figure.id;
    for (let copy = 2; taken.has(id); ++copy) id = `${figure.id}-${copy}`;
    taken.add(id);
    return {...figure, id};
  });
}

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

function showReport(main, files, studies, palette) {
  const isSingle = studies.length === 1;
  const [opening = 'No run has finished, so there is nothing to compare.'] = guarded(main, '', () =>
    studies.slice(0, 1).map(study => (isSingle ? '' : `${study.title}: `) + findingOf(study)));
  main.append(element('p', {id: 'finding'}, opening), ...files.flatMap(file => guarded(main, file.name, () => unfinishedOf(file))));
  const ids = new Set();
  let charts = 0;
  for (const study of studies) {
    const section = main.appendChild(element('section'));
    guarded(section, study.title, () => {
      if (!isSingle) section.append(element('h2', {}, study.title), element('p', {}, findingOf(study)));
      section.append(element('p', {className: 'context'}, contextOf(study)));
      const grid = section.appendChild(element('div', {className: 'charts'}));
      for (const figure of figuresWithOwnIds(study, ids)) {
        const draw = addFigure(grid, figure, palette);
        if (++charts <= CHARTS_DRAWN_AT_ONCE) draw();
        else drawWhenNear(grid.lastChild, draw);
      }
      section.append(...tablesOf(study, isSingle).filter(Boolean));
    });
  }
  main.append(element('h2', {}, 'Command and machine'));
  for (const file of files) guarded(main, file.name, () => main.append(provenanceOf(file)));
}

// `wanted` is like "recall+zipf,latency": an id must hold all the words of one of the alternatives.
function showFigures(main, studies, palette, wanted) {
  document.body.className = 'figures';
  const choices = wanted.toLowerCase().split(',').map(choice => choice.split('+'));
  const ids = new Set();
  const all = studies.flatMap(study => guarded(main, study.title, () => figuresWithOwnIds(study, ids)));
  const chosen = all.filter(({id}) => choices.some(words => words.every(word => id.includes(word))));
  if (chosen.length === 0) main.append(warning(`No chart matches "${wanted}". The ids are: ${[...ids].join(', ')}`));
  const grid = main.appendChild(element('div', {className: 'charts'}));
  for (const draw of chosen.map(figure => addFigure(grid, figure, palette))) draw();
}

function showPage() {
  const main = document.querySelector('main');
  const files = JSON.parse(document.getElementById('results').textContent);
  document.title = distinct(files.map(({result}) => String(result.title || `spillway ${result.command}`))).join(' · ');
  main.replaceChildren(element('h1', {}, document.title));
  const studies = files.flatMap(file => guarded(main, file.name, () => studiesOfFile(file, files.length === 1)));
  const palette = makePalette(studies);
  const figuresOnly = /^#figures(?:=(.*))?$/.exec(location.hash);
  if (figuresOnly) showFigures(main, studies, palette, figuresOnly[1] ?? '');
  else showReport(main, files, studies, palette);
  // For whoever takes a screenshot.
  document.body.dataset.height = Math.ceil(main.getBoundingClientRect().height);
}

addEventListener('hashchange', () => location.reload());
showPage();
