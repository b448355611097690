// Scores one experiment on one metric with a plugin of this process, through the same core as a worker.

import type { Json } from '../../base/json.ts';
import { counted } from '../../base/words.ts';
import { evaluate, type ReadyEvaluator } from '../../evaluation/evaluate.ts';
import { readyEvaluator } from '../../evaluation/evaluators.ts';
import { type PortableSubject, subjectFrom } from '../../evaluation/portable-subject.ts';
import type { Subject } from '../../evaluation/sample.ts';
import { addSpending, type Balance, Budget, noSpending, type Spending as Usage } from '../../models/judging/budget.ts';
import { interruptible } from '../../runner/interrupt.ts';
import { Outbox } from '../../runner/outbox.ts';
import { type ResultInput, resultInputOf } from '../../runner/results.ts';
import { EvalgraphError } from '../errors.ts';
import { graphql, type SchemaType } from '../graphql.ts';
import type { Spending } from '../metrics.ts';
import { createProgress } from '../progress.ts';
import { remoteCache } from '../remote-cache.ts';
import { type ScoredRun, ScoredRunFields } from '../scored-run.ts';
import type { Named, Session } from '../session.ts';
import type { OwnPlugins, PinnedMetric } from './own-plugins.ts';

/** Enough to keep a provider busy, and few enough that progress shows. */
const SAMPLES_FOR_MODELS = 64;
const SAMPLES_AT_ONCE = 250;

const Open = graphql(
  `mutation OpenPluginRun($input: OpenPluginRunInput!) { run: openPluginRun(input: $input) { ...ScoredRunFields } }`,
  [ScoredRunFields],
);
const Subjects = graphql(`
  query Subjects($id: ID!, $after: Int, $parts: [SubjectPart!]) {
    node(id: $id) { __typename ... on EvaluationRun { subjects(after: $after, parts: $parts) { subjects next } } }
  }
`);
const Add = graphql(
  `mutation AddPluginResults($runId: ID!, $results: [ResultInput!]!) { addPluginResults(runId: $runId, results: $results) { id } }`,
);
const Finish = graphql(
  `mutation FinishPluginRun($runId: ID!, $error: String, $usage: ModelUsageInput) {
    run: finishPluginRun(runId: $runId, error: $error, usage: $usage) { ...ScoredRunFields }
  }`,
  [ScoredRunFields],
);

const PART_NAMES = {
  spans: 'SPANS',
  transcript: 'TRANSCRIPT',
  'transcript if readable': 'TRANSCRIPT',
  'outputMetadata.transcript': 'RAW_TRANSCRIPT',
} as const;

export interface RunOptions extends Spending, Pick<SchemaType<'OpenPluginRunInput'>, 'baselineId' | 'baselineAlias'> {
  forComparison?: boolean;
  /** What the runs of this scoring have spent so far. They share one cap. */
  spent: Usage;
  signal?: AbortSignal;
}

/** Which large parts a sample needs is known only once it is here, so a page is fetched again when it needs another. */
async function* pagesOf({ api }: Session, id: string, { partsFor }: ReadyEvaluator): AsyncGenerator<Subject[]> {
  const parts = new Set<SchemaType<'SubjectPart'>>();
  for (let after: number | undefined; ; ) {
    const { node } = await api.request(Subjects, { id, after, parts: [...parts] });
    if (node?.__typename !== 'EvaluationRun')
      throw new EvalgraphError('NOT_FOUND', 'The run was deleted while it was being scored.');
    if (node.subjects.next === null) return;
    const subjects = (node.subjects.subjects as unknown as PortableSubject[]).map(subjectFrom);
    const fetched = parts.size;
    for (const asked of (await partsFor?.(subjects.map(({ sample }) => sample)))?.values() ?? [])
      for (const part of asked) parts.add(PART_NAMES[part]);
    if (parts.size > fetched) continue;
    yield subjects;
    after = node.subjects.next;
  }
}

function budgetOf(cap: number | undefined, spent: Usage, usage: Usage): Budget {
  const account = async (more: Usage): Promise<Balance> => {
    addSpending(usage, more);
    addSpending(spent, more);
    return spent;
  };
  const explain = (): string =>
    `The spend cap of $${cap} was reached. Score again to go on: the answers so far are cached.`;
  return new Budget(account, cap === undefined ? undefined : { usd: cap, explain });
}

export async function scoreWithPlugin(
  session: Session,
  own: OwnPlugins,
  experiment: Named,
  { name, threshold, pin }: PinnedMetric,
  options: RunOptions,
): Promise<ScoredRun> {
  const { api } = session;
  const { forComparison, baselineId, baselineAlias } = options;
  const input = {
    experimentId: experiment.id,
    name,
    threshold,
    pin: pin as Json,
    forComparison,
    baselineId,
    baselineAlias,
  };
  const { run } = await api.request(Open, { input }, { repeatable: true });
  session.keep();
  if (run.skipReason) return run;

  const runId = run.id;
  const usage = noSpending();
  const budget = budgetOf(own.capOf(options), options.spent, usage);
  const cache = await remoteCache(session, Boolean(options.bypassCache));
  const evaluator = readyEvaluator(own.runtime, pin, { threshold, runKey: runId, cache, budget });
  const size = pin.uses.length > 0 ? SAMPLES_FOR_MODELS : SAMPLES_AT_ONCE;
  const outbox = new Outbox<ResultInput>(
    async (results) => void (await api.request(Add, { runId, results }, { repeatable: true })),
  );
  const progress = await createProgress(`Scoring ${experiment.name} on ${name}, here`, session.quiet);
  let done = 0;
  let errors = 0;

  /** Gives the reason if the evaluator cannot go on. */
  async function scoreAll(signal: AbortSignal): Promise<string | undefined> {
    for await (const page of pagesOf(session, runId, evaluator)) {
      for (let at = 0; at < page.length; at += size) {
        await outbox.ready();
        const subjects = page.slice(at, at + size);
        const results = (await evaluate([evaluator], subjects, signal)).flat();
        for (const [nth, { sample }] of subjects.entries()) {
          const result = results[nth];
          if (result && result.status !== 'HALTED') outbox.add(resultInputOf(sample.key, sample.trial, result));
        }
        const halt = results.find(({ status }) => status === 'HALTED');
        if (halt) return halt.explanation;
        done += results.length;
        errors += results.filter(({ status }) => status === 'ERROR').length;
        progress.update([{ name, done, total: run.total, remark: errors ? counted(errors, 'error') : '' }], '');
      }
    }
    return undefined;
  }

  const error = await interruptible(
    (signal) =>
      scoreAll(signal).catch((cause: unknown) => {
        throw signal.aborted
          ? new EvalgraphError('INTERRUPTED', `The scoring of ${experiment.name} was interrupted.`)
          : cause;
      }),
    options.signal,
  ).finally(() => progress.end());
  await Promise.all([outbox.flush(), budget.store()]);
  const { run: finished } = await api.request(Finish, { runId, error, usage }, { repeatable: true });
  if (error !== undefined)
    throw new EvalgraphError('SCORING_FAILED', `The scoring of ${experiment.name} failed.\n${name}: ${error}`);
  return finished;
}
