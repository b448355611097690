// A pairwise metric has one run, the candidate's. It is compared as if the baseline had tied with itself on every item.

import { quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { TIE } from '../../evaluation/pairwise.ts';
import type { Runtime } from '../../evaluation/pin.ts';
import { firstAlike } from '../evaluators/settings.ts';
import { asksModels } from '../scoring/chunks.ts';
import { countByDefault, type HeadToHead, positionShare, positionText, recordText } from '../scoring/head-to-head.ts';
import { type ItemScore, loadItemScores } from '../scoring/item-scores.ts';
import { coversItemsOf, doneOf } from '../scoring/runs.ts';
import { headToHeadOf } from '../scoring/summary.ts';
import { comparePairs, type Finding, type Method, type Pair, pairUp } from './pairs.ts';
import type { ItemOverlap, Sides } from './shared-items.ts';

/** From this share of pairs decided by position, a win rate near 0.5 is the judge's doing and says nothing of the answers. */
const BLIND_POSITION_SHARE = 0.8;

/** Why a pairwise run says nothing about this baseline, if so. It continues a sentence, as in "because …". */
export function whyNotAgainst(run: EvaluationRun, baseline: Experiment): string | undefined {
  const name = quoted(baseline.name);
  if (run.skipReason) return `it has not been scored against ${name}`;
  if (run.baselineId === null) return `it was scored against a baseline that has been deleted, not against ${name}`;
  if (run.baselineId !== baseline.id) return `it was scored against another baseline than ${name}`;
  return run.stale ? `its outputs or those of ${name} changed after it was scored` : undefined;
}

function remedyFor(run: EvaluationRun): string {
  if (run.source === 'HUMAN') return 'Have people compare the two.';
  if (run.source === 'CLIENT') return 'Score it again from the program that has the evaluator, as runExperiment does.';
  const flag = run.skipReason || asksModels(run) ? ', with --rescore-judges if it asks a model' : '';
  return `Score it with "evalgraph score --baseline", or have "evalgraph check" do so${flag}.`;
}

/** The candidate's run against this baseline: its current one, or else an earlier one that was scored in the same way. */
export async function matchPairwise(
  db: Db,
  runtime: Runtime,
  { candidate, baseline }: Sides,
  current: EvaluationRun,
): Promise<{ candidateRun: EvaluationRun; mismatch?: string }> {
  const why = whyNotAgainst(current, baseline);
  if (!why || candidate.id === baseline.id) return { candidateRun: current };
  const { experimentId, name } = current;
  const earlier = await db.evaluationRun.findMany({
    where: { experimentId, name, baselineId: baseline.id, status: 'COMPLETED', stale: false, errors: 0 },
    orderBy: { id: 'desc' },
  });
  const whole = earlier.filter((run) => doneOf(run) === run.total && coversItemsOf(current, run));
  const alike = await firstAlike(runtime, whole, current);
  if (alike) return { candidateRun: alike };
  const cause = current.skipReason ? ` ${current.skipReason}` : '';
  const mismatch = `${name} has no verdict on ${quoted(candidate.name)}, because ${why}.${cause} ${remedyFor(current)}`;
  return { candidateRun: current, mismatch };
}

/** A tie for each of the baseline's items. The evaluator's skips are mirrored, since they concern the pair. */
async function loadTies(db: Db, sides: Sides, candidates: ItemScore[], { shared }: ItemOverlap): Promise<ItemScore[]> {
  const { trials } = sides.candidate;
  const items = await rows<Pick<ItemScore, 'position' | 'weight'>>(
    db,
    sql`select position, weight from experiment_item where experiment_id = ${sides.baseline.id} order by position`,
  );
  const own = new Map(candidates.filter(({ position }) => shared.has(position)).map((item) => [item.position, item]));
  return items.map((item) => {
    const { skipped = 0, score = null } = own.get(item.position) ?? {};
    const scored = trials - skipped;
    // Only a lost item is a new failure. One that fails with a tie, as when both sides failed, is no worse than before.
    const passed = score !== null && score >= TIE ? 0 : scored;
    return { ...item, score: scored > 0 ? TIE : null, scored, passed, skipped, missing: 0 };
  });
}

export interface PairwiseComparison {
  /** What stands in for the baseline's scores. */
  baselineTies: ItemScore[];
  scoredPairs: Pair[];
  headToHead?: HeadToHead;
}

/** Tests the win rate against 0.5. An experiment that is its own baseline ties on every item. */
export async function comparePairwise(
  db: Db,
  method: Method,
  { sides, candidateRun }: { sides: Sides; candidateRun: EvaluationRun },
  overlap: ItemOverlap,
): Promise<Finding & Partial<PairwiseComparison>> {
  const onItself = sides.candidate.id === sides.baseline.id;
  const scores = onItself ? [] : await loadItemScores(db, candidateRun);
  const baselineTies = await loadTies(db, sides, scores, overlap);
  const scoredPairs = pairUp(baselineTies, onItself ? baselineTies : scores, overlap.shared);
  const finding = await comparePairs(method, scoredPairs);
  const headToHead = onItself ? undefined : headToHeadOf(candidateRun);
  if (!headToHead || scoredPairs.length === 0) return { ...finding, baselineTies, scoredPairs };

  // A baseline that failed everywhere would lose to any answers at all.
  if (countByDefault(headToHead) === candidateRun.scored && finding.status !== 'REGRESSION') {
    const explanation = `${candidateRun.name} compared no answers, because every item that it scored lacks one on a side.`;
    return { status: 'UNAVAILABLE', explanation, pairs: 0, headToHead };
  }
  const isClear = finding.status === 'REGRESSION' || finding.status === 'IMPROVED';
  if (!isClear && positionShare(headToHead) >= BLIND_POSITION_SHARE) {
    const explanation = `${candidateRun.name} cannot tell the answers apart: their order decided ${positionText(headToHead)}. Use a stronger judge, or sharper criteria.`;
    return { status: 'UNAVAILABLE', explanation, pairs: 0, headToHead };
  }
  const record = recordText(headToHead);
  const explanation = isClear ? `${finding.status.toLowerCase()}: ${record}` : `${finding.explanation} (${record})`;
  return { ...finding, explanation, baselineTies, scoredPairs, headToHead };
}
