// Run evaluators: from all of an experiment's results to its metrics.

import { cleanText } from '../../base/clean.ts';
import { conflict, ExpectedError, limitExceeded, orRefusal } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment, RunEvaluatorStep, Scoring } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { figuresOf } from '../../evaluation/evaluate.ts';
import { withParts } from '../../evaluation/large-parts.ts';
import type { Services } from '../../graphql/context.ts';
import type { ItemResult, RunItem } from '../../plugin/index.ts';
import type { RunResult } from '../../plugin-host/host.ts';
import { partsAskedFor } from '../../plugin-host/large-parts.ts';
import { RUN_CHARACTERS, RUN_TOO_LARGE } from '../../plugin-host/limits.ts';
import { allCases } from '../experiments/export-outputs.ts';
import { logMetrics } from '../experiments/logging.ts';
import { storedSubject } from '../experiments/stored-subjects.ts';
import { changeScoring } from './lifecycle.ts';
import type { StoredResult } from './results.ts';
import { currentRuns } from './runs.ts';

const itemResultOf = ({ status, score, passed, missing, label, metrics, metadata }: StoredResult): ItemResult => ({
  status,
  missing,
  score: score ?? undefined,
  passed: passed ?? undefined,
  label: label ?? undefined,
  metrics: metrics ?? undefined,
  metadata: metadata ?? undefined,
});

async function runsToRead(db: Db, scoring: Scoring, { runIds }: RunEvaluatorStep): Promise<EvaluationRun[]> {
  const runs = scoring.forComparison
    ? await db.evaluationRun.findMany({ where: { id: { in: runIds } }, orderBy: { id: 'asc' } })
    : await currentRuns(db, scoring.experimentId);
  // A figure is the experiment's own, and would be read against any baseline.
  return runs.filter(({ stale, pairwise, notRun }) => !stale && !pairwise && notRun === 0);
}

/** Throws an `ExpectedError` if a large part cannot be read, or the parts are more than a run evaluator can be shown. */
async function readItems(
  { db, traces }: Services,
  experiment: Experiment,
  runs: EvaluationRun[],
  needs: string[],
): Promise<RunItem[]> {
  const stores = { db, traces, projectId: experiment.projectId };
  const parts = partsAskedFor(needs);
  let partCharacters = 0;
  const nameOf = new Map(runs.map(({ id, name }) => [id, name]));
  const kept = new Set(['key', 'trial', 'tags', 'metadata', ...needs]);
  const items: RunItem[] = [];
  for await (const cases of allCases(db, experiment)) {
    const bySlot = new Map(
      cases.map((row) => [`${row.position} ${row.trial}`, { row, results: [] as [string, ItemResult][] }]),
    );
    const results = await rows<StoredResult>(
      db,
      sql`select run_id, position, trial, status, score, passed, missing, label, metrics, metadata from evaluation_result
          where run_id = any (${[...nameOf.keys()]}::int[]) and position between ${cases[0]?.position} and ${cases.at(-1)?.position}`,
    );
    for (const result of results)
      bySlot
        .get(`${result.position} ${result.trial}`)
        ?.results.push([nameOf.get(result.runId) ?? '', itemResultOf(result)]);
    for (const { row, results } of bySlot.values()) {
      const subject = storedSubject(stores, row);
      const { sample, error } = parts.length > 0 && !subject.failure ? await withParts(subject, parts) : subject;
      if (error !== undefined) throw conflict(`The item ${quoted(row.key)}: ${error}`);
      for (const part of parts) partCharacters += JSON.stringify(sample[part] ?? null).length;
      if (partCharacters > RUN_CHARACTERS) throw limitExceeded(RUN_TOO_LARGE);
      const fields = Object.entries(sample).filter(([field]) => kept.has(field));
      items.push({ ...Object.fromEntries(fields), results: Object.fromEntries(results) } as RunItem);
    }
  }
  return items;
}

async function store(
  tx: Db,
  { experimentId, forComparison }: Scoring,
  { scoringId, name, runIds }: RunEvaluatorStep,
  result: RunResult,
): Promise<void> {
  const computed = figuresOf(name, result);
  const sources = result.status === 'SCORED' ? result.sources : undefined;
  // Its earlier figures go whatever the result, so that a gate never reads one which could not be computed again.
  if (!forComparison) await logMetrics(tx, experimentId, computed, { computedBy: name, sources });
  const figures = forComparison
    ? Object.fromEntries(computed.map((each) => [each.name, { value: each.value, sources }]))
    : undefined;
  const data =
    result.status === 'ERROR'
      ? ({ status: 'FAILED', error: result.explanation } as const)
      : ({ status: 'COMPLETED', skipReason: result.status === 'SKIPPED' ? result.explanation : null } as const);
  await tx.runEvaluatorStep.update({
    where: { scoringId_name: { scoringId, name } },
    data: { ...data, runIds, figures },
  });
}

const lastRecorded = async (db: Db, experimentId: number): Promise<number | undefined> =>
  (await db.output.aggregate({ where: { experimentId }, _max: { recordedAt: true } }))._max.recordedAt?.getTime();

export async function evaluateRuns(services: Services, scoringId: number, signal: AbortSignal): Promise<void> {
  const { db, plugins } = services;
  const include = { experiment: true, runEvaluations: { where: { status: 'RUNNING' } } } as const;
  const scoring = await db.scoring.findUnique({ where: { id: scoringId }, include });
  if (!scoring) return;
  const { experiment, experimentId } = scoring;
  for (const evaluation of scoring.runEvaluations) {
    const { kind, sourceHash } = evaluation;
    const plugin = (await plugins.versions()).find((known) => known.kind === kind && known.sourceHash === sourceHash);
    const asRead = await lastRecorded(db, experimentId);
    const runs = await runsToRead(db, scoring, evaluation);
    const items = plugin
      ? await orRefusal(() => readItems(services, experiment, runs, plugin.needs))
      : conflict('This worker lacks the plugin as it was when scoring began. Give every process the same plugins.');
    const result: RunResult =
      items instanceof ExpectedError
        ? { status: 'ERROR', explanation: items.message }
        : await plugins.evaluateRun({ kind, sourceHash, config: evaluation.config as JsonObject }, items, signal);
    const finish = (ending: RunResult) =>
      changeScoring(db, scoring, async (tx) => {
        const outdated = (await lastRecorded(tx, experimentId)) !== asRead;
        await store(
          tx,
          scoring,
          { ...evaluation, runIds: runs.map(({ id }) => id) },
          outdated ? { status: 'ERROR', explanation: 'Outputs changed meanwhile. Score again.' } : cleanText(ending),
        );
      });
    await finish(result).catch((error: unknown) => {
      if (!(error instanceof ExpectedError)) throw error;
      return finish({ status: 'ERROR', explanation: error.message });
    });
  }
}
