import type { Command } from 'commander';
import { scoreExperiment } from '../../sdk/scoring.ts';
import { type MetricOptions, planMetricsOf, SPEC_HELP, withMetrics } from '../evaluators.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { scoresReport } from '../scores-report.ts';
import { inSession } from '../session.ts';

export function scoreCommand(program: Command): void {
  const command = program
    .command('score')
    .summary("score an experiment's outputs")
    .description('Scores an experiment. It adds runs and overwrites nothing. Ctrl-C cancels it.')
    .argument('<experiment>', 'a name, an alias or an id');
  withConnection(withMetrics(command))
    .addHelpText('after', `${SPEC_HELP}\n${examples('score rerank-v2 -e recall_at_k:k=10 -e must_contain')}`)
    .action((reference: string, options: ClientOptions & MetricOptions) =>
      inSession(options, async (session) => {
        const experiment = await session.experiment(reference);
        const plan = await planMetricsOf(session, options);
        const runs = await scoreExperiment(session, experiment, plan);
        const { report, evaluatorFit } = await scoresReport(session, plan, [{ ...experiment, runs }]);
        await show(options, { experiment, runs, evaluatorFit }, report);
      }),
    );
}
