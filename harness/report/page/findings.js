// Says what a study shows. Policies that know the trace beforehand never win, and every figure is on a chart.

const TARGET_RECALL = 0.95;
// A sampler is not comparable with the others if it keeps this much more than it was asked to, or gives less than
// this share of the answers that the most forthcoming one does. The program's own advice has the same limits.
const RATE_TOLERANCE = 1.15;
const FEWEST_ANSWERS = 0.8;

// The runs that share the best value of a field as it is shown, and the rest, best first.
function ranking(runs, field, show, lowerIsBetter = false) {
  const sign = lowerIsBetter ? 1 : -1;
  const sorted = runs.filter(run => isNumber(run[field])).sort((a, b) => sign * (a[field] - b[field]));
  const best = sorted.filter(run => show(run[field]) === show(sorted[0][field]));
  return {best, rest: sorted.slice(best.length), top: sorted[0]};
}

function namesOf(runs, nameOf) {
  const names = distinct(runs.map(nameOf));
  return names.length > 3 ? `${names.slice(0, 2).join(', ')} and ${names.length - 2} others` : inWords(names);
}

const verb = (runs, word) => (runs.length === 1 ? word : `tie, and each ${word}`);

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
  const nameOf = size => String(size.advised_policy ?? size.policy);
  const clauses = groupBy(study.sizing, size => size.target_recall).map(sizes => {
    const online = sizes.filter(size => !size.sees_future).map(size => ({...size, memory: sizeToDeploy(size)}));
    const {best, rest, top} = ranking(online, 'memory', String, true);
    const never = online.filter(size => !isNumber(size.memory));
    const needs = top && `${namesOf(best, nameOf)} ${verb(best, 'needs')} ${memoryAxis(study.result).at(top.memory)}` +
        against(rest, nameOf, size => sizeWords(study.result, size.memory));
    const fails = never.length > 0 && `${namesOf(never, nameOf)} never ${never.length === 1 ? 'gets' : 'get'} there`;
    return (needs || fails) && `for ${aimOf(sizes)}, ${[needs, fails].filter(Boolean).join(', and ')}`;
  }).filter(Boolean);
  return clauses.length > 0 ? `${capitalised(clauses.join('; '))}.` : '';
}

function recallFinding(study, runs, nameOf) {
  const enough = levelsOf(runs.filter(run => run.recall >= TARGET_RECALL), 'x')[0];
  const reaches = !study.axis.swept && enough !== undefined && varies(runs, 'x');
  const {best, rest, top} = ranking(reaches ? runs.filter(run => run.x === enough) : atLargest(runs), 'recall', percent);
  if (!top) return '';
  const rival = against(rest, nameOf, run => percent(run.recall));
  const keeps = `${namesOf(best, nameOf)} ${verb(best, 'keeps')}`;
  if (reaches) {
    return `Of the sizes tried, ${study.axis.at(enough)} is the least that gives ${percent(TARGET_RECALL)} ` +
        `recall: there ${keeps} ${percent(top.recall)} of the results${rival}.`;
  }
  const optimum = endsOf(ownBounds(study).find(bound => bound.x === top.x) ?? {});
  return `With ${study.axis.at(top.x)}, ${keeps} ${rest.length > 0 ? 'the most results, ' : ''}` +
      `${percent(top.recall)} of the exact join${rival}` +
      `${optimum && `; the optimum is ${optimum}`}.`;
}

function thoseThatAnswer(runs) {
  const answered = run => 1 - (run.missing ?? 0);
  const most = runs.reduce((highest, run) => Math.max(highest, answered(run)), 0);
  return runs.filter(run => answered(run) >= FEWEST_ANSWERS * most);
}

function errorFinding(study, runs, nameOf) {
  const all = atLargest(runs);
  // Queries that share a load may each get more or less than their part, so there the share is stated instead.
  const sharesLoad = listOf(study.result.queries).length > 1;
  const fair = all.filter(run => sharesLoad || !(run.kept > RATE_TOLERANCE / run.load));
  const withinRate = fair.length > 0 ? fair : all;
  const answering = thoseThatAnswer(withinRate);
  const {best, rest, top} = ranking(answering, 'error', number, true);
  if (!top) return '';
  const limits = [answering.length < withinRate.length && 'answer', withinRate.length < all.length && 'hold to the rate'];
  const among = limits.some(Boolean) ? `, of the samplers that ${inWords(limits.filter(Boolean))}` : '';
  const show = run => number(run.error) + (sharesLoad && isNumber(run.kept) ? ` from ${percent(run.kept)} of the tuples` : '');
  const missing = top.missing >= 0.005 ? `, but leaves ${percent(top.missing)} of the answers out` : '';
  return `At ${study.axis.at(top.x)}${among}, ${namesOf(best, nameOf)} ${verb(best, 'has')} ` +
      `${rest.length > 0 ? 'the lowest error,' : 'an error of'} ${show(top)}` +
      `${against(rest, nameOf, show)}${best.length === 1 ? missing : ''}.`;
}

