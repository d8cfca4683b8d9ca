// Writes figures as a script for gnuplot, with their numbers in a CSV file. Lengths are in inches.

const FONT_POINTS = 8;
const LETTER = 0.062;
const LINE = 0.14;
const PLOT_INCHES = 1.35;
// Open markers come early, so that lines which coincide all show. No two of the first 104 lines have the same pair.
const POINT_TYPES = [7, 4, 8, 2, 12, 1, 10, 6, 3, 9, 5, 13, 11];
const DASH_TYPES = ['solid', '(10,5)', '(2,4)', '(12,4,2,4)', '(5,4)', '(20,5)', '(8,4,2,4,2,4)', '(2,9)'];
const BAND_GREY = "'#c8c8c8'";

const printableText = text => String(text).replace(/\p{Cc}/gu, c => `\\x${c.charCodeAt(0).toString(16).padStart(2, '0')}`);
// Within single quotes gnuplot expands nothing, neither backticks nor escapes. It would misread a doubled quote that comes first.
const quoted = text => printableText(text).split("'").map(part => `'${part}'`).join('."\'".');
const quotedLines = lines => lines.map(quoted).join('."\\n".') || "''";
const lettersIn = inches => Math.max(8, Math.floor(inches / LETTER));
const longest = texts => texts.reduce((most, text) => Math.max(most, [...text].length), 0);
const tidy = value => Number(value.toPrecision(6));

function axisCommands(name, {log, range, ticks}) {
  // A tick's label is a format.
  const marks = ticks.map(([label, value]) => `${quotedLines([label].flat().map(line => line.replaceAll('%', '%%')))} ${value}`);
  return [`${log ? 'set' : 'unset'} logscale ${name}`, `set ${name}range [${range.map(tidy).join(':')}]`, `set ${name}tics (${marks.join(', ')})`];
}

// The CSV file, to which each line adds its rows.
function makeData() {
  const rows = [['x', 'y', 'low', 'high', 'panel', 'series']];
  return {
    // Gives the words that select those rows.
    add(panel, name, points) {
      const first = rows.length - 1;
      rows.push(...points.map(({x, y, low, high}) => [x, y, low, high, panel, name]));
      return `data every ::${first}::${rows.length - 2}`;
    },
    text: () => rows.map(row => `${row.map(csvCell).join(',')}\n`).join(''),
  };
}

const valuesIn = ({series, bands, target}) => [
  ...series.flatMap(({points}) => points.flatMap(({y, low, high}) => [y, low, high])),
  ...bands.flatMap(({points}) => points.flatMap(({lower, upper}) => [lower, upper])), target,
].filter(isNumber);
const labelOf = (scale, axis) => scale.label + (axis.log ? ', log scale' : '');

function linePanel(figure, width, styleOf, data) {
  const place = x => (figure.x.names ? figure.x.names.indexOf(x) : x);
  const xs = [...figure.series, ...figure.bands].flatMap(({points}) => points.map(point => place(point.x)));
  const x = axisOf(figure.x, xs, Math.max(2, Math.floor(width / 0.65)));
  const y = axisOf(figure.y, valuesIn(figure), 5);
  const layers = figure.bands.flatMap(({name, points}, at) => {
    const rows = data.add(figure.panel, name, points.map(({x: own, lower, upper}) => ({x: own, y: upper, low: lower, high: upper})));
    return [`${rows} using 1:3:4 with filledcurves fillcolor rgb ${BAND_GREY}`, `${rows} using 1:2 with lines linecolor black linewidth 1.5 dashtype ${DASH_TYPES[at % DASH_TYPES.length]}`];
  });
  for (const line of figure.series) {
    const points = line.points.map(point => ({...point, x: place(point.x)}));
    const rows = data.add(figure.panel, line.name, points);
    const style = `linestyle ${styleOf(line)}`;
    if (points.some(point => 'low' in point)) layers.push(`${rows} using 1:2:3:4 with yerrorbars ${style} dashtype solid linewidth 1.3 pointtype -1`);
    layers.push(`${rows} using 1:2 with ${figure.kind === 'points' ? `points ${style}` : `linespoints ${style} pointinterval ${Math.ceil(points.length / 12)}`}`);
  }
  if (isNumber(figure.target)) layers.push(`${figure.target} with lines linecolor black dashtype (2,4)`);
  return {
    x, y: withRoomForTicks(y, PLOT_INCHES, () => LINE), layers, height: PLOT_INCHES, xLabel: labelOf(figure.x, x), yLabel: labelOf(figure.y, y),
  };
}

