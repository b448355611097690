// Evaluators that are functions of the user's program.
import { figuresOf } from '../../evaluation/evaluate.ts';
import { subjectOf } from '../../evaluation/sample.ts';
import type { RunItem, Sample } from '../../plugin/index.ts';
import { skipFor } from '../../plugin-host/evaluation.ts';
import { prepare, runInProcess } from '../../plugin-host/in-process.ts';
import type { Result, RunResult } from '../../plugin-host/types.ts';
import type { TaskRun } from '../../runner/run-tasks.ts';
import { badInput, EvalgraphError } from '../errors.ts';
import { graphql, type SchemaType } from '../graphql.ts';
import type { Session } from '../session.ts';
import { saveResults } from './saving.ts';
import { type StoredSlot, storedSlots } from './stored-slots.ts';

const LogMetrics = graphql(
  `mutation LogMetrics($input: LogExperimentMetricsInput!) { logExperimentMetrics(input: $input) { id } }`,
);

export type Local = Awaited<ReturnType<typeof prepare>> & { name: string; threshold?: number };

/** Takes a function, an object with a name, or a plugin's evaluator. */
export async function prepareLocal(choice: object, method: 'evaluate' | 'evaluateRun'): Promise<Local> {
  const given: { name?: string; kind?: string; threshold?: number } =
    typeof choice === 'function' ? { name: choice.name, [method]: choice } : choice;
  const { name = given.kind, threshold, ...evaluator } = given;
  if (!(method in given)) throw badInput(`${name} needs a function named ${method} here.`);
  if (!name)
    throw badInput('A local evaluator needs a name for its metric. Use a named function, or { name, evaluate }.');
  const prepared = await prepare({ kind: 'local', version: '1', description: name, ...evaluator }).catch(
    (error: Error) => {
      throw badInput(`The evaluator ${name}: ${error.message}`);
    },
  );
  if (prepared.uses.length > 0)
    throw badInput(
      `The evaluator ${name} uses ${prepared.uses[0]}, which only the server provides. Load it with "plugins", and name its kind.`,
    );
  return { ...prepared, name, threshold };
}

/**
 * Opens a run for each evaluator, and gives them in the form that the task runner takes.
 * Call it before any task runs, so that a name or a threshold which the server refuses costs nothing.
 */
export async function openLocalRuns(
  { api }: Session,
  experimentId: string,
  locals: Local[],
  { forComparison = false } = {},
): Promise<TaskRun<StoredSlot>['scoring']> {
  const settings = new Map(
    locals.map(({ name, info, threshold }) => [name, { version: info.version, threshold, forComparison }]),
  );
  for (const [name, own] of settings)
    await saveResults(api, { experimentId, name, ...own, newRun: !forComparison, results: [] });
  return {
    evaluators: locals.map(({ name, info, work, threshold = null }) => {
      const evaluateOne = async (sample: Sample): Promise<Result> =>
        skipFor({ ...info, kind: name }, sample) ?? runInProcess<Result>(work, sample, info.timeoutMs);
      return { name, threshold, run: (samples) => Promise.all(samples.map(evaluateOne)) };
    }),
    saveResults: (_, name, results) => saveResults(api, { experimentId, name, ...settings.get(name), results }),
  };
}

export async function runItemsOf(session: Session, experimentId: string, withResults: boolean): Promise<RunItem[]> {
  const items: RunItem[] = [];
  for await (const { item, recorded, trial, results } of storedSlots(session, experimentId, {
    forScoring: true,
    withResults,
  }))
    items.push({ ...subjectOf(item, recorded, trial).sample, results });
  return items;
}

type Figures = Pick<SchemaType<'LogExperimentMetricsInput'>, 'metrics' | 'sources'>;

/** The experiment metrics that a run evaluator gives, and the metrics that it read for them. */
export async function computeFigures({ name, work, info }: Local, items: RunItem[]): Promise<Figures> {
  const result = await runInProcess<RunResult>(work, items, info.timeoutMs);
  if (result.status === 'ERROR') throw new EvalgraphError('SCORING_FAILED', `${name}: ${result.explanation}`);
  return { metrics: figuresOf(name, result), sources: result.status === 'SCORED' ? result.sources : undefined };
}

export async function summariseLocally(session: Session, experimentId: string, locals: Local[]): Promise<void> {
  const items = await runItemsOf(session, experimentId, true);
  for (const local of locals) {
    const figures = await computeFigures(local, items);
    if (figures.metrics.length > 0)
      await session.api.request(LogMetrics, { input: { experimentId, ...figures } }, { repeatable: true });
  }
}