function qualityWords(run) {
  if (isNumber(run.recall)) return `${percent(run.recall)} recall`;
  return isNumber(run.error) ? `an error of ${number(run.error)}` : 'no results to score';
}

function scalingWords(study, top, nameOf) {
  const most = levelsOf(study.runs, 'partitions').at(-1);
  const scaled = study.runs.find(run => run.partitions === most && run.x === top.x && run.policy === top.policy);
  if (most === top.partitions || !isNumber(scaled?.events_per_second)) return '';
  return ` That is in ${counted(top.partitions, 'partition')}; in ${most}, ${nameOf(top)} ran at ${compact(scaled.events_per_second)}.`;
}

function speedFinding(study, runs, nameOf) {
  const {best, rest: [next], top} = ranking(atLargest(runs), 'events_per_second', compact);
  if (!top) return '';
  const speed = `at ${compact(top.events_per_second)} events a second`;
  const lead = best.length > 1 ? `${namesOf(best, nameOf)} tie as fastest, ${speed}` :
      `${nameOf(top)} ran ${next ? 'fastest, ' : ''}${speed} with ${qualityWords(top)}`;
  const rival = next ? `; next was ${nameOf(next)}, at ${compact(next.events_per_second)} with ${qualityWords(next)}` : '';
  return `With ${study.axis.at(top.x)}, ${lead}${rival}.${scalingWords(study, top, nameOf)}`;
}

// The hardest load decides, since a light one tells no runs apart.
function overloadFinding(study, runs, nameOf) {
  const all = atLargest(runs);
  const target = study.result.overload.target_latency_ns;
  const timely = all.filter(run => run.latency_ns_p99 <= target);
  const byQuality = familyOf(study) === 'join' ? ranking(timely, 'recall', percent) :
      ranking(thoseThatAnswer(timely), 'error', number, true);
  const {best, top} = byQuality.top ? byQuality : ranking(all, 'latency_ns_p99', duration, true);
  if (!top) return '';
  const load = `At ${study.axis.at(top.x)}${varies(runs, 'x') && !study.axis.swept ? ', the hardest load' : ''}`;
  const latencies = distinct(levelsOf(best, 'latency_ns_p99').map(duration));
  const qualities = distinct(best.map(qualityWords));
  const outcome = `${qualities.length === 1 ? `${qualities[0]} and ` : ''}a p99 latency of ` +
      distinct([latencies[0], latencies.at(-1)]).join(' to ');
  const names = namesOf(best, nameOf);
  if (timely.length === 0) {
    return `${load}, no run held its p99 latency within ${duration(target)}; ` +
        `${best.length > 1 ? `${names} tie as nearest` : `nearest was ${names}`}, with ${outcome}.`;
  }
  if (best.length > 1) return `${load}, ${names} tie within the ${duration(target)} target, with ${outcome}.`;
  return timely.length === 1 || !byQuality.top ? `${load}, ${names} met the ${duration(target)} target, with ${outcome}.` :
      `${load}, ${names} did best of the runs within the ${duration(target)} target, with ${outcome}.`;
}

function boundFinding(study) {
  const bounds = ownBounds(study).filter(bound => isNumber(bound.recall_upper));
  const enough = study.axis.swept ? [] : bounds.filter(bound => bound.recall_lower >= TARGET_RECALL);
  const bound = ranking(enough, 'x', String, true).top ?? ranking(atLargest(bounds), 'recall_upper', String).top;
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
  const runs = baseRuns(study).filter(run => !run.sees_future && isNumber(run.x));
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
  if (listOf(study.advice?.sentences).length > 0) return study.advice.sentences.join(' ');
  const finding = bareFinding(study);
  if (!finding) return 'No run has a figure to compare.';
  const caveats = [study.result.sample && 'estimated from a sample of the keys', study.partial && 'partial result'];
  return caveats.some(Boolean) ? `${finding.slice(0, -1)} (${caveats.filter(Boolean).join('; ')}).` : finding;
}
