import { counted, fixed, listed } from '../base/words.ts';
import { refuseBlankNames } from './blank-settings.ts';
import { EvalgraphError } from './errors.ts';
import { graphql, type SchemaType } from './graphql.ts';
import { type MetricPlan, reportConfigWarnings } from './metrics.ts';
import { notice } from './notice.ts';
import type { LocalShare } from './plugins/scoring.ts';
import { createProgress } from './progress.ts';
import { type ScoredRun, ScoredRunFields } from './scored-run.ts';
import type { Named, Session } from './session.ts';
import type { StopEarlyInput } from './stop-early.ts';

const StartScoring = graphql(
  `mutation StartScoring($input: ScoreExperimentInput!) { startScoring: scoreExperiment(input: $input) { id runs { name warnings judgeModel embeddingModel } } }`,
);
const CancelScoring = graphql(`mutation CancelScoring($id: ID!) { cancelScoring(id: $id) { id } }`);
const FinishScoring = graphql(`mutation FinishScoring($id: ID!) { finishScoring(id: $id) { id } }`);
const Progress = graphql(`
  subscription Progress($id: ID!) { scoringProgress(id: $id) { status runs { name done total summary { errors } } } }
`);
const Outcome = graphql(
  `
  query Outcome($id: ID!) { node(id: $id) { __typename ... on Scoring {
    status error runs { ...ScoredRunFields }
    runEvaluations { name skipReason } experiment { experimentMetrics { name value } }
  } } }
`,
  [ScoredRunFields],
);
const Failure = graphql(
  `query ScoringFailure($id: ID!) { node(id: $id) { __typename ... on Scoring { report { text } } } }`,
);

interface Watching {
  /** Its figures are not the experiment's own, so those are not shown. */
  forComparison?: boolean;
  /** Somebody else started it, so Ctrl-C leaves it running, and how it ends is for them to report. */
  shared?: boolean;
  /** No evaluator was named. If the metrics set scores nothing, the caller says what would, so its entries get no warning each. */
  byDefault?: boolean;
  /** It is scored to be a baseline, so its pairwise runs, which have none themselves, are left out. */
  asBaseline?: boolean;
}

/** What pairwise evaluators compare with. With neither, it is the experiment's own baseline. */
export type Against = Pick<SchemaType<'StartScoringInput'>, 'baselineId' | 'baselineAlias'>;

/** Shows a scoring's progress until it ends. Ctrl-C cancels it. */
export async function watchScoring(
  { api, quiet }: Session,
  id: string,
  title: string,
  { forComparison, shared, byDefault, asBaseline }: Watching = {},
): Promise<ScoredRun[]> {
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
    const { node: failed } = await api.request(Failure, { id });
    if (failed?.__typename === 'Scoring') notice(failed.report.text);
    throw new EvalgraphError('SCORING_FAILED', `The scoring of ${title} failed.\n${node.error}`);
  }
  const scoredNothing = node.runs.every(({ total, summary }) => summary.skipped + summary.missing === total);
  const runs = node.runs.filter(({ pairwise }) => !(asBaseline && pairwise));
  const warned = byDefault && scoredNothing ? [] : runs;
  for (const { name, skipReason } of [...warned, ...node.runEvaluations])
    if (skipReason) notice(`warning: ${name} did not run. ${skipReason}`);
  for (const { name, value } of node.experiment.experimentMetrics) {
    if (!quiet && !forComparison && node.runEvaluations.some((computed) => computed.name === name))
      notice(`${title}: ${name} is ${fixed(value)}`);
  }
  return runs;
}

/** `reference` is an alias, a name or an id. */
export async function namedBaseline(session: Session, reference: string | undefined): Promise<Against> {
  refuseBlankNames({ baseline: reference });
  return reference === undefined ? {} : { baselineId: (await session.experiment(reference, 'baseline')).id };
}

const warnedOf = new WeakSet<MetricPlan['names']>();

async function startScoring(
  session: Session,
  experimentId: string,
  plan: MetricPlan,
  { baselineId, baselineAlias }: Against,
  more: Pick<SchemaType<'ScoreExperimentInput'>, 'follow' | 'except' | 'maxCostUsd' | 'stopEarly'>,
): Promise<{ id: string; asksModels: boolean }> {
  const { evaluators, metricsSetId, spending } = plan;
  const input = {
    experimentId,
    evaluators,
    metricsSetId,
    baselineId,
    baselineAlias,
    ...spending,
    ...more,
  };
  const { id, runs } = (await session.api.request(StartScoring, { input })).startScoring;
  session.keep();
  // A baseline and its candidate share a plan, and one warning is enough for both.
  if (!warnedOf.has(plan.names)) reportConfigWarnings(runs);
  warnedOf.add(plan.names);
  return { id, asksModels: runs.some(({ judgeModel, embeddingModel }) => judgeModel ?? embeddingModel) };
}

