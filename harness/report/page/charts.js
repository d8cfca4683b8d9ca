// Draws a figure with Chart.js, and offers it as an image and as CSV.

const INK = '#1c2128';
const MAX_MARKERS = 12;
const LONGEST_LABEL = 44;
Chart.defaults.animation = false;
Chart.defaults.color = INK;
Chart.defaults.font.size = 13;

// A canvas is transparent, and a saved image would be unreadable in a dark viewer.
const WHITE_GROUND = {
  id: 'ground',
  beforeDraw({ctx, width, height}) {
    ctx.save();
    ctx.fillStyle = '#fff';
    ctx.fillRect(0, 0, width, height);
    ctx.restore();
  },
};

// Draws each dataset's `intervals` along the axis of its values.
const WHISKERS = {
  id: 'whiskers',
  afterDatasetsDraw(chart) {
    const {ctx, scales, data: {datasets}} = chart;
    const isBars = chart.config.type === 'bar';
    ctx.save();
    ctx.lineWidth = 1.5;
    for (const [index, {intervals = [], borderColor}] of datasets.entries()) {
      if (!chart.isDatasetVisible(index)) continue;
      ctx.strokeStyle = isBars ? INK : borderColor;
      ctx.beginPath();
      for (const [at, {x, y}] of chart.getDatasetMeta(index).data.entries()) {
        if (!isNumber(intervals[at]?.low)) continue;
        const [low, high] = [intervals[at].low, intervals[at].high].map(end => scales[isBars ? 'x' : 'y'].getPixelForValue(end));
        const place = (along, across) => (isBars ? [along, y + across] : [x + across, along]);
        for (const [from, to] of [[[low, 0], [high, 0]], [[low, -5], [low, 5]], [[high, -5], [high, 5]]]) {
          ctx.moveTo(...place(...from));
          ctx.lineTo(...place(...to));
        }
      }
      ctx.stroke();
    }
    ctx.restore();
  },
};

// So that a scale leaves room for the whiskers.
function rangeOf(figure) {
  const points = figure.series.flatMap(each => each.points).filter(point => 'low' in point);
  if (points.length === 0) return {};
  return {
    suggestedMin: points.reduce((least, point) => Math.min(least, point.low), Infinity),
    suggestedMax: points.reduce((most, point) => Math.max(most, point.high), 0),
  };
}

const intervalWords = (scale, {low, high}) => (isNumber(low) ? ` (${scale.show(low)} to ${scale.show(high)})` : '');

const shortened = name => (name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name);

// Powers of ten, with twos and fives where the range is short.
function logTicks({min, max}) {
  const steps = max / min > 300 ? [1] : max / min > 5 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 6, 8];
  const values = [];
  for (let power = Math.floor(Math.log10(min)); power <= Math.log10(max); ++power) {
    values.push(...steps.map(step => step * 10 ** power));
  }
  const inside = values.filter(value => value >= min && value <= max);
  return inside.length >= 2 ? inside : [min, max];
}

function chartScale(scale) {
  const title = {display: true, text: scale.label + (scale.log ? ', log scale' : '')};
  const grid = {color: '#e8ebee'};
  if (scale.names) return {type: 'category', labels: scale.names, title, grid};
  return {
    type: scale.log ? 'logarithmic' : 'linear', title, grid,
    beginAtZero: !scale.log && !scale.ticks,
    ...(scale.ticks && {min: scale.ticks[0], max: scale.ticks.at(-1)}),
    ticks: {callback: value => scale.show(value), maxRotation: 0},
    afterBuildTicks(axis) {
      const values = scale.ticks ?? (scale.log && axis.min > 0 && logTicks(axis));
      if (values) axis.ticks = values.map(value => ({value}));
    },
  };
}

function looksOf(figure, palette) {
  return figure.series.map(({owner}, index) =>
    palette(figure.family, owner, figure.series.slice(0, index).filter(other => other.owner === owner).length));
}