// Bars lie on their sides, the first at the top, and are told apart by their names.
function barPanel(figure, width, styleOf, data) {
  const bars = [
    ...figure.bands.map(({name, points: [{lower, upper}]}) => ({name, y: lower, low: lower, high: upper, fill: `fillcolor rgb ${BAND_GREY}`})),
    ...figure.series.map(line => ({...line.points[0], name: line.name, fill: `fillcolor linestyle ${styleOf(line)}`})),
  ];
  const names = bars.map(bar => wrapped(bar.name, lettersIn(0.42 * width)));
  const x = axisOf(figure.y, valuesIn(figure), Math.max(2, Math.floor(width / 0.9)), false);
  const layers = bars.flatMap((bar, at) => {
    const rows = data.add(figure.panel, bar.name, [bar]);
    const whisker = bar.low < bar.high ? [`${rows} using 2:(${at}):3:4 with xerrorbars linecolor black pointtype -1`] : [];
    return [`${rows} using 2:(${at}):(0):2:(${at - 0.35}):(${at + 0.35}) with boxxyerror fillstyle solid 0.7 noborder ${bar.fill}`, ...whisker];
  });
  if (isNumber(figure.target)) layers.push(`'+' using (${figure.target}):($0 - 1) with lines linecolor black dashtype (2,4)`);
  return {
    x, layers, y: {range: [bars.length - 0.4, -0.6], ticks: names.map((name, at) => [name, at])},
    height: (bars.length + 0.2) * (0.02 + LINE * Math.max(...names.map(lines => lines.length))),
    xLabel: figure.y.label, yLabel: '',
  };
}

// One legend below all the panels, since a line looks the same in each.
function legendOf(figures, width, styleOf) {
  const lined = figures.filter(figure => figure.kind !== 'bars');
  const items = new Map([
    ...lined.flatMap(({bands}) => bands.map(({name}, at) => [name, `lines linecolor black linewidth 1.5 dashtype ${DASH_TYPES[at % DASH_TYPES.length]}`])),
    ...lined.flatMap(({kind, series}) => series.map(line => [line.name, `${kind === 'points' ? 'points' : 'linespoints'} linestyle ${styleOf(line)}`])),
    ...lined.filter(({target}) => isNumber(target)).map(() => ['target', 'lines linecolor black dashtype (2,4)']),
  ]);
  const sample = 0.5;
  const names = [...items.keys()].map(name => wrapped(name, lettersIn(width - sample - 0.1)));
  const columns = Math.max(1, Math.floor(width / (sample + 0.1 + LETTER * longest(names.flat()))));
  const step = LINE * Math.max(1, ...names.map(lines => lines.length));
  const height = step * Math.ceil(items.size / columns);
  const commands = whole => [...items.values()].map((style, at) => {
    const [x, y] = [(at % columns + 0.02) / columns + sample / width, (height - step * Math.floor(at / columns) - 0.02) / whole];
    return `keyentry with ${style} title ${quotedLines(names[at])} at screen ${tidy(x)}, ${tidy(y)}`;
  });
  return {height: items.size > 0 ? height + 0.08 : 0, commands};
}

function terminalOf(kind, width, height) {
  // A name must not be taken for sub- and superscripts.
  if (kind === 'pdf') return `pdfcairo size ${width}in, ${tidy(height)}in font 'sans,${FONT_POINTS}' fontscale 0.75 noenhanced`;
  return `svg size ${Math.round(96 * width)}, ${Math.round(96 * height)} font 'sans-serif,${tidy(FONT_POINTS * 96 / 72)}' background 'white' noenhanced`;
}

// Where the panels and their labels go, from the bottom left. A label that all panels share is written once.
function layoutOf(panels, width, columns, floor) {
  const most = sizeOf => panels.reduce((size, panel) => Math.max(size, sizeOf(panel)), 0);
  const rows = Math.ceil(panels.length / columns);
  const plotHeight = most(panel => panel.height);
  const [xShared, yShared] = ['xLabel', 'yLabel'].map(label => distinct(panels.map(panel => panel[label])).length === 1);
  const yLines = ({yLabel}) => wrapped(yLabel, lettersIn((yShared ? rows : 1) * (plotHeight + 0.35)));
  const yRoom = LINE * most(panel => yLines(panel).length);
  const cell = (width - (yShared ? yRoom : 0)) / columns;
  // Bars have their names where lines have a label and figures.
  const [lineLeft, barLeft] = [true, false].map(hasLabel => 0.1 + (hasLabel && !yShared ? yRoom : 0) +
    most(({y, yLabel}) => (Boolean(yLabel) === hasLabel ? 1.15 * LETTER * longest(y.ticks.flatMap(([label]) => label)) : 0)));
  const leftOf = ({yLabel}) => (yLabel ? lineLeft : barLeft);
  const widthOf = panel => cell - leftOf(panel) - 0.14;
  const xLines = panel => wrapped(panel.xLabel, lettersIn((xShared ? width - cell : 0) + widthOf(panel) + 0.2));
  const xRoom = LINE * most(panel => xLines(panel).length);
  const titleLines = panel => wrapped(panel.title, lettersIn(widthOf(panel) + 0.2));
  const above = 0.08 + LINE * most(panel => titleLines(panel).length);
  const row = above + plotHeight + 0.06 + LINE + (xShared ? 0 : xRoom);
  const height = floor + (xShared ? xRoom + 0.04 : 0) + rows * row;

  const boxes = panels.map((panel, at) => {
    const [x, top] = [width - cell * (columns - at % columns) + leftOf(panel), height - row * Math.floor(at / columns) - above];
    return {left: x, right: x + widthOf(panel), bottom: top - plotHeight, top};
  });
  const whole = {left: boxes[0].left, right: boxes[columns - 1].right, bottom: boxes.at(-1).bottom, top: boxes[0].top};
  const labels = panels.map((panel, at) => {
    const [xBox, yBox] = [xShared, yShared].map(isShared => (isShared ? at === 0 && whole : boxes[at]));
    const middle = box => (box.left + box.right) / 2;
    return [
      ...titleLines(panel).reverse().map((text, line) => ({text, x: middle(boxes[at]), y: boxes[at].top + LINE * (line + 0.6)})),
      ...(xBox ? xLines(panel) : []).map((text, line) => ({text, x: middle(xBox), y: xBox.bottom - 0.06 - LINE * (line + 1.5)})),
      ...(yBox ? yLines(panel) : []).map((text, line) =>
        ({text, x: (yShared ? 0 : yBox.left - leftOf(panel)) + LINE * (line + 0.55), y: (yBox.top + yBox.bottom) / 2, isUpright: true})),
    ];
  });
  return {height, boxes, labels};
}

