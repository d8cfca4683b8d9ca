// The charts behind the advice: sizes for each target, the engines' state, and what lateness costs.

const PARTS_OF_TRACE = [['Whole trace', 'recall_of_all'], ['Worst tenth', 'worst_tenth_recall'], ['Second half', 'second_half_recall']];
const ROWS_HELD = {label: 'Peak state (rows)', show: number};

const namedSize = row => ({name: sizedName(row) + (row.sees_future ? ' (sees the future)' : ''), owner: sizedName(row)});
const namedEngine = row => ({name: engineTitle(row), owner: engineTitle(row)});

function barsOf(rows, named, valueOf, figure) {
  const series = seriesOf(rows, named, row => [{x: row.target_recall, y: valueOf(row)}]);
  return {kind: 'bars', series, x: {label: 'Target recall (%)', show: typedPercent}, ...figure};
}

function sizingFigures(study, rows) {
  const target = typedPercent(rows[0].target_recall);
  const axis = memoryAxis(study.result);
  const never = rows.filter(row => !isNumber(sizeToDeploy(row))).map(sizedName);
  const ages = rows.find(row => row.best_ttl && row.policy !== sizedName(row));
  const losses = row => PARTS_OF_TRACE.map(([x, field]) => ({x, y: 1 - (row[`advised_${field}`] ?? NaN)}));
  return [
    barsOf(rows, namedSize, sizeToDeploy, {
      id: `size-for-${target}`, title: `${capitalised(axis.name)} for ${aimOf(rows)}`, y: {label: axis.label, show: axis.show ?? number},
      notes: [
        never.length > 0 && `No size gets there for ${inWords(never)}.`, ages && `The best ttl is ${ages.advised_policy ?? ages.policy}.`,
      ].filter(Boolean),
    }),
    axis === BUDGET_AXIS ? [] : barsOf(rows, namedSize, row => row.advised_footprint_bytes ?? row.footprint_bytes,
        {id: `footprint-for-${target}`, title: `Footprint for ${aimOf(rows)}`, y: measureOf('footprint_bytes')}),
    {
      id: `losses-for-${target}`, title: `Results lost at the sizes for ${aimOf(rows)}`, kind: 'lines',
      series: seriesOf(rows, namedSize, losses),
      x: {label: 'Part of the trace', names: PARTS_OF_TRACE.map(([name]) => name)},
      y: {label: 'Lost (% of the join of every row)', show: percent}, target: 1 - rows[0].target_recall,
      notes: ['The second half is run with a size that was chosen on the first.'],
    },
  ];
}

function engineFigures(rows) {
  const target = typedPercent(rows[0].target_recall);
  const notes = rows.filter(row => row.between).map(row => `${engineTitle(row)}: the interval ${row.between}.`);
  return [['rows', ROWS_HELD], ['bytes', {label: "Peak state (the rows' bytes)", show: bytes}]].map(([unit, y]) =>
    barsOf(rows, namedEngine, row => row[`peak_${unit}`],
        {id: `engine-${unit}-for-${target}`, title: `The engines' ${unit} for ${target} recall`, y, notes}));
}

function latenessFigures({latenesses}) {
  const nameOf = row => `${row.as_typed}${row.given ? ' (given)' : ''}`;
  const lines = fields => ['shed', 'Flink', 'Kafka Streams'].flatMap((name, at) =>
    seriesOf(latenesses, () => ({name, owner: name}), row => [{x: nameOf(row), y: fields(row)[at]}]));
  const shared = {kind: 'lines', x: {label: 'Lateness', names: latenesses.map(nameOf)}, notes: ['With nothing shed, and the whole interval.']};
  return [
    {
      ...shared, id: 'kept-lateness', title: 'Results kept against lateness', y: measureOf('recall_of_all'),
      series: lines(row => [row.recall_of_all, row.flink_recall, row.kafka_streams_recall]),
    },
    {
      ...shared, id: 'state-lateness', title: 'State against lateness', y: ROWS_HELD,
      series: lines(row => [row.peak_tuples + row.peak_waiting, row.flink_peak_rows, row.kafka_streams_peak_rows]),
    },
  ];
}

function adviceFigures(study) {
  const byTarget = rows => groupBy(rows, row => row.target_recall);
  return [
    ...(study.axis.swept ? [] : byTarget(study.sizing).map(rows => sizingFigures(study, rows))),
    ...byTarget(study.engines).map(engineFigures), latenessFigures(study),
  ];
}
