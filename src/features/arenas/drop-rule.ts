// Which of an arena's models can no longer win. A model is dropped when its best case loses to a rival as that rival
// stands. Nothing can bound a rival's cost or latency, so every drop is checked again once the rivals have finished and
// their figures are exact. The full run's winner is then dropped only if its own best case was wrong.
import { fixed } from '../../base/words.ts';
import { WIN_RATE } from '../../runner/arena/matches.ts';
import { guardedInterval } from '../../stats/guarded-interval.ts';
import { bestCaseOf, type Counted, isShare, type Wanted } from './best-case.ts';
import { type Criteria, figureOf, findingsOn, scaleOf } from './criteria.ts';
import { type CaseFacts, measure, spreadOf } from './figures.ts';
import type { EntryMeasures } from './measures.ts';
import { dimensionOf, TIE } from './ranking.ts';

/** The chance that any of a model's best-case figures is ever wrong. */
export const DROP_RISK = 0.01;

/** A rival's figures on fewer cases are too rough to act on. */
const MIN_RIVAL_CASES = 5;

/** A lead that the scale may shrink to almost nothing. It still decides when nothing else does. */
const SLIGHTEST_LEAD = 1e-9;

export interface ModelProgress extends Pick<EntryMeasures, 'key' | 'card' | 'stopReason'> {
  dropReason: string | null;
  counted: Counted;
}

export interface Contest {
  models: ModelProgress[];
  cases: CaseFacts;
  criteria: Criteria;
  /** Whether a pairwise evaluator compares the models. */
  pairwise: boolean;
}

const weighed = ({ weights }: Criteria): Criteria['weights'] => weights.filter(({ value }) => value > 0);

export function whyNoneCanBeDropped(criteria: Criteria, pairwise: boolean): string | undefined {
  const deciding = [...weighed(criteria).map(({ name }) => name), criteria.tieBreaker];
  if (!pairwise || !deciding.some((name) => scaleOf(criteria, name).measure === WIN_RATE)) return undefined;
  return 'No model can be dropped early: the win rate decides this arena, and each win rate depends on the answers of all the models.';
}

/** A raw figure counts as it is, whichever way its scale says is better. */
function wantedOf(criteria: Criteria, name: string): Wanted {
  const { measure, lowerIsBetter, normalize } = scaleOf(criteria, name);
  return { measure, lowerIsBetter: lowerIsBetter && normalize !== 'RAW' };
}

const labelOf = ({ measure, lowerIsBetter }: Wanted): string => `${lowerIsBetter ? 'lowest' : 'highest'} ${measure}`;

const LIMITED = {
  minAccuracy: { measure: 'accuracy', lowerIsBetter: false },
  maxErrorRate: { measure: 'reliability', lowerIsBetter: false },
  maxCostPer1kCallsUsd: { measure: 'cost', lowerIsBetter: true },
  maxLatencyP95Ms: { measure: 'latency_p95', lowerIsBetter: true },
} as const;

type BestCase = (wanted: Wanted) => number | undefined;

/** The figures that have a weight or a constraint share the risk. */
function bestCases({ cases, criteria }: Contest, counted: Counted): BestCase {
  const limited = Object.entries(LIMITED).filter(
    ([name]) => criteria.constraints[name as keyof typeof LIMITED] != null,
  );
  const all = [
    ...weighed(criteria).map(({ name }) => wantedOf(criteria, name)),
    ...limited.map(([, wanted]) => wanted),
  ];
  const distinct = new Map(all.map((wanted) => [labelOf(wanted), wanted]));
  const alpha = DROP_RISK / distinct.size;
  const found = new Map([...distinct].map(([label, wanted]) => [label, bestCaseOf(counted, cases, wanted, alpha)]));
  return (wanted) => found.get(labelOf(wanted));
}

function measured({ cases, pairwise }: Contest, progress: ModelProgress) {
  const { key, card, stopReason, counted } = progress;
  const { figures, items } = measure(counted.flat(), cases, pairwise);
  const entry: EntryMeasures = { key, card, stopReason, droppedOut: false, ...figures };
  return { ...progress, entry, items, finished: counted.length === cases.size };
}

type Model = ReturnType<typeof measured>;

const withValues = (entry: EntryMeasures, values: Record<string, number | undefined>): EntryMeasures => ({
  ...entry,
  values: Object.fromEntries(Object.entries(values).filter((pair): pair is [string, number] => pair[1] !== undefined)),
});

function whyDisqualified({ constraints }: Criteria, entry: EntryMeasures, best: BestCase): string | undefined {
  const atBest = {
    ...withValues(entry, { cost: best(LIMITED.maxCostPer1kCallsUsd), latency_p95: best(LIMITED.maxLatencyP95Ms) }),
    lowestAccuracy: best(LIMITED.minAccuracy) ?? null,
    unscored: 0,
    attempted: 1,
    completed: best(LIMITED.maxErrorRate) ?? 1,
  };
  const [violation] = findingsOn(atBest, constraints).violations;
  return violation && `Even with the best figures that it could still reach, it is disqualified. ${violation}`;
}

