// Compares two sets of production traces, such as two releases. They share no items, so nothing is paired.
import { badInput, limitExceeded } from '../../base/errors.ts';
import { didYouMean } from '../../base/suggest.ts';
import { listed, quoted } from '../../base/words.ts';
import type { Services } from '../../graphql/context.ts';
import { holm } from '../../stats/holm.ts';
import { weighClustersEqually } from '../../stats/unpaired.ts';
import { type Headline, headlineFrom, UNDECIDED } from '../comparisons/headline.ts';
import type { Direction } from '../scoring/measures.ts';
import { type Change, changeOf, type Metric, type MetricSide, SHOWN, type Side } from './changes.ts';
import { CHOSEN_BY_OUTCOME, notesOn, type Traffic } from './notes.ts';
import { inferDirection } from './scorers.ts';
import { type ClusterBy, loadSums, type MetricKind, type Selection, type Sums } from './sums.ts';

export const MAX_SCORES = 100;
const ALPHA = 0.05;
const NAMES = { ERROR_RATE: 'error rate', LATENCY: 'latency', COST: 'cost' };

export interface Request extends Selection {
  names: Record<Side, string>;
  weighEqually: boolean;
  /** A filter goes by a status, a score or latency, which are what is compared. */
  chosenByOutcome: boolean;
  directions: { name: string; direction: Direction }[];
}

export interface ProductionComparison extends Record<Side, Traffic>, Headline {
  clusterBy: ClusterBy;
  weighEqually: boolean;
  metrics: Change[];
  notes: string[];
}

function trafficOf({ traffic }: Sums, { names }: Request, side: Side): Traffic {
  const found = traffic.find(({ isCandidate }) => isCandidate === (side === 'candidate'));
  return { name: names[side], traces: 0, unclustered: 0, inBoth: 0, ...found };
}

function metricOf(sums: Sums, request: Request, kind: MetricKind, score = ''): Metric {
  const isOwn = (row: { kind: MetricKind; name: string }) => row.kind === kind && row.name === score;
  const sideOf = (side: Side): MetricSide => {
    const { name, traces } = trafficOf(sums, request, side);
    const found = sums.coverage.find((row) => isOwn(row) && row.isCandidate === (side === 'candidate'));
    return { name, traces, measured: found?.measured ?? 0, unknown: found?.unknown ?? 0 };
  };
  const classes = sums.classes.filter(isOwn);
  const scorers = sums.scorers.filter(({ name }) => name === score);
  const stated = request.directions.findLast(({ name }) => name === score)?.direction;
  return {
    kind,
    name: kind === 'SCORE' ? score : NAMES[kind],
    betterWhen: kind === 'SCORE' ? (stated ?? inferDirection(scorers)) : 'lower',
    baseline: sideOf('baseline'),
    candidate: sideOf('candidate'),
    classes: request.weighEqually ? weighClustersEqually(classes) : classes,
    scorers,
    unit: request.clusterBy.toLowerCase(),
  };
}

function scoreNamesOf({ coverage }: Sums, { scores, directions }: Request): string[] {
  const names = [...new Set(scores ?? coverage.flatMap(({ kind, name }) => (kind === 'SCORE' ? name : [])).sort())];
  if (names.length > MAX_SCORES)
    throw limitExceeded(`That is ${names.length} scores, and the most is ${MAX_SCORES}. Name those to compare.`);
  // A misspelt name would leave its score with the wrong direction.
  const stray = coverage.length > 0 && directions.find(({ name }) => !names.includes(name));
  if (stray)
    throw badInput(
      `A direction is given for ${quoted(stray.name)}, which is not among the scores.${didYouMean(stray.name, names)}`,
    );
  return names;
}

const mayBeChance = ({ status, adjustedPValue = 0 }: Change): boolean =>
  status !== 'UNCHANGED' && adjustedPValue > ALPHA;

function adjustPValues(changes: Change[]): void {
  const tested = changes.filter(({ test }) => test);
  const adjusted = holm(tested.map(({ test }) => test?.pValue ?? 1));
  for (const [at, change] of tested.entries()) {
    change.adjustedPValue = adjusted[at];
    if (mayBeChance(change)) change.explanation += '; may be chance among this many metrics';
  }
}

function headlineOf(names: Request['names'], changes: Change[]): Headline {
  const isMeasure = ({ kind, betterWhen }: Change) => kind === 'LATENCY' || kind === 'COST' || !betterWhen;
  const named = (change: Change) => {
    const { kind, name, status, statistics } = change;
    const means = `${SHOWN[kind](statistics.baseline.mean)} to ${SHOWN[kind](statistics.candidate.mean)}`;
    const remarks = [...(isMeasure(change) ? [means] : []), ...(mayBeChance(change) ? ['may be chance'] : [])];
    return { status, name: remarks.length > 0 ? `${name} (${remarks.join(', ')})` : name };
  };
  const undecided = changes.filter(({ status }) => UNDECIDED.includes(status));
  const doubted = changes.filter(({ warnings }) => warnings.length > 0);
  const clause = (some: Change[], lead: string, end: string) =>
    some.length > 0 ? `; ${lead}${listed(some.map(({ name }) => name))}${end}` : '';
  const headline = headlineFrom({
    ...names,
    metrics: changes.filter((change) => !isMeasure(change)).map(named),
    measures: changes.filter(isMeasure).map(named),
    rest: clause(undecided, '', ' could not be compared') + clause(doubted, 'see the warning on ', ''),
  });
  if (headline.status === 'UNAVAILABLE' && undecided.some(({ status }) => status === 'INSUFFICIENT_N'))
    return {
      status: 'INSUFFICIENT_N',
      text: `There is too little traffic to compare ${names.candidate} with ${names.baseline}.`,
    };
  // "No change" and "better" speak for every metric, so neither is the status while one has no verdict.
  const reassuring = headline.status === 'UNCHANGED' || headline.status === 'IMPROVED';
  const open = undecided[0] ?? changes.find(({ status }) => status === 'CHANGED');
  return reassuring && open ? { ...headline, status: open.status } : headline;
}

export async function compareProduction(
  { heavyRead }: Pick<Services, 'heavyRead'>,
  request: Request,
): Promise<ProductionComparison> {
  const { names, clusterBy, weighEqually } = request;
  const sums = await heavyRead((db) => loadSums(db, request));
  const metrics = [
    ...scoreNamesOf(sums, request).map((name) => metricOf(sums, request, 'SCORE', name)),
    metricOf(sums, request, 'ERROR_RATE'),
    metricOf(sums, request, 'LATENCY'),
    ...(sums.coverage.some(({ kind }) => kind === 'COST') ? [metricOf(sums, request, 'COST')] : []),
  ].map(changeOf);
  adjustPValues(metrics);
  const baseline = trafficOf(sums, request, 'baseline');
  const candidate = trafficOf(sums, request, 'candidate');
  const notes = [
    ...(request.chosenByOutcome ? [CHOSEN_BY_OUTCOME] : []),
    ...notesOn(baseline, candidate, metrics, clusterBy),
  ];
  return { ...headlineOf(names, metrics), baseline, candidate, clusterBy, weighEqually, metrics, notes };
}
