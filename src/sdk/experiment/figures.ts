// Experiment metrics that this process computes, for an experiment and again for its baseline.
import { figuresOf } from '../../evaluation/evaluate.ts';
import { subjectOf } from '../../evaluation/sample.ts';
import type { LargePart, RunItem } from '../../plugin/index.ts';
import type { RunResult } from '../../plugin-host/types.ts';
import { EvalgraphError } from '../errors.ts';
import { graphql, type SchemaType } from '../graphql.ts';
import { paginate } from '../paging.ts';
import type { Baseline, BaselineRuns } from '../rescoring.ts';
import type { Session } from '../session.ts';
import { storedSample } from './stored-samples.ts';
import { itemResultOf, storedSlots } from './stored-slots.ts';

const LogMetrics = graphql(
  `mutation LogMetrics($input: LogExperimentMetricsInput!) { logExperimentMetrics(input: $input) { id } }`,
);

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

/** A run evaluator of this process: a function of the user's program, or a plugin. */
export interface Summariser {
  name: string;
  parts: LargePart[];
  /** Of its code. A baseline's figure from another version is computed again. */
  version?: string;
  run(items: RunItem[]): Promise<RunResult>;
}

/** The items have the large parts that any of `locals` needs. */
async function runItemsOf(
  session: Session,
  experimentId: string,
  locals: Summariser[],
  withResults: boolean,
): Promise<RunItem[]> {
  const parts = [...new Set(locals.flatMap((local) => local.parts))];
  const items: RunItem[] = [];
  for await (const slot of storedSlots(session, experimentId, { forScoring: true, withResults })) {
    const whole = slot.output && parts.length > 0 ? await storedSample(session, slot, parts) : undefined;
    items.push({ ...(whole ?? subjectOf(slot.item, slot.recorded, slot.trial).sample), results: slot.results });
  }
  return items;
}

type Figures = Pick<SchemaType<'LogExperimentMetricsInput'>, 'metrics' | 'sources' | 'version'>;

/** The experiment metrics that a run evaluator gives, and the metrics that it read for them. */
async function computeFigures({ name, version, run }: Summariser, items: RunItem[]): Promise<Figures> {
  const result = await run(items);
  if (result.status === 'ERROR') throw new EvalgraphError('SCORING_FAILED', `${name}: ${result.explanation}`);
  return {
    metrics: figuresOf(name, result),
    version,
    sources: result.status === 'SCORED' ? result.sources : undefined,
  };
}

export async function summariseLocally(session: Session, experimentId: string, locals: Summariser[]): Promise<void> {
  if (locals.length === 0) return;
  const items = await runItemsOf(session, experimentId, locals, true);
  for (const local of locals) {
    const figures = await computeFigures(local, items);
    // Even an empty list replaces what a plugin gave before.
    if (figures.metrics.length > 0 || local.version !== undefined)
      await session.api.request(LogMetrics, { input: { experimentId, ...figures } }, { repeatable: true });
  }
}

export async function summariseBaseline(
  session: Session,
  baseline: Baseline,
  baselineRuns: BaselineRuns,
  locals: Summariser[],
): Promise<void> {
  const { api } = session;
  const { node: experiment } = await api.request(Logged, { id: baseline.id });
  const logged = experiment?.__typename === 'Experiment' ? experiment.experimentMetrics.map(({ name }) => name) : [];
  const loggedBy = ({ name }: Summariser): string[] =>
    logged.filter((each) => each === name || each.startsWith(`${name}.`));
  const known = locals.filter((local) => loggedBy(local).length > 0);
  if (known.length === 0) return;

  const items = await runItemsOf(session, baseline.id, known, false);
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
    known.flatMap(loggedBy).map((name) => [name, { name }]),
  );
  for (const local of known) {
    const { metrics, sources, version } = await computeFigures(local, items);
    for (const metric of metrics) figures.set(metric.name, { ...metric, sources, version });
  }
  const metrics = [...figures.values()];
  const input = { experimentId: baseline.id, runIds: baselineRuns.map(({ id }) => id), metrics };
  await api.request(RecordMetrics, { input }, { repeatable: true });
}
