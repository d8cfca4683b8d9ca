// Says in one sentence what a study shows. Policies that know the trace beforehand never win.

const TARGET_RECALL = 0.95;
// A sampler that keeps this much more than it was asked to is not comparable with the others.
const RATE_TOLERANCE = 1.15;

// The runs that share the best value of a field, and the rest, best first.
function ranking(runs, field, lowerIsBetter = false) {
  const sign = lowerIsBetter ? 1 : -1;
  const sorted = runs.filter(run => isNumber(run[field])).sort((a, b) => sign * (a[field] - b[field]));
  const best = sorted.filter(run => run[field] === sorted[0][field]);
  return {best, rest: sorted.slice(best.length), top: sorted[0]};
}

function namesOf(runs, nameOf) {
  const names = distinct(runs.map(nameOf));
  return names.length > 3 ? `${names.slice(0, 2).join(', ')} and ${names.length - 2} others` : inWords(names);
}

const verb = (runs, one, several) => (runs.length === 1 ? one : several);

// The usual choice is the fairest rival; failing that, the runner-up.
function against(rest, nameOf, show) {
  const rival = rest.find(run => run.policy === 'fifo' || run.policy === 'uniform') ?? rest[0];
  return rival ? `, against ${show(rival)} for ${nameOf(rival)}` : '';
}

const endsOf = bound => distinct([bound.recall_lower, bound.recall_upper].filter(isNumber).map(percent)).join(' to ');
const ownBounds = study => study.bounds.filter(bound => study.runs.length === 0 || bound.split === study.split);

function atLargest(runs) {
  const largest = levelsOf(runs, 'x').at(-1);
  return runs.filter(run => run.x === largest);
}

function sizingFinding(study) {
  const target = study.sizing[0].target_recall;
  const sizes = study.sizing.filter(size => size.target_recall === target);
  const online = sizes.filter(size => !size.sees_future && !size.best_ttl && !('at_least' in size));
  const {best, rest, top} = ranking(online, 'memory', true);
  if (!top) return '';
  const nameOf = size => String(size.policy);
  const axis = memoryAxis(study.result);
  return `For ${percent(target)} recall, ${namesOf(best, nameOf)} ${verb(best, 'needs', 'need')} ` +
      `${axis.at(top.memory)}${against(rest, nameOf, size => (axis.show ?? number)(size.memory))}.`;
}

function recallFinding(study, runs, nameOf) {
  const enough = levelsOf(runs.filter(run => run.recall >= TARGET_RECALL), 'x')[0];
  const reaches = !study.axis.swept && enough !== undefined && varies(runs, 'x');
  const {best, rest, top} = ranking(reaches ? runs.filter(run => run.x === enough) : atLargest(runs), 'recall');
  if (!top) return '';
  const rival = against(rest, nameOf, run => percent(run.recall));
  const keeps = `${namesOf(best, nameOf)} ${verb(best, 'keeps', 'keep')}`;
  if (reaches) {
    return `Of the sizes tried, ${study.axis.at(enough)} is the least that gives ${percent(TARGET_RECALL)} ` +
        `recall: there ${keeps} ${percent(top.recall)} of the results${rival}.`;
  }
  const optimum = endsOf(ownBounds(study).find(bound => bound.x === top.x) ?? {});
  return `With ${study.axis.at(top.x)}, ${keeps} ${rest.length > 0 ? 'the most results, ' : ''}` +
      `${percent(top.recall)} of the exact join${rival}` +
      `${optimum && `; the optimum is ${optimum}`}.`;
}

function errorFinding(study, runs, nameOf) {
  const all = atLargest(runs);
  // Queries that share a load may each get more or less than their part, so there the share is stated instead.
  const sharesLoad = listOf(study.result.queries).length > 1;
  const fair = all.filter(run => sharesLoad || !(run.kept > RATE_TOLERANCE / run.load));
  const {best, rest, top} = ranking(fair.length > 0 ? fair : all, 'error', true);
  if (!top) return '';
  const among = fair.length > 0 && fair.length < all.length ? ', of the samplers that held to the rate' : '';
  const show = run => number(run.error) + (sharesLoad && isNumber(run.kept) ? ` from ${percent(run.kept)} of the tuples` : '');
  const missing = top.missing >= 0.005 ? `, but leaves ${percent(top.missing)} of the answers out` : '';
  return `At ${study.axis.at(top.x)}${among}, ${namesOf(best, nameOf)} ${verb(best, 'has', 'have')} ` +
      `${rest.length > 0 ? 'the lowest error,' : 'an error of'} ${show(top)}` +
      `${against(rest, nameOf, show)}${best.length === 1 ? missing : ''}.`;
}

