import { counted, fixed } from '../base/words.ts';
import { EvalgraphError } from './errors.ts';
import { graphql } from './graphql.ts';
import { type MetricPlan, reportConfigWarnings } from './metrics.ts';
import { notice } from './notice.ts';
import { createProgress } from './progress.ts';
import { type RunData, RunFields } from './reports/data.ts';
import { scoredNothing } from './reports/fit.ts';
import { runsReport } from './reports/runs.ts';
import type { Named, Session } from './session.ts';

const StartScoring = graphql(
  `mutation StartScoring($input: StartScoringInput!) { startScoring(input: $input) { id runs { name warnings } } }`,
);
const CancelScoring = graphql(`mutation CancelScoring($id: ID!) { cancelScoring(id: $id) { id } }`);
const FinishScoring = graphql(`mutation FinishScoring($id: ID!) { finishScoring(id: $id) { id } }`);
const ActiveScorings = graphql(
  `query ActiveScorings($id: ID!) { node(id: $id) { __typename ... on Experiment { scorings(status: [QUEUED, RUNNING]) { nodes { id following } } } } }`,
);
const Progress = graphql(`
  subscription Progress($id: ID!) { scoringProgress(id: $id) { status runs { name done total summary { errors } } } }
`);
const Outcome = graphql(
  `query Outcome($id: ID!) { node(id: $id) { __typename ... on Scoring { status error runs { ...RunFields }
    runEvaluations { name skipReason } experiment { experimentMetrics { name value } } } } }`,
  [RunFields],
);

interface Watching {
  /** Its figures are not the experiment's own, so those are not shown. */
  forComparison?: boolean;
  /** Somebody else started it, so Ctrl-C leaves it running, and how it ends is for them to report. */
  shared?: boolean;
  /** No evaluator was named. If the metrics set scores nothing, the caller says what would, so its entries get no warning each. */
  byDefault?: boolean;
}

/** Shows a scoring's progress until it ends. Ctrl-C cancels it. */
export async function watchScoring(
  { api, quiet }: Session,
  id: string,
  title: string,
  { forComparison, shared, byDefault }: Watching = {},
): Promise<RunData[]> {
  const cancel = (): void => void api.request(CancelScoring, { id }).catch(() => {});
  const progress = await createProgress(`Scoring ${title}`, quiet);
  if (!shared) process.once('SIGINT', cancel);
  try {
    for await (const { scoringProgress } of api.subscribe(Progress, { id })) {
      const bars = scoringProgress.runs.map(({ name, done, total, summary: { errors } }) => ({
        name,
        done,
        total,
        remark: errors ? counted(errors, 'error') : '',
      }));
      progress.update(
        bars.filter(({ total }) => total > 0),
        scoringProgress.status === 'QUEUED' ? 'waiting for a worker' : '',
      );
    }
  } finally {
    process.off('SIGINT', cancel);
    progress.end();
  }
  if (shared) return [];
  const { node } = await api.request(Outcome, { id });
  if (node?.__typename !== 'Scoring')
    throw new EvalgraphError('NOT_FOUND', `${title} was deleted while it was being scored.`);
  if (node.status === 'CANCELLED') throw new EvalgraphError('INTERRUPTED', `The scoring of ${title} was cancelled.`);
  if (node.status === 'FAILED') {
    notice((await import('./reports/terminal.ts')).renderText(runsReport(title, node.runs)));
    throw new EvalgraphError('SCORING_FAILED', `The scoring of ${title} failed.\n${node.error}`);
  }
  const warned = byDefault && scoredNothing(node.runs) ? [] : node.runs;
  for (const { name, skipReason } of [...warned, ...node.runEvaluations])
    if (skipReason) notice(`warning: ${name} did not run. ${skipReason}`);
  for (const { name, value } of node.experiment.experimentMetrics) {
    if (!quiet && !forComparison && node.runEvaluations.some((computed) => computed.name === name))
      notice(`${title}: ${name} is ${fixed(value)}`);
  }
  return node.runs;
}

const warnedOf = new WeakSet<MetricPlan>();

async function startScoring(session: Session, experimentId: string, plan: MetricPlan, follow?: true): Promise<string> {
  const { metricsSetId, spending } = plan;
  const input = { experimentId, evaluatorIds: await plan.evaluatorIds(), metricsSetId, follow, ...spending };
  const { id, runs } = (await session.api.request(StartScoring, { input })).startScoring;
  session.keep();
  // A baseline and its candidate share a plan, and one warning is enough for both.
  if (!warnedOf.has(plan)) reportConfigWarnings(runs);
  warnedOf.add(plan);
  return id;
}

export async function scoreExperiment(session: Session, experiment: Named, plan: MetricPlan): Promise<RunData[]> {
  const id = await startScoring(session, experiment.id, plan);
  return watchScoring(session, id, experiment.name, { byDefault: plan.names.length === 0 });
}

/** Has the server score each output as `runTasks` records it, and then waits for the last results. */
export async function scoreAlongside(
  session: Session,
  experiment: Named,
  plan: MetricPlan,
  runTasks: () => Promise<void>,
): Promise<RunData[]> {
  const { api } = session;
  // A program that was killed has left its scoring waiting for outputs.
  const { node } = await api.request(ActiveScorings, { id: experiment.id });
  for (const { id, following } of node?.__typename === 'Experiment' ? node.scorings.nodes : [])
    if (following) await api.request(CancelScoring, { id });

  const id = await startScoring(session, experiment.id, plan, true);
  await runTasks().catch(async (error: unknown) => {
    await api.request(CancelScoring, { id }).catch(() => {});
    throw error;
  });
  await api.request(FinishScoring, { id }, { repeatable: true });
  return watchScoring(session, id, experiment.name);
}
