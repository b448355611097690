import type { Command } from 'commander';
import { namedBaseline, scoreExperiment } from '../../sdk/scoring.ts';
import { type MetricOptions, planMetricsOf, SPEC_HELP, withMetrics } from '../evaluators.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { scoresOf, scoresReport } from '../scores-report.ts';
import { inSession } from '../session.ts';

export function scoreCommand(program: Command): void {
  const command = program
    .command('score')
    .summary("score an experiment's outputs")
    .description('Scores an experiment. It adds runs and overwrites nothing. Ctrl-C cancels it.')
    .argument('<experiment>', 'a name, an alias or an id')
    .option('--baseline <name>', "what pairwise evaluators compare with; the experiment's own baseline unless given");
  withConnection(withMetrics(command))
    .addHelpText(
      'after',
      `${SPEC_HELP}\n${examples('score rerank-v2 -e recall_at_k:k=10 -e must_contain', 'score rerank-v2 -e pairwise --baseline main')}`,
    )
    .action((reference: string, options: ClientOptions & MetricOptions & { baseline?: string }) =>
      inSession(options, async (session) => {
        const experiment = await session.experiment(reference);
        const plan = await planMetricsOf(session, options);
        const runs = await scoreExperiment(session, experiment, plan, await namedBaseline(session, options.baseline));
        const report = await scoresReport(session, scoresOf([{ ...experiment, runs }], plan.names.length === 0));
        await show(options, { experiment, runs: report.data.runs[0], evaluatorFit: report.data.evaluatorFit }, report);
      }),
    );
}
