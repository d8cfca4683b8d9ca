// Puts figures on the page: each with its title, legend and notes, keys that read its values, and ways to save it.

const IMAGE_WIDTH = 800;
// Paths around (0, 0), for the markers of Chart.js.
const MARKER_PATHS = {
  circle: 'M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0', rect: 'M-3-3h6v6h-6z', triangle: 'M0-4l4 7h-8z', rectRot: 'M0-4l4 4l-4 4l-4-4z',
  crossRot: 'M-3-3l6 6m0-6l-6 6', cross: 'M0-4v8m-4-4h8', star: 'M0-4v8m-4-4h8M-3-3l6 6m0-6l-6 6',
};

function swatch({colour, marker, dash}) {
  const shape = (tag, attributes) => {
    const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  };
  const picture = shape('svg', {'viewBox': '-14 -6 28 12', 'width': 28, 'height': 12, 'stroke': colour, 'stroke-width': 2, 'aria-hidden': true});
  picture.append(shape('path', {'d': 'M-14 0h28', 'stroke-dasharray': dash.join(' ')}),
      shape('path', {d: MARKER_PATHS[marker] ?? '', fill: dash.length > 0 ? '#fff' : colour}));
  return picture;
}

// Shares are written from 0 to 1, as in the result.
function csvRowsOf(figure) {
  const {x, y, series, bands, target} = figure;
  const ends = hasIntervals(figure) ? ['low', 'high'] : [];
  const heading = scale => scale.label.replace('%', 'share') + (scale.stored ? ` (${scale.stored})` : '');
  const xOf = point => (x.isNamed ? x.show(point.x) : point.x);
  return [
    ['series', heading(x), heading(y), ...ends],
    ...bands.flatMap(({name, points}) =>
      ['lower', 'upper'].flatMap(end => points.map(point => [`${name}, ${end} end`, xOf(point), point[end]]))),
    ...series.flatMap(({name, points}) => points.map(point => [name, xOf(point), point.y, ...ends.map(end => point[end])])),
    ...(isNumber(target) ? [['target', '', target, ...ends.map(() => '')]] : []),
  ];
}

// Drawn afresh, so that it has no tooltip, and is the same on any screen.
function imageOf(figure) {
  const {config, height} = chartOf(figure, IMAGE_WIDTH, {standsAlone: true});
  const legendHeight = figure.kind === 'bars' ? 0 : 12 * figure.series.length;
  const canvas = element('canvas', {width: IMAGE_WIDTH, height: height + 80 + legendHeight + LINE_HEIGHT * footnotesOf(figure, IMAGE_WIDTH).length});
  const chart = new Chart(canvas, config);
  const address = canvas.toDataURL();
  chart.destroy();
  return address;
}

// Left and right go along a line, and up and down to the next line or bar. Returns the place reached, or nothing.
function placeAfterKey(key, chart, [set, index] = [0, -1]) {
  const [across, along] = {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0]}[key] ?? [];
  const {datasets} = chart.data;
  if (along === undefined || !(datasets[0]?.data.length > 0)) return undefined;
  const within = (at, count) => Math.max(0, Math.min(at, count - 1));
  const next = within(index < 0 ? 0 : set + across, datasets.length);
  return [next, within(index + along + (chart.config.type === 'bar' ? across : 0), datasets[next].data.length)];
}

// Returns a function that draws the chart of what `shown()` gives.
function addPlot(plot, readout, shown) {
  const canvas = plot.appendChild(element('canvas', {tabIndex: 0}));
  let chart;
  let wordsAt;
  let place;
  const pointAt = active => {
    chart.setActiveElements(active);
    chart.tooltip.setActiveElements(active, {x: 0, y: 0});
    chart.update();
  };
  canvas.onkeydown = event => {
    const next = chart && placeAfterKey(event.key, chart, place);
    if (!next) return;
    event.preventDefault();
    place = next;
    pointAt([{datasetIndex: place[0], index: place[1]}]);
    readout.textContent = wordsAt(...place).join('; ');
  };
  canvas.onblur = () => {
    readout.textContent = '';
    if (chart) pointAt([]);
  };
  return () => {
    const figure = shown();
    const made = chartOf(figure, plot.clientWidth);
    canvas.setAttribute('role', 'img');
    canvas.setAttribute('aria-label', `${figure.title}: ${[...figure.bands, ...figure.series].map(each => each.name).join('; ')}. ` +
        'The arrow keys read its values.');
    plot.style.height = `${made.height}px`;
    chart?.destroy();
    [chart, wordsAt, place] = [new Chart(canvas, made.config), made.wordsAt, undefined];
  };
}

// The page's figures. A line that is hidden on one is hidden on all, and a policy's variants with it.
function makeGallery(palette) {
  const hidden = new Set();
  const views = [];
  const keysOf = ({owner, variant}) => distinct([JSON.stringify([owner, variant ?? '']), JSON.stringify([owner, ''])]);
  const isShown = line => !keysOf(line).some(key => hidden.has(key));
  const toggle = line => {
    if (isShown(line)) hidden.add(keysOf(line)[0]);
    else for (const key of keysOf(line)) hidden.delete(key);
    for (const view of views) if (view.owners.has(line.owner)) view.refresh();
  };
  addEventListener('resize', () => {
    for (const view of views) if (view.width !== view.plot.clientWidth) view.refresh();
  });

  // Chart.js sizes a canvas by its parent, so the figure goes into the page first. Returns a function that draws it.
  function add(parent, figure) {
    const series = figure.series.map(line => ({...line, look: palette(line)}));
    const bands = figure.bands.map((band, at) =>
      ({...band, owner: band.name, look: {colour: at === 0 ? '#000' : '#777', dash: DASHES[at % DASHES.length]}}));
    const shown = () => ({...figure, series: series.filter(isShown), bands: bands.filter(isShown)});
    const lines = [...bands, ...series];
    const legend = lines.map(line => element('button', {type: 'button', onclick: () => toggle(line)}, swatch(line.look), line.name));
    const plot = element('div', {className: 'plot'});
    const readout = element('div', {className: 'readout'});
    const save = element('span', {className: 'save context'},
        saveButton('Save image', `${figure.id}.png`, () => imageOf(shown())), csvButton(figure.id, () => csvRowsOf(shown())));
    readout.setAttribute('aria-live', 'polite');
    plot.style.height = `${PLOT_HEIGHT}px`;
    parent.append(element('figure', {id: figure.id}, save, element('h3', {}, figure.title), element('div', {className: 'context'}, figure.subtitle),
        plot, element('div', {className: 'legend'}, legend), readout, element('figcaption', {}, figure.notes.join(' '))));
    const draw = addPlot(plot, readout, shown);
    const view = {plot, owners: new Set(lines.map(line => line.owner)), isNear: false, width: 0};
    view.refresh = () => {
      for (const [at, button] of legend.entries()) button.setAttribute('aria-pressed', isShown(lines[at]));
      view.width = plot.clientWidth;
      if (view.isNear) draw();
    };
    views.push(view);
    view.refresh();
    return () => Object.assign(view, {isNear: true}).refresh();
  }
  return {add};
}