/** The half-width that the full run would give the gap in accuracy. A model within it stays, to be called too close. */
function noiseBetween({ cases }: Contest, rival: Model, model: Model): number {
  const { n, delta, variance } = spreadOf([rival.key, model.key], rival.items, model.items);
  const shared = Math.min(rival.counted.length, model.counted.length);
  const { low, high } = guardedInterval(shared > 0 ? (n * cases.size) / shared : 0, delta, variance);
  return (high - low) / 2;
}

interface Duel {
  model: Model;
  best: BestCase;
  rival: Model;
  /** All that are in the ranking. They span the scales that run from the worst model to the best. */
  rivals: Model[];
  /** No third model could still stretch those scales. */
  scalesKnown: boolean;
  noise: number;
}

/** The least by which the rival leads on one weighted figure, on its scale from 0 to 1. Negative if it may be behind. */
function leastLead(criteria: Criteria, weight: Criteria['weights'][number], duel: Duel): number {
  const { model, rival, rivals, scalesKnown, noise } = duel;
  const wanted = wantedOf(criteria, weight.name);
  const { measure, lowerIsBetter } = wanted;
  const relative = scaleOf(criteria, weight.name).normalize === 'MINMAX';
  const theirs = figureOf(rival.entry, measure);
  const bound = duel.best(wanted);
  if (relative && (bound === undefined || theirs === undefined || !Number.isFinite(bound)))
    return bound === undefined ? 0 : -1;

  const doubt = measure === 'accuracy' || measure === 'pass_rate' ? noise : 0;
  const own = bound === undefined ? undefined : bound + (lowerIsBetter ? -doubt : doubt);
  const field = [...rivals.map(({ entry }) => entry), withValues(model.entry, { [measure]: own })];
  const [dimension] = [dimensionOf(criteria, weight, field)].flat();
  const scaled = (value: number | undefined): number =>
    value === undefined || !dimension ? 0 : Math.min(Math.max(dimension.normalized(value), 0), 1);
  const lead = scaled(theirs) - scaled(own);
  if (!relative || lead <= 0 || scalesKnown) return lead;
  return isShare(measure) ? Math.abs((theirs ?? 0) - (own ?? 0)) : SLIGHTEST_LEAD;
}

function whyCannotWin(contest: Contest, model: Model, all: Model[]): string | undefined {
  const { criteria } = contest;
  const best = bestCases(contest, model.counted);
  const disqualified = whyDisqualified(criteria, model.entry, best);
  if (disqualified) return disqualified;

  const others = all.filter((other) => other !== model);
  const rivals = others.filter(
    ({ finished, counted, dropReason, stopReason, entry }) =>
      (finished || (!dropReason && !stopReason && counted.length >= MIN_RIVAL_CASES)) &&
      entry.completed > 0 &&
      findingsOn(entry, criteria.constraints).violations.length === 0,
  );
  let ahead: { key: string; lead: number } | undefined;
  for (const rival of rivals) {
    const scalesKnown = others.every((other) => other === rival || other.finished || other.stopReason);
    const duel = { model, best, rival, rivals, scalesKnown, noise: noiseBetween(contest, rival, model) };
    const lead = weighed(criteria).reduce((sum, weight) => sum + weight.value * leastLead(criteria, weight, duel), 0);
    if (lead > (ahead?.lead ?? TIE)) ahead = { key: rival.key, lead };
  }
  if (!ahead) return undefined;
  const accuracy = best(LIMITED.minAccuracy);
  const ceiling = accuracy === undefined ? '' : ` Its accuracy would be at most ${fixed(accuracy)}.`;
  return `Even with the best figures that it could still reach, it ranks below ${ahead.key}.${ceiling}`;
}

/** By key, why each model is dropped now. A model that was dropped and is not among them has to go on. */
export function decideDrops(contest: Contest): Map<string, string> {
  const drops = new Map<string, string>();
  if (whyNoneCanBeDropped(contest.criteria, contest.pairwise)) return drops;
  const models = contest.models.map((progress) => measured(contest, progress));
  const rivalsFinished = models.every(({ finished, dropReason, stopReason }) => finished || dropReason || stopReason);
  for (const model of models) {
    const { key, finished, dropReason, stopReason } = model;
    if (finished || (stopReason && !dropReason)) continue;
    const reason = dropReason && !rivalsFinished ? dropReason : whyCannotWin(contest, model, models);
    if (reason) drops.set(key, reason);
  }
  return drops;
}
