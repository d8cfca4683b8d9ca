// Gives each policy one look for the whole page.

// From the palettes of Okabe and Ito and of Paul Tol, without the yellows that fade on white.
const COLOURS = ['#0072b2', '#e69f00', '#d55e00', '#009e73', '#332288', '#cc79a7', '#56b4e9', '#882255', '#999933'];
const MARKERS = ['circle', 'rect', 'triangle', 'rectRot', 'crossRot', 'star', 'cross'];
const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3]];
// Built-in policies have fixed places, so that they look the same on every page. Places nine apart share a colour:
// an oracle is its policy, dashed. Join policies and samplers never meet on a chart, so each start from the first.
const PLACES = {
  join: [
    'fifo', 'random', 'prob', 'life', 'adaptive', 'drop-newest', 'ttl', 'prob-decayed', 'universe',
    'kang', 'srivastava', 'prob-oracle', 'life-oracle', 'importance', 'max-completeness', 'hybrid-kang',
    'hybrid-srivastava',
  ],
  aggregate: [
    'uniform', 'systematic', 'max-dq', 'max-dq-compensate', 'balanced', 'stratified', 'deadband', 'window-drop',
    'babcock', 'swinging-door', '', 'max-dq-paper',
  ],
};

const familyOf = study => (study.command.endsWith('aggregate') ? 'aggregate' : 'join');

function makePalette(studies) {
  const places = {join: new Map(), aggregate: new Map()};
  const placeOf = (family, name) => {
    const given = places[family];
    if (!given.has(name)) {
      const taken = new Set(given.values());
      let place = PLACES[family].indexOf(name.split(':')[0]);
      if (place < 0 || taken.has(place)) for (place = 0; taken.has(place);) ++place;
      given.set(name, place);
    }
    return given.get(name);
  };
  // Built-in names go first, so that no other takes their places.
  for (const study of studies) {
    const family = familyOf(study);
    for (const {policy} of study.runs) if (PLACES[family].includes(policy)) placeOf(family, policy);
  }
  // `variant` counts the earlier series of the same policy on a chart.
  return (family, name, variant) => {
    const place = placeOf(family, name);
    return {
      colour: COLOURS[place % COLOURS.length],
      marker: MARKERS[(place + variant) % MARKERS.length],
      dash: DASHES[(Math.floor(place / COLOURS.length) + variant) % DASHES.length],
    };
  };
}