function lineChart(figure, looks) {
  const lines = figure.series.map(({name, points}, index) => {
    const {colour, marker, dash} = looks[index];
    const every = Math.ceil(points.length / MAX_MARKERS);
    const radius = figure.kind === 'points' ? 7 : 4;
    return {
      label: name, data: points, intervals: points, showLine: figure.kind === 'lines', clip: 10,
      borderColor: colour, backgroundColor: dash.length > 0 ? '#fff' : colour, borderDash: dash, borderWidth: 2,
      pointStyle: marker, pointBorderWidth: 2, pointRadius: ({dataIndex = 0}) => (dataIndex % every === 0 ? radius : 0),
    };
  });
  const bands = figure.bands.flatMap(({name, points}, index) => ['upper', 'lower'].map(end => ({
    label: name, end, data: points.map(point => ({x: point.x, y: point[end]})), showLine: true, order: 1, clip: 10,
    borderColor: index === 0 ? '#000' : '#777', borderDash: DASHES[index % DASHES.length],
    borderWidth: end === 'upper' ? 2 : 1, backgroundColor: 'rgba(0, 0, 0, 0.18)', fill: end === 'upper' && '+1',
    pointStyle: 'line', pointRadius: points.length === 1 ? 8 : 0, pointHitRadius: 5,
  })));
  const tooltip = ({dataset, raw}) => `${dataset.label}${dataset.end ? `, ${dataset.end} end` : ''}: ` +
      `${figure.y.show(raw.y)}${intervalWords(figure.y, raw)} at ${(figure.x.show ?? String)(raw.x)}`;
  return {
    type: 'scatter',
    data: {datasets: [...bands, ...lines]},
    scales: {x: chartScale(figure.x), y: {...chartScale(figure.y), ...rangeOf(figure)}},
    plugins: {
      tooltip: {callbacks: {label: tooltip}},
      legend: {
        position: 'bottom',
        labels: {usePointStyle: true, boxHeight: 8, padding: 10, generateLabels: legendItems},
        onClick(event, item, {chart}) {
          const {datasets} = chart.data;
          for (const dataset of datasets) dataset.hidden = dataset.label === item.name ? !item.hidden : dataset.hidden;
          chart.update();
        },
      },
    },
  };
}

// One item for both ends of a band, which is drawn as a piece of its line.
function legendItems(chart) {
  return chart.data.datasets.flatMap((dataset, datasetIndex) => (dataset.end === 'lower' ? [] : {
    text: shortened(dataset.label), name: dataset.label, datasetIndex, hidden: Boolean(dataset.hidden), fontColor: INK,
    pointStyle: dataset.pointStyle, fillStyle: dataset.backgroundColor, strokeStyle: dataset.borderColor, lineWidth: 2,
    lineDash: dataset.end && dataset.borderDash.length > 0 ? [3, 2] : [],
  }));
}

function barChart(figure, looks) {
  const bars = [
    ...figure.bands.map(({name, points}) => ({name: `${name}, at most`, value: points[0].upper, colour: '#444444'})),
    ...figure.series.map(({name, points}, index) => ({...points[0], name, value: points[0].y, ...looks[index]})),
  ];
  const dataset = {
    data: bars.map(bar => bar.value), maxBarThickness: 36, borderWidth: 2, borderColor: bars.map(bar => bar.colour),
    backgroundColor: bars.map(bar => bar.colour + (bar.dash?.length > 0 ? '55' : '')), intervals: bars,
  };
  return {
    type: 'bar', indexAxis: 'y',
    data: {labels: bars.map(bar => shortened(bar.name)), datasets: [dataset]},
    scales: {
      x: {...chartScale({...figure.y, log: false}), ...rangeOf(figure)},
      y: {grid: {display: false}, ticks: {autoSkip: false}},
    },
    plugins: {
      legend: {display: false},
      tooltip: {callbacks: {label: ({raw, dataIndex}) => figure.y.show(raw) + intervalWords(figure.y, bars[dataIndex])}},
    },
  };
}

// Shares are written from 0 to 1, as in the result.
function csvRowsOf(figure) {
  const {x, y, series, bands} = figure;
  const ends = hasIntervals(figure) ? ['low', 'high'] : [];
  const heading = scale => scale.label.replace('%', 'share') + (scale.stored ? ` (${scale.stored})` : '');
  return [
    ['series', heading(x), heading(y), ...ends],
    ...bands.flatMap(({name, points}) =>
      ['lower', 'upper'].flatMap(end => points.map(point => [`${name}, ${end} end`, point.x, point[end]]))),
    ...series.flatMap(({name, points}) => points.map(point => [name, point.x, point.y, ...ends.map(end => point[end])])),
  ];
}

// Chart.js sizes a canvas by its parent, so the figure goes into the page first.
function addFigure(parent, figure, palette) {
  const canvas = element('canvas');
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', `${figure.title}: ${[...figure.bands, ...figure.series].map(each => each.name).join('; ')}`);
  const save = element('span', {className: 'save'},
      saveButton('Save image', `${figure.id}.png`, () => canvas.toDataURL()), csvButton(figure.id, () => csvRowsOf(figure)));
  parent.append(element('figure', {id: figure.id},
      element('div', {className: 'plot'}, canvas), element('figcaption', {}, save, figure.notes.join(' '))));
  const {type, data, plugins, ...options} = (figure.kind === 'bars' ? barChart : lineChart)(figure, looksOf(figure, palette));
  const title = {display: true, text: figure.title, font: {size: 16}, padding: {bottom: figure.subtitle ? 2 : 10}};
  const subtitle = {display: Boolean(figure.subtitle), text: figure.subtitle, padding: {bottom: 10}};
  return () => new Chart(canvas, {
    type, data, plugins: [WHITE_GROUND, WHISKERS],
    options: {
      ...options, maintainAspectRatio: false, devicePixelRatio: Math.max(2, devicePixelRatio),
      layout: {padding: {right: 10}}, plugins: {...plugins, title, subtitle},
    },
  });
}
