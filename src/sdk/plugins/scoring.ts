// The part of a scoring, and of a check, that the caller's own plugins do.
import { listed, quoted } from '../../base/words.ts';
import { versionOfOrigin } from '../../evaluation/figure-origin.ts';
import { noSpending } from '../../models/judging/budget.ts';
import { partsAskedFor } from '../../plugin-host/large-parts.ts';
import { badInput } from '../errors.ts';
import { type Summariser, summariseBaseline, summariseLocally } from '../experiment/figures.ts';
import { graphql } from '../graphql.ts';
import type { MetricPlan, Spending } from '../metrics.ts';
import { notice } from '../notice.ts';
import type { LocalRescorer, Rescored, RescoringOptions } from '../rescoring.ts';
import type { ScoredRun } from '../scored-run.ts';
import type { Against } from '../scoring.ts';
import type { Named, Session } from '../session.ts';
import type { Evaluator, OwnPlugins, PinnedMetric } from './own-plugins.ts';
import { scoreWithPlugin } from './plugin-run.ts';

const Split = graphql(`
  mutation SplitScoring($input: SplitScoringInput!) { splitScoring(input: $input) { othersRemain local { id name kind config threshold } } }
`);
const Metrics = graphql(`
  query PluginMetrics($id: ID!, $plugins: [CallerPluginInput!]!) {
    node(id: $id) { __typename ... on Experiment { pluginMetrics(plugins: $plugins) { outdated readBy evaluator { id name kind config threshold } } } }
  }
`);

const asksModel = ({ pin }: PinnedMetric): boolean => pin.uses.some((use) => use !== 'exec');

async function summariserOf({ runtime: { plugins } }: OwnPlugins, { name, pin }: PinnedMetric): Promise<Summariser> {
  const needs = (await plugins.catalog()).plugins.find(({ kind }) => kind === pin.kind)?.needs ?? [];
  const { reads } = await plugins.configure(pin.kind, pin.config, pin.sourceHash);
  return {
    name,
    parts: partsAskedFor(needs, reads),
    version: versionOfOrigin({ ...pin, name }),
    run: (items) => plugins.evaluateRun(pin, items),
  };
}

export interface LocalShare {
  /** The metrics that the server is to leave out. */
  names: string[];
  othersRemain: boolean;
  asksModels: boolean;
  /** The plan without them. */
  rest: MetricPlan;
  /** Gives the runs, and what their models cost. */
  score(
    role: Against & { asBaseline?: boolean },
    signal?: AbortSignal,
  ): Promise<{ runs: ScoredRun[]; costUsd: number }>;
  /** Runs the run evaluators, which need every result, the server's too. */
  summarise(): Promise<void>;
}

export async function localShareOf(
  session: Session,
  own: OwnPlugins,
  experiment: Named,
  plan: MetricPlan,
): Promise<LocalShare> {
  const { evaluators, metricsSetId, spending } = plan;
  const input = { experimentId: experiment.id, evaluators, metricsSetId, kinds: own.localKinds };
  const { local, othersRemain } = (await session.api.request(Split, { input }, { repeatable: true })).splitScoring;
  const metrics = await Promise.all(local.map((evaluator) => own.pin(evaluator, spending, experiment.id)));
  const summarisers = await Promise.all(
    metrics.filter(({ pin }) => pin.scope === 'RUN').map((metric) => summariserOf(own, metric)),
  );
  return {
    names: local.map(({ name }) => name),
    othersRemain,
    asksModels: metrics.some(asksModel),
    rest: { ...plan, evaluators: evaluators.filter(({ name }) => !local.some((metric) => metric.name === name)) },
    async score({ baselineId, baselineAlias, asBaseline }, signal) {
      const options = { ...spending, baselineId, baselineAlias, signal, spent: noSpending() };
      const runs: ScoredRun[] = [];
      for (const metric of metrics.filter(({ pin }) => pin.scope === 'ITEM'))
        runs.push(await scoreWithPlugin(session, own, experiment, metric, options));
      for (const { name, skipReason } of runs)
        if (skipReason && !asBaseline) notice(`warning: ${name} did not run. ${skipReason}`);
      return { runs, costUsd: options.spent.costUsd };
    },
    summarise: () => summariseLocally(session, experiment.id, summarisers),
  };
}

