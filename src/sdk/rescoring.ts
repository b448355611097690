// Has stored outputs scored again, where the server says that a comparison needs it.
import { EvalgraphError, hasCode } from './errors.ts';
import { graphql, type ResultOf } from './graphql.ts';
import type { Spending } from './metrics.ts';
import { type Against, watchScoring } from './scoring.ts';
import type { Named, Session } from './session.ts';

const Prepare = graphql(`
  mutation PrepareCheck($input: PrepareCheckInput!) {
    prepareCheck(input: $input) {
      cursor baseline { id name outputCount } scoreLocally
      started { id experiment { name } } awaited { id experiment { name } }
      summariseRuns { id name } failure rescored { experiment { id name } metric reason } notes
    }
  }
`);

type Step = ResultOf<typeof Prepare>['prepareCheck'];
export type Baseline = NonNullable<Step['baseline']>;
export type BaselineRuns = NonNullable<Step['summariseRuns']>;
export type Rescored = Pick<Step, 'rescored' | 'notes'>;

/** Evaluators that run in this process, which the server cannot score with. */
export interface LocalRescorer {
  metrics: string[];
  /** Scores the baseline on some of those metrics; or, on a pairwise one, the candidate against it. */
  score(baseline: Baseline, metrics: string[]): Promise<void>;
  /** Computes its run evaluators from these runs of the baseline. Absent if it has none. */
  summarise?(baseline: Baseline, runs: BaselineRuns): Promise<void>;
}

export interface RescoringOptions extends Spending {
  rescoreJudges?: boolean;
  local?: LocalRescorer[];
  /** Interrupts what this process scores. */
  signal?: AbortSignal;
}

async function carryOut(session: Session, step: Step, locals: LocalRescorer[]): Promise<void> {
  const { baseline, scoreLocally, started, awaited, summariseRuns, failure } = step;
  if (failure) throw new EvalgraphError('SCORING_FAILED', failure);
  if (!baseline) return;
  for (const local of locals) {
    const wanted = scoreLocally.filter((metric) => local.metrics.includes(metric));
    if (wanted.length > 0) await local.score(baseline, wanted);
    if (summariseRuns) await local.summarise?.(baseline, summariseRuns);
  }
  for (const { id, experiment } of started) {
    // The server says at the end whether a failure matters.
    await watchScoring(session, id, experiment.name, { forComparison: true }).catch((error: unknown) => {
      if (!hasCode(error, 'SCORING_FAILED')) throw error;
    });
  }
  for (const { id, experiment } of awaited)
    await watchScoring(session, id, experiment.name, { forComparison: true, shared: true });
}

/** With `onlyLocal`, the server scores nothing itself. */
export async function rescoreForCheck(
  session: Session,
  candidate: Named,
  against: Against,
  options: RescoringOptions & { onlyLocal?: boolean },
): Promise<Rescored> {
  const { rescoreJudges: judges, maxCostUsd, bypassCache, onlyLocal } = options;
  const own = await session.ownPlugins?.();
  const byPlugins =
    own && (await (await import('./plugins/scoring.ts')).pluginRescorer(session, own, candidate, against, options));
  const local = [...(options.local ?? []), ...(byPlugins ? [byPlugins.rescorer] : [])];
  const localMetrics = local.flatMap(({ metrics }) => metrics);
  const input = { experimentId: candidate.id, ...against, judges, maxCostUsd, bypassCache, localMetrics, onlyLocal };
  for (let cursor: string | null = null; ; ) {
    const reply: ResultOf<typeof Prepare> = await session.api.request(
      Prepare,
      { input: { ...input, cursor } },
      { repeatable: true },
    );
    await carryOut(session, reply.prepareCheck, local);
    cursor = reply.prepareCheck.cursor;
    if (cursor !== null) continue;
    const { rescored, notes } = reply.prepareCheck;
    return { rescored: [...(byPlugins?.rescored ?? []), ...rescored], notes: [...(byPlugins?.notes ?? []), ...notes] };
  }
}