// The page's lighter colours would fade in grey.
function inkOf(colour) {
  const parts = (/^#(..)(..)(..)$/.exec(colour)?.slice(1) ?? ['55', '55', '55']).map(part => parseInt(part, 16));
  const scale = Math.min(1, 115 / (0.3 * parts[0] + 0.59 * parts[1] + 0.11 * parts[2]));
  return `#${parts.map(part => Math.round(part * scale).toString(16).padStart(2, '0')).join('')}`;
}

// A policy's first line has the number of its place among `policies`, and its variants come after them all.
function makeStyles(policies, palette) {
  const styles = new Map();
  const free = new Map(policies.map((policy, at) => [policy, at + 1]));
  let last = policies.length;
  const styleOf = line => {
    if (!styles.has(line.name)) styles.set(line.name, {number: free.get(line.owner) ?? ++last, colour: inkOf(palette(line).colour)});
    free.delete(line.owner);
    return styles.get(line.name).number;
  };
  return {styles, styleOf};
}

// Each figure has a `panel`, its title.
function gnuplotOf(figures, {styles, styleOf}, {file, kind, width, columns}) {
  const data = makeData();
  const panels = figures.map(figure => ({...(figure.kind === 'bars' ? barPanel : linePanel)(figure, width / columns, styleOf, data), title: figure.panel}));
  const legend = legendOf(figures, width, styleOf);
  const {height, boxes, labels} = layoutOf(panels, width, columns, legend.height);

  const drawn = panels.flatMap((panel, at) => {
    const edges = [boxes[at].left / width, boxes[at].right / width, boxes[at].bottom / height, boxes[at].top / height];
    const layers = [...panel.layers.map(layer => `${layer} notitle`), ...(at === panels.length - 1 ? legend.commands(height) : [])];
    return [
      '', 'unset label', `set margins ${edges.map(edge => `at screen ${tidy(edge)}`).join(', ')}`,
      ...labels[at].map(({text, x, y, isUpright}) =>
        `set label ${quoted(text)} at screen ${tidy(x / width)}, ${tidy(y / height)} center${isUpright ? ' rotate by 90' : ''}`),
      ...axisCommands('x', withRoomForTicks(panel.x, boxes[at].right - boxes[at].left, label => 1.2 * LETTER * (longest([label]) + 0.7))),
      ...axisCommands('y', panel.y), `plot ${layers.join(', \\\n  ')}`,
    ];
  });
  const script = [
    '# Change this as you like, and run gnuplot on it in this folder. Shares in the data are from 0 to 1.',
    'set encoding utf8', `set terminal ${terminalOf(kind, width, height)}`,
    // A name that starts with a pipe or an arrow would be run as a command.
    `set output ${quoted(`./${file}`)}`, `data = ${quoted(`./${file}.csv`)}`, "set datafile separator ','", 'set datafile columnheaders', '',
    ...[...styles.values()].map(({number: at, colour}) =>
      `set style line ${at} linecolor rgb '${colour}' linewidth ${kind === 'pdf' ? 1.6 : 1.1} dashtype ${DASH_TYPES[(at - 1) % DASH_TYPES.length]} ` +
      `pointtype ${POINT_TYPES[(at - 1) % POINT_TYPES.length]} pointsize ${kind === 'pdf' ? 0.6 : 0.7}`),
    'set border 3 linewidth 0.6', 'set tics nomirror out scale 0.4, 0', 'set xtics offset 0, 0.35', 'set ytics offset 0.5, 0',
    "set grid ytics linecolor rgb '#dddddd' dashtype solid linewidth 0.4", 'set errorbars 0.8', 'unset pointintervalbox',
    'set key Left reverse samplen 3.5', 'set multiplot', ...drawn, '', 'unset multiplot', '',
  ];
  return {script: script.join('\n'), data: data.text(), height};
}