/** What the caller's own plugins score of the plan, if anything. */
async function shareOf(session: Session, experiment: Named, plan: MetricPlan): Promise<LocalShare | undefined> {
  const own = await session.ownPlugins?.();
  if (!own?.localKinds.length) return undefined;
  return (await import('./plugins/scoring.ts')).localShareOf(session, own, experiment, plan);
}

const cannotStopEarly = ({ names }: LocalShare): void =>
  notice(
    `note: It cannot stop early, because this process scores ${listed(names)} with its own plugins, on every output.`,
  );

interface ScoringRole extends Against, Pick<Watching, 'asBaseline'> {
  signal?: AbortSignal;
  stopEarly?: StopEarlyInput;
}

export async function scoreExperiment(
  session: Session,
  experiment: Named,
  plan: MetricPlan,
  { asBaseline, signal, stopEarly, ...against }: ScoringRole = {},
): Promise<ScoredRun[]> {
  const share = await shareOf(session, experiment, plan);
  const isShared = Boolean(share?.names.length);
  if (stopEarly && share && isShared) cannotStopEarly(share);
  // These come first, since the server's run evaluators may read their results.
  const local = await share?.score({ ...against, asBaseline }, signal);
  const runs = local?.runs.filter(({ pairwise }) => !(asBaseline && pairwise)) ?? [];
  if (share?.othersRemain !== false) {
    const cap = plan.spending.maxCostUsd;
    const maxCostUsd = cap && local ? Math.max(cap - local.costUsd, 0) : cap;
    const { id } = await startScoring(session, experiment.id, share?.rest ?? plan, against, {
      except: share?.names,
      maxCostUsd,
      stopEarly: isShared ? undefined : stopEarly,
    });
    runs.unshift(
      ...(await watchScoring(session, id, experiment.name, { byDefault: plan.names.length === 0, asBaseline })),
    );
  }
  await share?.summarise();
  return runs;
}

/**
 * Gives the runs of a baseline and of its candidate. Both are scored at once, unless the candidate needs the baseline's
 * results to stop early, or a model is asked: its answers for the baseline are reused, and nothing more is spent on a failure.
 */
export async function scoreBothSides(
  session: Session,
  [baseline, candidate]: [Named, Named],
  plan: MetricPlan,
  role: ScoringRole,
): Promise<[ScoredRun[], ScoredRun[]]> {
  const scoreCandidate = () => scoreExperiment(session, candidate, plan, role);
  if (role.stopEarly || session.ownPlugins)
    return [await scoreExperiment(session, baseline, plan, { asBaseline: true }), await scoreCandidate()];
  const byDefault = plan.names.length === 0;
  const first = await startScoring(session, baseline.id, plan, {}, {});
  const watchFirst = () => watchScoring(session, first.id, baseline.name, { byDefault, asBaseline: true });
  if (first.asksModels) return [await watchFirst(), await scoreCandidate()];

  const starting = startScoring(session, candidate.id, plan, role, {});
  // A failure to start is thrown once the baseline has ended, as if it had come after it.
  starting.catch(() => {});
  const baselineRuns = await watchFirst().catch(async (error: unknown) => {
    await starting.then(({ id }) => session.api.request(CancelScoring, { id })).catch(() => {});
    throw error;
  });
  return [baselineRuns, await watchScoring(session, (await starting).id, candidate.name, { byDefault })];
}

/** Has the server score each output as `runTasks` records it, and then waits for the last results. `runTasks` is told if it may stop early. */
export async function scoreAlongside(
  session: Session,
  experiment: Named,
  plan: MetricPlan,
  runTasks: (mayStop: boolean) => Promise<void>,
  { signal, stopEarly: asked, ...against }: ScoringRole,
): Promise<void> {
  const { api } = session;
  const share = await shareOf(session, experiment, plan);
  const stopEarly = share?.names.length ? undefined : asked;
  if (asked && share && !stopEarly) cannotStopEarly(share);
  // The server and this process share one cap, so the server must wait to learn what is left of it.
  if (share?.asksModels && plan.spending.maxCostUsd !== undefined) {
    await runTasks(false);
    await scoreExperiment(session, experiment, plan, { ...against, signal });
    return;
  }
  const work = async (): Promise<void> => {
    await runTasks(stopEarly !== undefined);
    await share?.score(against, signal);
  };
  if (share?.othersRemain === false) await work();
  else {
    const { id } = await startScoring(session, experiment.id, share?.rest ?? plan, against, {
      follow: true,
      stopEarly,
      except: share?.names,
    });
    await work().catch(async (error: unknown) => {
      await api.request(CancelScoring, { id }).catch(() => {});
      throw error;
    });
    await api.request(FinishScoring, { id }, { repeatable: true });
    await watchScoring(session, id, experiment.name);
  }
  await share?.summarise();
}