/** Throws if scoring the candidate again would leave a figure that rests on the old scores. */
function refuseOrphanedFigures(candidate: Named, outdated: { evaluator: Evaluator; readBy: string[] }[]): void {
  const read = outdated.find(({ readBy }) => readBy.length > 0);
  if (!read) return;
  throw badInput(
    `In ${quoted(candidate.name)}, ${listed(read.readBy)} was computed from ${read.evaluator.name}, which other code scored than the plugin given here. Score it again on both, with "evalgraph score" and these plugins.`,
  );
}

/**
 * Brings the candidate to the caller's code where other code scored it, since a plugin that was named must not go unused.
 * Gives what then scores the baseline.
 */
export async function pluginRescorer(
  session: Session,
  own: OwnPlugins,
  candidate: Named,
  against: Against,
  { rescoreJudges, maxCostUsd, bypassCache, signal }: RescoringOptions,
): Promise<Rescored & { rescorer: LocalRescorer }> {
  const spending: Spending = { maxCostUsd, bypassCache };
  const { node } = await session.api.request(Metrics, { id: candidate.id, plugins: own.loaded });
  const all = node?.__typename === 'Experiment' ? node.pluginMetrics : [];
  const options = { ...spending, signal, spent: noSpending() };
  const { baselineId, baselineAlias } = against;
  if (all.length === 0 && own.localKinds.length > 0)
    notice(`warning: ${candidate.name} has no metric of the plugins given here. To add one, use "evalgraph score".`);

  const pinEach = (some: typeof all): Promise<PinnedMetric[]> =>
    Promise.all(some.map(({ evaluator }) => own.pin(evaluator, spending, candidate.id)));
  const runEvaluators = all.filter(({ evaluator }) => own.runKinds.includes(evaluator.kind));
  const metrics = all.filter((metric) => !runEvaluators.includes(metric));
  const summarisers = await Promise.all((await pinEach(runEvaluators)).map((metric) => summariserOf(own, metric)));
  const outdated = metrics.filter((metric) => metric.outdated);
  refuseOrphanedFigures(candidate, outdated);
  const pinned = await pinEach(outdated);
  const paid = pinned.find(asksModel);
  if (paid && !rescoreJudges)
    throw badInput(
      `${quoted(candidate.name)} was scored on ${paid.name} with other code than the plugin given here. Scoring it again asks a model, so it takes --rescore-judges (rescoreJudges in the SDK).`,
    );
  for (const metric of pinned)
    await scoreWithPlugin(session, own, candidate, metric, { ...options, baselineId, baselineAlias });
  const names = all.filter((metric) => metric.outdated).map(({ evaluator }) => evaluator.name);
  if (names.length > 0) await summariseLocally(session, candidate.id, summarisers);

  const reason = 'the plugin given here has other code';
  const experiment = { id: candidate.id, name: candidate.name };
  return {
    rescored: names.map((metric) => ({ experiment, metric, reason })),
    notes: names.map(
      (name) => `${name}: the stored outputs of ${quoted(candidate.name)} were scored again, because ${reason}.`,
    ),
    rescorer: {
      metrics: metrics.map(({ evaluator }) => evaluator.name),
      async score(baseline, wanted) {
        for (const { evaluator } of metrics.filter((metric) => wanted.includes(metric.evaluator.name))) {
          const metric = await own.pin(evaluator, spending, baseline.id);
          await (metric.pin.pairwise
            ? scoreWithPlugin(session, own, candidate, metric, { ...options, baselineId: baseline.id })
            : scoreWithPlugin(session, own, baseline, metric, { ...options, forComparison: true }));
        }
      },
      summarise: (baseline, runs) => summariseBaseline(session, baseline, runs, summarisers),
    },
  };
}