function qualityWords(run) {
  if (isNumber(run.recall)) return `${percent(run.recall)} recall`;
  return isNumber(run.error) ? `an error of ${number(run.error)}` : 'no results to score';
}

function speedFinding(study, runs, nameOf) {
  const {best, rest, top} = ranking(atLargest(runs), 'events_per_second');
  if (!top) return '';
  const next = [...best.slice(1), ...rest][0];
  const rival = next ? `; next was ${nameOf(next)}, at ${compact(next.events_per_second)} with ${qualityWords(next)}` : '';
  return `With ${study.axis.at(top.x)}, ${nameOf(top)} ran ${next ? 'fastest, ' : ''}at ` +
      `${compact(top.events_per_second)} events a second with ${qualityWords(top)}${rival}.`;
}

function overloadFinding(study, runs, nameOf) {
  const steady = runs.filter(run => !run.steps);
  const all = atLargest(steady.length > 0 ? steady : runs);
  const target = study.result.overload.target_latency_ns;
  const timely = all.filter(run => run.latency_ns_p99 <= target);
  const isJoin = familyOf(study) === 'join';
  const chosen = ranking(timely, isJoin ? 'recall' : 'error', !isJoin).top;
  const top = chosen ?? ranking(all, 'latency_ns_p99', true).top;
  if (!top) return '';
  const load = top.steps ? `Under loads of ${top.steps}` : `At ${study.axis.at(top.x)}`;
  const outcome = `${qualityWords(top)} and a p99 latency of ${duration(top.latency_ns_p99)}`;
  if (timely.length === 0) {
    return `${load}, no run held its p99 latency within ${duration(target)}; nearest was ${nameOf(top)}, with ${outcome}.`;
  }
  return timely.length === 1 || !chosen ?
      `${load}, ${nameOf(top)} met the ${duration(target)} target, with ${outcome}.` :
      `${load}, no run within the ${duration(target)} target did better than ${nameOf(top)}, with ${outcome}.`;
}

function boundFinding(study) {
  const bounds = ownBounds(study).filter(bound => isNumber(bound.recall_upper));
  const enough = study.axis.swept ? [] : bounds.filter(bound => bound.recall_lower >= TARGET_RECALL);
  const bound = ranking(enough, 'x', true).top ?? ranking(atLargest(bounds), 'recall_upper').top;
  if (!bound) return '';
  const split = varies(bounds, 'split') ? ` and split ${bound.split}` : '';
  return `With ${study.axis.at(bound.x)}${split}, the best possible choice keeps ${endsOf(bound)} of the results.`;
}

function bareFinding(study) {
  if (study.result.exact?.results === 0 && !study.axis.swept) {
    return 'The exact join has no results, so there is nothing to lose; check the key and the window.';
  }
  const [replay] = study.replays;
  if (isNumber(replay?.results)) return `The schedule makes ${counted(replay.results, 'result')}.`;
  if (study.runs.length === 0) return boundFinding(study);
  const runs = study.runs.filter(run => !run.sees_future && isNumber(run.x));
  if (runs.length === 0) return 'Every policy here sees the future, so none could run on a live stream.';
  const named = namerOf(study, runs);
  const nameOf = run => (run.controller && !varies(runs, 'controller') && !varies(runs, 'drop') ?
      `${named(run).name} under ${run.controller}` : named(run).name.replace(/, (.*)/, ' ($1)'));
  if (study.result.overload) return overloadFinding(study, runs, nameOf);
  if (study.command.startsWith('bench')) return speedFinding(study, runs, nameOf);
  if (familyOf(study) === 'aggregate') return errorFinding(study, runs, nameOf);
  return (study.sizing.length > 0 && !study.axis.swept && sizingFinding(study)) || recallFinding(study, runs, nameOf);
}

function findingOf(study) {
  const finding = bareFinding(study);
  if (!finding) return 'No run has a figure to compare.';
  const caveats = [study.result.sample && 'estimated from a sample of the keys', study.partial && 'partial result'];
  return caveats.some(Boolean) ? `${finding.slice(0, -1)} (${caveats.filter(Boolean).join('; ')}).` : finding;
}
