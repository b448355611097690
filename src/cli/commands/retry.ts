import type { Command } from 'commander';
import { conflict, notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import { graphql } from '../../sdk/graphql.ts';
import type { ScoredRun } from '../../sdk/scored-run.ts';
import { watchScoring } from '../../sdk/scoring.ts';
import { noteIfStopped } from '../../sdk/stop-early.ts';
import { type SpendingOptions, spendingOf, withSpending } from '../evaluators.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { scoresOf, scoresReport } from '../scores-report.ts';
import { inSession } from '../session.ts';

const History = graphql(`
  query RunHistory($id: ID!) {
    node(id: $id) { __typename ... on Experiment { runHistory(first: 1000) { nodes { id name source status scoring { id following } summary { errors } } } } }
  }
`);
const Retry = graphql(`mutation RetryErrors($input: RetryErrorsInput!) { retryErrors(input: $input) { id } }`);

export function retryCommand(program: Command): void {
  const command = program
    .command('retry')
    .summary("score a run's errors again")
    .description(
      'Takes up the latest run of each metric that has errors, failed, or was cancelled or interrupted. Its good results are kept.',
    )
    .argument('<experiment>', 'a name, an alias or an id')
    .argument('[metric]', 'only this one');
  withConnection(withSpending(command))
    .addHelpText('after', examples('retry rerank-v2 correctness --max-cost 5'))
    .action((reference: string, metric: string | undefined, options: ClientOptions & SpendingOptions) =>
      inSession(options, async (session) => {
        const experiment = await session.experiment(reference);
        const { node } = await session.api.request(History, { id: experiment.id });
        const history = node?.__typename === 'Experiment' ? node.runHistory.nodes : [];
        const latest = [...new Map(history.toReversed().map((run) => [run.name, run])).values()].filter(
          ({ name }) => name === (metric ?? name),
        );
        if (metric !== undefined && latest.length === 0)
          throw notFound(`${experiment.name} has not been scored on ${quoted(metric)}.`);
        const runs: ScoredRun[] = [];
        for (const { id, source, status, scoring, summary } of latest) {
          if (source !== 'SERVER' || (status === 'COMPLETED' && summary.errors === 0)) continue;
          const spent = runs.reduce((sum, { modelUsage }) => sum + (modelUsage?.costUsd ?? 0), 0);
          const maxCost = options.maxCost && Math.max(options.maxCost - spent, 0);
          const unfinished = status === 'QUEUED' || status === 'RUNNING' ? scoring : null;
          // If that program was killed, waiting for its scoring would take a day.
          if (unfinished?.following)
            throw conflict(
              `${experiment.name} is still waiting for outputs. If the program that runs it has died, run that again with resume: true.`,
            );
          const next =
            unfinished ??
            (await session.api.request(Retry, { input: { runId: id, ...spendingOf({ ...options, maxCost }) } }))
              .retryErrors;
          runs.push(
            ...(await watchScoring(session, next.id, experiment.name)).filter(
              (run) => !runs.some((known) => known.id === run.id),
            ),
          );
        }
        await noteIfStopped(session, experiment);
        if (runs.length === 0) return show(options, { experiment, runs }, 'There is nothing to retry.');
        const report = await scoresReport(session, scoresOf([{ ...experiment, runs }]));
        await show(options, { experiment, runs: report.data.runs[0] }, report);
      }),
    );
}
