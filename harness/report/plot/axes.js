// From a figure's scale to a range and ticks that suit a small panel.

function evenTicks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 2.5, 5, 10].map(factor => factor * power).find(each => each >= rough * (1 - 1e-9));
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  return Array.from({length: last - first + 1}, (_, at) => Number(((first + at) * step).toPrecision(12)));
}

// Gives {log, range, ticks: [[label, value]]}. `values` are all that must be in sight.
function axisOf(scale, values, mostTicks, wantsLog = scale.log) {
  if (scale.names) return {range: [-0.3, scale.names.length - 0.7], ticks: scale.names.map((name, at) => [name, at])};
  const labelled = ticks => ticks.map(value => [scale.show(value), value]);
  const shown = wantsLog ? values.filter(value => value > 0) : values;
  const log = wantsLog && shown.length > 0;
  const [least, most] = [Math.min, Math.max].map(pick => (log ? shown : values).reduce((a, b) => pick(a, b)));
  if (log) {
    const range = [least / 1.15, most * 1.15];
    return {log, range, ticks: labelled(scale.ticks ?? logTicks({min: range[0], max: range[1]}))};
  }
  if (scale.ticks && least < most) {
    const margin = (most - least) * (scale.isNamed ? 0.15 : 0.05);
    return {range: [least - margin, most + margin], ticks: labelled(scale.ticks)};
  }
  const [low, high] = [Math.min(least, 0), Math.max(most, 0)];
  const ticks = evenTicks(low, high > low ? high : 1, mostTicks);
  const margin = 0.03 * (ticks.at(-1) - ticks[0]);
  const range = [low < 0 ? low - margin : 0, (high > low ? high : 1) + 2 * margin];
  return {range, ticks: labelled(ticks.filter(value => value >= range[0] && value <= range[1]))};
}

// Leaves out each tick whose label would touch the one before. `sizeOf` a label is in the unit of `length`.
function withRoomForTicks(axis, length, sizeOf) {
  const along = axis.log ? Math.log : value => value;
  const [start, end] = axis.range.map(along);
  let taken = -Infinity;
  const ticks = axis.ticks.filter(([label, value]) => {
    const middle = length * (along(value) - start) / (end - start);
    if (middle - sizeOf(label) / 2 < taken) return false;
    taken = middle + sizeOf(label) / 2;
    return true;
  });
  return {...axis, ticks};
}
