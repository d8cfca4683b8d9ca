// Turns a figure, whose series have their looks, into a configuration of Chart.js for a given width.

const INK = '#1c2128';
const MAX_MARKERS = 12;
const LETTER_WIDTH = 7;
const LINE_HEIGHT = 17;
const PLOT_HEIGHT = 380;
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

function targetLine({target, y, kind}) {
  return {
    id: 'target',
    afterDatasetsDraw({ctx, scales, chartArea: {left, right, top, bottom}}) {
      if (!isNumber(target)) return;
      const at = scales[kind === 'bars' ? 'x' : 'y'].getPixelForValue(target);
      ctx.save();
      Object.assign(ctx, {strokeStyle: INK, fillStyle: INK, lineWidth: 1, textAlign: 'right', font: `12px ${Chart.defaults.font.family}`});
      ctx.setLineDash([4, 4]);
      ctx.beginPath();
      ctx.moveTo(...(kind === 'bars' ? [at, top] : [left, at]));
      ctx.lineTo(...(kind === 'bars' ? [at, bottom] : [right, at]));
      ctx.stroke();
      ctx.fillText(`target ${y.show(target)}`, ...(kind === 'bars' ? [Math.max(at - 4, left + 80), top + 12] : [right, at - 4]));
      ctx.restore();
    },
  };
}

// So that a scale leaves room for the whiskers and the target.
function rangeOf({series, target, y}) {
  const ends = [...series.flatMap(each => each.points).flatMap(point => [point.low, point.high]), target, target * (y.log ? 2 : 1.1)].filter(isNumber);
  if (ends.length === 0) return {};
  return {suggestedMin: ends.reduce((a, b) => Math.min(a, b)), suggestedMax: ends.reduce((a, b) => Math.max(a, b))};
}

const linesIn = (text, pixels) => wrapped(text, Math.max(8, Math.floor(pixels / LETTER_WIDTH)));

// A point in words, each value beside its scale's name and unit.
function pointWords({x, y}, name, point) {
  const interval = isNumber(point.low) ? ` (${y.show(point.low)} to ${y.show(point.high)})` : '';
  const lost = y.field?.startsWith('recall') ? `, so ${percent(1 - point.y)} lost` : '';
  return [name, `${y.label}: ${y.show(point.y)}${interval}${lost}`, `${x.label}: ${(x.show ?? String)(point.x)}`];
}

function chartScale(scale, length) {
  const title = {display: true, text: linesIn(scale.label + (scale.log ? ', log scale' : ''), length)};
  const grid = {color: '#e8ebee'};
  const ticks = {maxRotation: 0, autoSkipPadding: 10, callback: value => scale.show(value)};
  if (scale.names || scale.isNamed) {
    const room = length / (scale.names ?? scale.ticks).length;
    Object.assign(ticks, {autoSkip: false, callback: value => linesIn(scale.names?.[value] ?? scale.show(value), room)});
  }
  if (scale.names) return {type: 'category', labels: scale.names, offset: true, title, grid, ticks};
  const margin = scale.isNamed ? 0.5 : 0;
  return {
    type: scale.log ? 'logarithmic' : 'linear', title, grid, ticks,
    beginAtZero: !scale.log && !scale.ticks,
    ...(scale.ticks && {min: scale.ticks[0] - margin, max: scale.ticks.at(-1) + margin}),
    afterBuildTicks(axis) {
      const values = scale.ticks ?? (scale.log && axis.min > 0 && logTicks(axis));
      if (values) axis.ticks = values.map(value => ({value}));
    },
  };
}

function lineChart(figure, width) {
  const lines = figure.series.map(({name, points, look: {colour, marker, dash}}) => {
    const every = Math.ceil(points.length / MAX_MARKERS);
    const radius = figure.kind === 'points' ? 7 : 4;
    return {
      label: name, data: points, intervals: points, showLine: figure.kind === 'lines', clip: 10,
      borderColor: colour, backgroundColor: dash.length > 0 ? '#fff' : colour, borderDash: dash, borderWidth: 2,
      pointStyle: marker, pointBorderWidth: 2, pointRadius: ({dataIndex = 0}) => (dataIndex % every === 0 ? radius : 0),
    };
  });
  const bands = figure.bands.flatMap(({name, points, look}) => ['upper', 'lower'].map(end => ({
    label: name, end, data: points.map(point => ({x: point.x, y: point[end]})), showLine: true, order: 1, clip: 10,
    borderColor: look.colour, borderDash: look.dash,
    borderWidth: end === 'upper' ? 2 : 1, backgroundColor: 'rgba(0, 0, 0, 0.18)', fill: end === 'upper' && '+1',
    pointStyle: 'line', pointRadius: points.length === 1 ? 8 : 0,
  })));
  const datasets = [...bands, ...lines];
  return {
    type: 'scatter', data: {datasets}, height: PLOT_HEIGHT,
    scales: {x: chartScale(figure.x, width - 90), y: {...chartScale(figure.y, PLOT_HEIGHT - 50), ...rangeOf(figure)}},
    interaction: {mode: 'nearest', intersect: false},
    wordsAt(set, index) {
      const {label, end, data} = datasets[set];
      return pointWords(figure, end ? `${label}, ${end} end` : label, data[index]);
    },
  };
}

