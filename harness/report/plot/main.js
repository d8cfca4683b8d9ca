// Chooses among the page's figures, and writes {script, data, height}, or else {ids} or {panels} to say why it cannot.

const MAX_PANELS = 48;
const SHARE_AXIS = {
  field: 'memory', name: 'memory', label: "Memory (% of the exact join's peak)", show: typedPercent, at: x => `${typedPercent(x)} of the peak`,
};

// Sizes line up across the panels, as they do in a summary.
function onSharesOfPeak(study) {
  const rows = [...study.runs, ...study.bounds];
  if (study.axis.field !== 'memory' || !rows.every(row => row.aligned)) return study;
  const moved = list => list.map(row => ({...row, x: row.aligned[0]}));
  return {...study, axis: SHARE_AXIS, runs: moved(study.runs), bounds: moved(study.bounds)};
}

function figureOfMeasure(study, name) {
  const measure = [THROUGHPUT, RELATIVE_SPEED, P99, ...MEASURES].find(each => each.name === name);
  const words = capitalised(headingOf(measure.field));
  const figures = finished(study, [measureFigure(study, study.runs, {...measure, title: measure.title || words, label: measure.label || measure.title || words})]);
  return figures.filter(figure => figure.series.length > 0 || study.runs.length === 0);
}

// A bar chart's size, and whatever else the page puts in a subtitle, is part of the panel's title.
function panelTitle(study, figure, isOneKind) {
  const size = figure.kind === 'bars' && isOneKind && /.* (at .*)/.exec(figure.title)?.[1];
  return [study.trace || study.title, isOneKind ? size : figure.title, study.result.sample && 'estimated', study.partial && 'partial'].filter(Boolean).join(', ');
}

// `policies` are all that the results have, chosen or not, so that each looks the same in all their figures.
function plot({measure, chart, policies, ...layout}) {
  const studies = given('results').flatMap(({name, result}) => studiesOfFile({name, result}, true));
  const all = studies.flatMap(study => (chart ? figuresOf(study) : figureOfMeasure(onSharesOfPeak(study), measure))
      .map(figure => ({...figure, panel: panelTitle(study, figure, !chart)})));
  const figures = all.filter(({id}) => !chart || matches(id, chart));
  if (figures.length === 0) return {ids: all.map(({id}) => id)};
  if (figures.length > MAX_PANELS) return {panels: figures.length, most: MAX_PANELS};
  const fitting = Math.max(figures.length > 3 && figures.every(({kind}) => kind !== 'bars') ? 2 : 1, Math.floor(layout.width / 2.2));
  const columns = Math.min(layout.columns || fitting, figures.length);
  const palette = makePalette([{runs: policies.map(policy => ({policy}))}]);
  for (const owner of policies) palette({owner});
  return gnuplotOf(figures, makeStyles(policies, palette), {...layout, columns});
}

process.stdout.write(JSON.stringify(plot(given('request'))));
