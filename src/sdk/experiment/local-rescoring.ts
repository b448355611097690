// Scores stored outputs, such as a baseline's, with the evaluators of the user's program.

import { isPairwise } from '../../evaluation/pairwise.ts';
import { interruptible } from '../../runner/interrupt.ts';
import { EvalgraphError } from '../errors.ts';
import type { LocalRescorer } from '../rescoring.ts';
import type { Named, Session } from '../session.ts';
import { summariseBaseline } from './figures.ts';
import { type Local, openLocalRuns, summariserOf } from './local-evaluators.ts';
import { storedSlots } from './stored-slots.ts';
import { runWithProgress } from './tasks.ts';

type Side = Named & { outputCount: number };

type Pace = { concurrency: number; signal?: AbortSignal };

export async function scoreStored(
  session: Session,
  side: Side,
  wanted: Local[],
  how: Parameters<typeof openLocalRuns>[3],
  { concurrency, signal: outer }: Pace,
): Promise<void> {
  if (wanted.length === 0) return;
  await interruptible(async (signal) => {
    const scoring = await openLocalRuns(session, side.id, wanted, how);
    const { baselineId } = scoring;
    await runWithProgress(session, `Evaluating ${side.name}`, side.outputCount, {
      slots: storedSlots(session, side.id, {
        filter: { status: ['OK', 'ABANDONED'] },
        forScoring: true,
        keepAbandoned: true,
        baselineId,
      }),
      scoring,
      // Every slot has its output, so no task runs.
      task: async () => undefined,
      concurrency,
      signal,
    });
    if (signal.aborted) throw new EvalgraphError('INTERRUPTED', `The scoring of ${side.name} was interrupted.`);
  }, outer);
}

export function localRescorer(
  session: Session,
  { locals, runLocals, candidate }: { locals: Local[]; runLocals: Local[]; candidate: Side },
  pace: Pace,
): LocalRescorer {
  return {
    metrics: locals.map(({ name }) => name),
    async score(baseline, metrics) {
      const wanted = locals.filter(({ name }) => metrics.includes(name));
      const pairwise = wanted.filter(({ info }) => isPairwise(info));
      await scoreStored(
        session,
        baseline,
        wanted.filter((local) => !pairwise.includes(local)),
        { forComparison: true },
        pace,
      );
      await scoreStored(session, candidate, pairwise, { against: { baselineId: baseline.id } }, pace);
    },
    summarise:
      runLocals.length > 0
        ? (baseline, runs) => summariseBaseline(session, baseline, runs, runLocals.map(summariserOf))
        : undefined,
  };
}
