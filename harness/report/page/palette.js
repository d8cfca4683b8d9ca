// Gives each policy one look for the whole page, in a colour that no other has.

// The first are from the palettes of Okabe and Ito and of Paul Tol, without the yellows that fade on white.
const COLOURS = [
  '#0072b2', '#e69f00', '#d55e00', '#009e73', '#332288', '#cc79a7', '#56b4e9', '#882255', '#999933',
  '#6b4226', '#8e44d8', '#ff8a80', '#44aa99', '#5d6d7e', '#c2185b', '#7cb342', '#004d40',
];
const MARKERS = ['circle', 'rect', 'triangle', 'rectRot', 'crossRot', 'star', 'cross'];
const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3]];
const SOLID_PLACES = 9;
// Built-in policies have fixed places, so that they look the same from page to page. On a page that has both join
// policies and samplers, the later of two that want one place moves.
const PLACES = [
  [
    'fifo', 'random', 'prob', 'life', 'adaptive', 'drop-newest', 'ttl', 'prob-decayed', 'universe',
    'kang', 'srivastava', 'prob-oracle', 'life-oracle', 'importance', 'max-completeness', 'hybrid-kang',
    'hybrid-srivastava', 'archive',
  ],
  [
    'uniform', 'systematic', 'max-dq', 'max-dq-compensate', 'balanced', 'stratified', 'deadband', 'window-drop',
    'babcock', 'swinging-door', '', 'max-dq-paper',
  ],
];

const fixedPlace = name => Math.max(...PLACES.map(names => names.indexOf(name)));
// The golden angle keeps any number of further hues apart.
const colourAt = place => COLOURS[place] ?? `hsl(${(place * 137.508 % 360).toFixed(1)}, 60%, ${30 + place % 3 * 10}%)`;

function makePalette(studies) {
  const owners = new Map();
  const taken = new Set();
  const ownerOf = name => {
    if (!owners.has(name)) {
      let place = fixedPlace(name.split(':')[0]);
      if (place < 0 || taken.has(place)) for (place = 0; taken.has(place);) ++place;
      taken.add(place);
      owners.set(name, {place, variants: []});
    }
    return owners.get(name);
  };
  // Built-in names go first, so that no other takes their places.
  for (const study of studies) for (const {policy} of study.runs) if (fixedPlace(policy) >= 0) ownerOf(policy);
  // A variant, such as the policy under one controller, keeps its colour and has a marker and dash of its own.
  return ({owner, variant}) => {
    if (owner === 'optimum') return {colour: '#000', dash: []};
    const {place, variants} = ownerOf(owner);
    if (variant && !variants.includes(variant)) variants.push(variant);
    const shift = variant ? variants.indexOf(variant) : 0;
    return {
      colour: colourAt(place),
      marker: MARKERS[(place + shift) % MARKERS.length],
      dash: DASHES[(Math.floor(place / SOLID_PLACES) + shift) % DASHES.length],
    };
  };
}
