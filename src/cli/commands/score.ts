import type { Command } from 'commander';
import { badInput } from '../../base/errors.ts';
import { namedBaseline, scoreExperiment } from '../../sdk/scoring.ts';
import { noteIfStopped, stopEarlyInput } from '../../sdk/stop-early.ts';
import { type MetricOptions, planMetricsOf, SPEC_HELP, withMetrics } from '../evaluators.ts';
import { passGate, prepareGate } from '../gate.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { scoresOf, scoresReport } from '../scores-report.ts';
import { inSession } from '../session.ts';
import { type StopEarlyOptions, stopEarlyOf, withStopEarly } from '../stop-early.ts';

interface ScoreOptions extends ClientOptions, MetricOptions, StopEarlyOptions {
  baseline?: string;
  policy?: string;
}

const CASES_SHOWN = 5;

async function score(reference: string, options: ScoreOptions): Promise<void> {
  const stopEarly = stopEarlyOf(options, true);
  if (options.policy !== undefined && !stopEarly)
    throw badInput('--policy says what --stop-early stops for. To check a policy, use "evalgraph check".');
  await inSession(options, async (session) => {
    const experiment = await session.experiment(reference);
    const plan = await planMetricsOf(session, options);
    const gateOptions = { ...options, cases: CASES_SHOWN };
    // The scores of a run that stops are good for one verdict, so that is given with them.
    const gate = stopEarly ? await prepareGate(session, gateOptions) : undefined;
    const role = gate
      ? { ...gate, stopEarly: stopEarlyInput(stopEarly, gate) }
      : await namedBaseline(session, options.baseline);
    const runs = await scoreExperiment(session, experiment, plan, role);
    const scores = scoresOf([{ ...experiment, runs }], plan.names.length === 0);
    const verdict = gate && (await passGate(session, experiment, gate, gateOptions, scores));
    // A verdict says this itself.
    if (!gate) await noteIfStopped(session, experiment);
    const report = verdict?.report ?? (await scoresReport(session, scores));
    const {
      runs: [shown],
      evaluatorFit,
    } = report.data;
    await show(
      options,
      { experiment, runs: shown, evaluatorFit, passed: verdict?.result.passed, check: verdict?.result },
      report,
    );
  });
}

export function scoreCommand(program: Command): void {
  const command = program
    .command('score')
    .summary("score an experiment's outputs")
    .description(
      'Scores an experiment. It adds runs and overwrites nothing. Ctrl-C cancels it. With no evaluator named, it finishes a scoring that stopped early.',
    )
    .argument('<experiment>', 'a name, an alias or an id')
    .option(
      '--baseline <name>',
      "what pairwise evaluators and --stop-early compare with; the experiment's own baseline unless given",
    )
    .option('--policy <file or name>', 'with --stop-early, the policy to stop for; "regression: {}" unless given');
  withConnection(withStopEarly(withMetrics(command)))
    .addHelpText(
      'after',
      `${SPEC_HELP}\n${examples('score rerank-v2 -e recall_at_k:k=10 -e must_contain', 'score rerank-v2 -e pairwise --baseline main', 'score rerank-v2 -e correctness --baseline main --stop-early')}`,
    )
    .action(score);
}
