// The page's scripts share one scope, so `./run lint` checks them as embed.cmake joins them.
const GLOBALS = [
  'addEventListener', 'Blob', 'Chart', 'devicePixelRatio', 'document', 'IntersectionObserver', 'location', 'parent', 'ResizeObserver',
  'URL', 'window',
  'GIVEN', 'process',
];
const RULES = [
  'array-callback-return', 'consistent-return', 'default-param-last', 'eqeqeq', 'for-direction', 'no-cond-assign', 'no-const-assign',
  'no-constant-binary-expression', 'no-constant-condition', 'no-control-regex', 'no-dupe-args', 'no-dupe-else-if', 'no-dupe-keys',
  'no-empty', 'no-eval', 'no-fallthrough', 'no-func-assign', 'no-global-assign', 'no-implied-eval', 'no-invalid-regexp',
  'no-loss-of-precision', 'no-new-func', 'no-prototype-builtins', 'no-redeclare', 'no-self-assign', 'no-self-compare', 'no-shadow',
  'no-sparse-arrays', 'no-template-curly-in-string', 'no-undef', 'no-unreachable', 'no-unsafe-negation', 'no-unsafe-optional-chaining',
  'no-unused-expressions', 'no-unused-vars', 'no-useless-assignment', 'no-useless-escape', 'no-var', 'prefer-const', 'use-isnan',
  'valid-typeof',
];

export default [{
  languageOptions: {sourceType: 'script', globals: Object.fromEntries(GLOBALS.map(name => [name, 'readonly']))},
  rules: {
    ...Object.fromEntries(RULES.map(rule => [rule, 'error'])),
    // Users' text must never be parsed as markup.
    'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map(property => ({property}))],
  },
}, {
  // It takes whole scripts of the page, and needs only some of their functions.
  files: ['**/*.plot.js'],
  rules: {'no-unused-vars': ['error', {vars: 'local'}]},
}];
