// What the rules are given while an experiment runs, and what they answer.
import type { Db, EarlyStop, EvaluationRun, Experiment } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { matchRuns } from '../comparisons/comparability.ts';
import type { Comparison } from '../comparisons/compare.ts';
import { loadOverlap } from '../comparisons/shared-items.ts';
import type { Check } from '../releases/checks.ts';
import type { Evidence } from '../releases/evidence.ts';
import { parsePolicy } from '../releases/policy.ts';
import { currentRuns } from '../scoring/runs.ts';
import type { Counted } from './counting.ts';

export type Sample = Evidence & { stop: EarlyStop; counted: Counted };

/** A check that the items so far do not settle. */
export interface OpenCheck {
  name: string;
  /** Why more items will not settle it as passed either, if so. */
  obstacle?: string;
}

export type EarlyFinding = Check | OpenCheck | { note: string };

/** The two sides' runs as the gate will match them, with nothing computed from their scores. */
async function matchSides(
  services: Services,
  sides: { candidate: Experiment; baseline: Experiment },
  runs: EvaluationRun[],
): Promise<Comparison> {
  const { db, stats } = services;
  const metrics = (await matchRuns(db, services, sides, runs)).map((matched) => ({
    ...matched,
    sides,
    status: 'UNAVAILABLE' as const,
    explanation: matched.mismatch ?? '',
    pairs: 0,
    scoredPairs: matched.mismatch ? undefined : [],
  }));
  const sawReasoning = { baseline: [], candidate: [] };
  const figures = { computed: [], recorded: new Map(), outdated: [], edited: [], sawReasoning };
  return { ...sides, overlap: await loadOverlap(db, sides), method: { stats }, metrics, figures };
}

async function runsAtEnd(db: Db, experimentId: number, filling: EvaluationRun[]): Promise<EvaluationRun[]> {
  const others = (await currentRuns(db, experimentId)).filter(({ name }) => !filling.some((run) => run.name === name));
  return [...others, ...filling].sort((a, b) => a.id - b.id);
}

/** The gate's evidence, as if the scoring had ended and the runs that it fills were the candidate's current ones. */
export async function loadEvidence(
  services: Services,
  stop: EarlyStop,
  sides: { candidate: Experiment; baseline: Experiment | null },
  filling: EvaluationRun[],
): Promise<Evidence> {
  const { db } = services;
  const { baseline } = sides;
  const candidate = { ...sides.candidate, status: 'COMPLETED' } as const;
  const runs = await runsAtEnd(db, candidate.id, filling);
  const comparison = baseline ? await matchSides(services, { candidate, baseline }, runs) : undefined;
  return { db, policy: parsePolicy(stop.policy), candidate, runs, logged: [], comparison };
}
