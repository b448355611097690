// Scores a baseline again with the evaluators of the user's program.

import { interruptible } from '../../runner/interrupt.ts';
import { EvalgraphError } from '../errors.ts';
import { graphql, type SchemaType } from '../graphql.ts';
import { paginate } from '../paging.ts';
import type { LocalRescorer, RescoringPlan } from '../rescoring.ts';
import type { Session } from '../session.ts';
import { computeFigures, type Local, openLocalRuns, runItemsOf } from './local-evaluators.ts';
import { itemResultOf, storedSlots } from './stored-slots.ts';
import { runWithProgress } from './tasks.ts';

const Results = graphql(`
  query RunResults($id: ID!, $after: String) {
    node(id: $id) { __typename ... on EvaluationRun {
      results(first: 1000, after: $after) {
        nodes { item { key } trial status score passed missing label metadata metrics { name value } }
        pageInfo { hasNextPage endCursor }
      }
    } }
  }
`);
const Logged = graphql(
  `query LoggedMetrics($id: ID!) { node(id: $id) { __typename ... on Experiment { experimentMetrics { name } } } }`,
);
const RecordMetrics = graphql(
  `mutation RecordBaselineMetrics($input: RecordBaselineMetricsInput!) { recordBaselineMetrics(input: $input) { id } }`,
);

async function summarise(session: Session, { baseline, baselineRuns }: RescoringPlan, locals: Local[]): Promise<void> {
  const { api } = session;
  const { node: experiment } = await api.request(Logged, { id: baseline.id });
  const logged = experiment?.__typename === 'Experiment' ? experiment.experimentMetrics.map(({ name }) => name) : [];
  const figuresOf = ({ name }: Local): string[] =>
    logged.filter((each) => each === name || each.startsWith(`${name}.`));
  const known = locals.filter((local) => figuresOf(local).length > 0);
  if (known.length === 0) return;

  const items = await runItemsOf(session, baseline.id, false);
  const bySlot = new Map(items.map((item) => [`${item.trial} ${item.key}`, item]));
  for (const { id, name } of baselineRuns) {
    const results = paginate(async (after) => {
      const { node } = await api.request(Results, { id, after });
      return node?.__typename === 'EvaluationRun' ? node.results : null;
    });
    for await (const { item, trial, ...result } of results) {
      const slot = bySlot.get(`${trial} ${item.key}`);
      if (slot) slot.results[name] = itemResultOf(result);
    }
  }
  // A figure that the new results do not give is recorded as absent, so that the old one is not compared.
  const figures = new Map<string, SchemaType<'BaselineMetricInput'>>(
    known.flatMap(figuresOf).map((name) => [name, { name }]),
  );
  for (const local of known) {
    const { metrics, sources } = await computeFigures(local, items);
    for (const metric of metrics) figures.set(metric.name, { ...metric, sources });
  }
  const metrics = [...figures.values()];
  const input = { experimentId: baseline.id, runIds: baselineRuns.map(({ id }) => id), metrics };
  await api.request(RecordMetrics, { input }, { repeatable: true });
}

export function localRescorer(
  session: Session,
  { locals, runLocals }: { locals: Local[]; runLocals: Local[] },
  { concurrency, signal: outer }: { concurrency: number; signal?: AbortSignal },
): LocalRescorer {
  return {
    async score(baseline, metrics) {
      const wanted = locals.filter(({ name }) => metrics.includes(name));
      if (wanted.length === 0) return [];
      await interruptible(async (signal) => {
        await runWithProgress(session, `Evaluating ${baseline.name}`, baseline.outputCount, {
          slots: storedSlots(session, baseline.id, { filter: { status: ['OK'] }, forScoring: true }),
          scoring: await openLocalRuns(session, baseline.id, wanted, { forComparison: true }),
          // Every slot has its output, so no task runs.
          task: async () => undefined,
          concurrency,
          signal,
        });
        if (signal.aborted) throw new EvalgraphError('INTERRUPTED', `The scoring of ${baseline.name} was interrupted.`);
      }, outer);
      return wanted.map(({ name }) => name);
    },
    summarise: runLocals.length > 0 ? (plan) => summarise(session, plan, runLocals) : undefined,
  };
}