function barChart(figure, width) {
  const bars = [
    ...figure.bands.map(({name, points: [{x, upper}], look}) => ({name: `${name}, at most`, x, y: upper, ...look})),
    ...figure.series.map(({name, points, look}) => ({...points[0], name, ...look})),
  ];
  const labels = bars.map(bar => linesIn(bar.name, 0.36 * width));
  const dataset = {
    data: bars.map(bar => bar.y), maxBarThickness: 36, backgroundColor: bars.map(bar => bar.colour), intervals: bars,
  };
  const rowHeight = 6 + LINE_HEIGHT * labels.reduce((most, lines) => Math.max(most, lines.length), 1);
  return {
    type: 'bar', indexAxis: 'y', data: {labels, datasets: [dataset]}, height: Math.max(PLOT_HEIGHT / 2, 80 + bars.length * rowHeight),
    scales: {
      x: {...chartScale({...figure.y, log: false}, 0.55 * width), ...rangeOf(figure)},
      y: {grid: {display: false}, ticks: {autoSkip: false}},
    },
    interaction: {mode: 'nearest', intersect: false, axis: 'y'},
    wordsAt: (set, index) => pointWords(figure, bars[index].name, bars[index]),
  };
}

// One item for both ends of a band, which is drawn as a piece of its line.
function legendItems(chart) {
  return chart.data.datasets.flatMap((dataset, datasetIndex) => (dataset.end === 'lower' ? [] : {
    text: dataset.label, datasetIndex, fontColor: INK,
    pointStyle: dataset.pointStyle, fillStyle: dataset.backgroundColor, strokeStyle: dataset.borderColor, lineWidth: 2,
    lineDash: dataset.end && dataset.borderDash.length > 0 ? [3, 2] : [],
  }));
}

// Points that coincide share their values.
function tooltipLines(items, wordsAt) {
  const all = items.map(item => wordsAt(item.datasetIndex, item.dataIndex));
  return all.length === 0 ? [] : [namesOf(all, ([name]) => name), ...all[0].slice(1)];
}

const footnotesOf = (figure, width) => [figure.subtitle, ...figure.notes].flatMap(text => linesIn(text, width));

// On the page the title, legend and notes are text beside the canvas. An image that is saved must carry its own.
function chartOf(figure, width, {standsAlone = false} = {}) {
  const {type, data, height, wordsAt, ...options} = (figure.kind === 'bars' ? barChart : lineChart)(figure, width);
  const plugins = standsAlone ? {
    title: {display: true, text: linesIn(figure.title, 0.75 * width), font: {size: 16}},
    subtitle: {display: footnotesOf(figure, width).length > 0, text: footnotesOf(figure, width), padding: {bottom: 10}},
    legend: {
      display: type !== 'bar', position: 'bottom',
      labels: {usePointStyle: true, boxHeight: 8, padding: 10, generateLabels: legendItems},
    },
    tooltip: {enabled: false},
  } : {
    legend: {display: false},
    tooltip: {
      displayColors: false,
      callbacks: {title: () => '', label: () => [], beforeBody: items => tooltipLines(items, wordsAt).flatMap(line => linesIn(line, 0.6 * width))},
    },
  };
  const config = {
    type, data, plugins: [WHITE_GROUND, WHISKERS, targetLine(figure)],
    options: {
      ...options, responsive: !standsAlone, maintainAspectRatio: false, devicePixelRatio: Math.max(2, devicePixelRatio),
      layout: {padding: {top: 8, right: 10}}, plugins,
    },
  };
  return {config, height, wordsAt};
}
