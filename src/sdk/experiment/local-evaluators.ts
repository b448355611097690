// Evaluators that are functions of the user's program. They read what was stored, so a resumed run is scored whole.

import type { ItemResult, RunItem, Sample } from '../../plugin/index.ts';
import { skipFor } from '../../plugin-host/evaluation.ts';
import { prepare, runInProcess } from '../../plugin-host/in-process.ts';
import type { Result, RunResult } from '../../plugin-host/types.ts';
import { Outbox } from '../../runner/outbox.ts';
import { resultOf } from '../../runner/results.ts';
import { runEach } from '../../runner/run-each.ts';
import { badInput, EvalgraphError } from '../errors.ts';
import { graphql, type SchemaType } from '../graphql.ts';
import { paginate } from '../paging.ts';
import { createProgress } from '../progress.ts';
import type { Named, Session } from '../session.ts';

const Outputs = graphql(`
  query StoredOutputs($id: ID!, $first: Int = 500, $after: String, $withResults: Boolean!) {
    node(id: $id) { __typename ... on Experiment {
      outputs(first: $first, after: $after) {
        nodes {
          status trial output metadata latencyMs inputTokens outputTokens totalTokens costUsd
          documents { id text title score metadata } toolCalls { name arguments result success }
          item { key input expectedOutput context metadata tags }
          results @include(if: $withResults) { run { name } status score passed missing label metadata metrics { name value } }
        }
        pageInfo { hasNextPage endCursor }
      }
    } }
  }
`);
const RecordResults = graphql(
  `mutation RecordResults($input: RecordResultsInput!) { recordResults(input: $input) { id } }`,
);
const LogMetrics = graphql(
  `mutation LogMetrics($input: LogExperimentMetricsInput!) { logExperimentMetrics(input: $input) { id } }`,
);

/** GraphQL spells "not recorded" as null, and evaluators know it as undefined. */
const present = <Shape>(fields: object): Shape =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null)) as Shape;

export const itemResultOf = ({ metrics, ...result }: { metrics: { name: string; value: number }[] }): ItemResult =>
  present({ ...result, metrics: Object.fromEntries(metrics.map(({ name, value }) => [name, value])) });

async function* storedOutputs(
  { api }: Session,
  id: string,
  withResults: boolean,
): AsyncGenerator<{ ok: boolean; sample: Sample; results: RunItem['results'] }> {
  const outputs = paginate(async (after, first) => {
    const { node } = await api.request(Outputs, { id, after, first, withResults });
    return node?.__typename === 'Experiment' ? node.outputs : null;
  });
  for await (const {
    status,
    item,
    results = [],
    metadata,
    documents,
    toolCalls,
    inputTokens,
    outputTokens,
    totalTokens,
    ...output
  } of outputs) {
    const tokens = present<object>({ input: inputTokens, output: outputTokens, total: totalTokens });
    const sample = present<Sample>({
      ...item,
      ...output,
      metadata: item.metadata ?? {},
      outputMetadata: metadata ?? {},
      documents: documents?.map(present),
      toolCalls: toolCalls?.map(present),
      tokens: Object.keys(tokens).length > 0 ? tokens : null,
    });
    const named = results.map(({ run, ...result }) => [run.name, itemResultOf(result)]);
    yield { ok: status === 'OK', sample, results: Object.fromEntries(named) };
  }
}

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

/** Before any task runs, so that a name or a threshold which the server refuses costs nothing. */
export async function openRuns({ api }: Session, experimentId: string, locals: Local[]): Promise<void> {
  for (const { name, info, threshold } of locals) {
    await api.request(
      RecordResults,
      { input: { experimentId, name, version: info.version, threshold, newRun: true, results: [] } },
      { repeatable: true },
    );
  }
}

export async function scoreLocally(
  session: Session,
  { id: experimentId, name, total, forComparison }: Named & { total: number; forComparison?: boolean },
  locals: Local[],
  pace: { concurrency: number; signal: AbortSignal },
): Promise<void> {
  const { api } = session;
  const scorers: (Local & { outbox: Outbox<SchemaType<'ResultInput'>> })[] = [];
  for (const local of locals) {
    const input = {
      experimentId,
      name: local.name,
      version: local.info.version,
      threshold: local.threshold,
      forComparison,
    };
    const send = async (results: SchemaType<'ResultInput'>[]) =>
      void (await api.request(RecordResults, { input: { ...input, results } }, { repeatable: true }));
    // It gives the failed outputs their zeros, even if there are no others.
    await send([]);
    scorers.push({ ...local, outbox: new Outbox(send) });
  }
  const progress = await createProgress(`Evaluating ${name}`, session.quiet);
  let done = 0;
  const drawing = setInterval(() => progress.update([{ name: 'outputs', done, total, remark: '' }], ''), 100);
  try {
    await runEach(storedOutputs(session, experimentId, false), pace, async ({ ok, sample }) => {
      // The server gives failed outputs their zeros.
      for (const { info, work, outbox, name: kind } of ok ? scorers : []) {
        await outbox.ready();
        outbox.add(
          resultOf(
            sample,
            skipFor({ ...info, kind }, sample) ?? (await runInProcess<Result>(work, sample, info.timeoutMs)),
          ),
        );
      }
      done++;
    });
    await Promise.all(scorers.map(({ outbox }) => outbox.flush()));
  } finally {
    clearInterval(drawing);
    progress.end();
  }
}

export async function runItemsOf(session: Session, experimentId: string, withResults: boolean): Promise<RunItem[]> {
  const items: RunItem[] = [];
  for await (const { sample, results } of storedOutputs(session, experimentId, withResults))
    items.push({ ...sample, results });
  return items;
}

type Figures = Pick<SchemaType<'LogExperimentMetricsInput'>, 'metrics' | 'sources'>;

/** The experiment metrics that a run evaluator gives, and the metrics that it read for them. */
export async function computeFigures({ name, work, info }: Local, items: RunItem[]): Promise<Figures> {
  const result = await runInProcess<RunResult>(work, items, info.timeoutMs);
  if (result.status === 'ERROR') throw new EvalgraphError('SCORING_FAILED', `${name}: ${result.explanation}`);
  if (result.status !== 'SCORED') return { metrics: [] };
  const parts = Object.entries(result.metrics ?? {}).map(([key, value]) => ({ name: `${name}.${key}`, value }));
  const metrics = result.value === undefined ? parts : [{ name, value: result.value }, ...parts];
  return { metrics, sources: result.sources };
}

export async function summariseLocally(session: Session, experimentId: string, locals: Local[]): Promise<void> {
  const items = await runItemsOf(session, experimentId, true);
  for (const local of locals) {
    const figures = await computeFigures(local, items);
    if (figures.metrics.length > 0)
      await session.api.request(LogMetrics, { input: { experimentId, ...figures } }, { repeatable: true });
  }
}
