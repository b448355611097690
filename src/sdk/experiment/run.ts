import type { Json } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import { interruptible } from '../../runner/interrupt.ts';
import { itemsFile } from '../datasets.ts';
import { badInput, EvalgraphError } from '../errors.ts';
import { planGate } from '../gate.ts';
import { detectGit } from '../git.ts';
import { graphql, type ResultOf } from '../graphql.ts';
import { planMetrics } from '../metrics.ts';
import { notice } from '../notice.ts';
import { namedBaseline, scoreAlongside, scoreExperiment } from '../scoring.ts';
import type { Session } from '../session.ts';
import { checkStopEarly, EarlyStopWatch, finishEarlyStop, startEarlyStop, stopEarlyInput } from '../stop-early.ts';
import type { Local } from './local-evaluators.ts';
import type {
  EvaluatorChoice,
  ExperimentOptions,
  RunEvaluatorChoice,
  ScoreOptions,
  ServerEvaluator,
} from './options.ts';
import { ExperimentResult } from './result.ts';
import { isConversation } from './simulated-user.ts';
import { DEFAULT_CONCURRENCY, prepareTask, runExperimentTasks } from './tasks.ts';

const Start = graphql(`
  mutation StartExperiment($input: StartExperimentInput!) {
    startExperiment(input: $input) { id name itemCount trials missingOutputCount failedOutputCount itemWarnings }
  }
`);

type Choice = EvaluatorChoice<Json, unknown> | RunEvaluatorChoice;
const onServer = (choice: Choice): choice is string | ServerEvaluator =>
  typeof choice === 'string' || (typeof choice === 'object' && !('evaluate' in choice || 'evaluateRun' in choice));

async function localsOf(choices: Choice[], method: 'evaluate' | 'evaluateRun'): Promise<Local[]> {
  const own = choices.filter((choice) => !onServer(choice)) as object[];
  // That module is slow to load, and many runs have no local evaluator.
  return Promise.all(own.map(async (choice) => (await import('./local-evaluators.ts')).prepareLocal(choice, method)));
}

const OPTIONS =
  `name dataset data selection task evaluators runEvaluators metricsSet trials concurrency timeoutMs resume stopEarly tracing git signal
  baseline policy promote requireBaseline record note rescoreJudges maxCostUsd bypassCache description metadata parameters versionLabel modelConfig
  appConfigAlias connection`.split(/\s+/);

function checkOptions(options: ExperimentOptions): void {
  const { task, data, dataset, concurrency = 1, timeoutMs = 1 } = options;
  // A misspelt "policy" would leave a run without its gate.
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown) throw badInput(`There is no option ${quoted(unknown)}.${didYouMean(unknown, OPTIONS)}`);
  if (typeof task !== 'function' && !isConversation(task))
    throw badInput('task must be a function from an item to its output.');
  if (data ? data.length === 0 : dataset === undefined) throw badInput('Give the name of a dataset, or some data.');
  if (!Number.isInteger(concurrency) || concurrency < 1 || concurrency > 10_000)
    throw badInput(`concurrency is ${concurrency}. It must be a whole number from 1 to 10,000.`);
  if (!(timeoutMs > 0 && timeoutMs < 2 ** 31))
    throw badInput(`timeoutMs is ${timeoutMs}. It must be more than 0, and under 24 days.`);
}

async function openExperiment(
  session: Session,
  options: ExperimentOptions,
  baselineId: string | null | undefined,
): Promise<ResultOf<typeof Start>['startExperiment']> {
  const { name, dataset, data, resume, trials, description, metadata, selection } = options;
  const { parameters, versionLabel, modelConfig, appConfigAlias } = options;
  const git = options.git === false ? undefined : await detectGit();
  const input = {
    ...{ name, dataset, resume, trials, description, metadata, selection, baselineId },
    ...{ parameters, versionLabel, modelConfig, appConfigAlias, git },
    projectSlug: session.slug,
    data: data && itemsFile(data, 'data'),
  };
  const { startExperiment: started } = await session.api.request(Start, { input });
  for (const warning of started.itemWarnings) notice(`warning: ${warning}`);
  return started;
}

/** Everything that can be checked is, before the first task runs. */
export async function runExperiment<Input, Output>(
  session: Session,
  typed: ExperimentOptions<Input, Output>,
): Promise<ExperimentResult> {
  const options = typed as unknown as ExperimentOptions<Json>;
  const { evaluators = [], runEvaluators = [], metricsSet, maxCostUsd, bypassCache } = options;
  checkOptions(options);
  const locals = await localsOf(evaluators, 'evaluate');
  const runLocals = await localsOf(runEvaluators, 'evaluateRun');
  const named = [...evaluators, ...runEvaluators].filter(onServer);
  const localNames = locals.map(({ name }) => name);
  const plan = await planMetrics(session, { evaluators: named, metricsSet, maxCostUsd, bypassCache }, localNames);
  const names = [...plan.names, ...localNames];
  const gated = [options.policy, options.baseline, options.promote].some((given) => given !== undefined);
  checkStopEarly(options.stopEarly, gated);
  const gate = gated ? await planGate(session, options, options.resume ? undefined : names) : undefined;

  const experiment = await openExperiment(session, options, gate?.baselineId);
  const task = await prepareTask(session, experiment.id, options);
  const scoring =
    locals.length > 0
      ? await (await import('./local-evaluators.ts')).openLocalRuns(session, experiment.id, locals, {
          against: gate,
        })
      : undefined;
  const counts = {
    due: experiment.missingOutputCount + experiment.failedOutputCount,
    total: experiment.itemCount * experiment.trials,
  };
  const stopEarly = stopEarlyInput(options.stopEarly, gate, localNames);
  let watched = false;
  const runAllTasks = (mayStop: boolean): Promise<void> =>
    interruptible(async (signal) => {
      watched = mayStop;
      const watch = mayStop ? new EarlyStopWatch(session, experiment.id, signal) : undefined;
      const work = { task, signal: watch?.signal ?? signal, scoring, watch };
      await runExperimentTasks(session, { ...experiment, ...counts }, options, work);
      if (signal.aborted)
        throw new EvalgraphError(
          'INTERRUPTED',
          `${experiment.name} was interrupted. Its outputs so far are saved: run it again with resume: true.`,
        );
    }, options.signal);
  async function runAndScore(): Promise<void> {
    if (plan.names.length > 0)
      return scoreAlongside(session, experiment, plan, runAllTasks, { ...gate, signal: options.signal, stopEarly });
    if (stopEarly) await startEarlyStop(session, experiment.id, stopEarly);
    await runAllTasks(stopEarly !== undefined);
  }
  await runAndScore().catch(async (error: unknown) => {
    if (watched) await finishEarlyStop(session, experiment.id).catch(() => {});
    throw error;
  });
  const stopped = watched && (await finishEarlyStop(session, experiment.id));
  // A run evaluator's figure is of every item.
  if (runLocals.length > 0 && !stopped) {
    const [{ summariseLocally }, { summariserOf }] = await Promise.all([
      import('./figures.ts'),
      import('./local-evaluators.ts'),
    ]);
    await summariseLocally(session, experiment.id, runLocals.map(summariserOf));
  }
  const pace = { concurrency: options.concurrency ?? DEFAULT_CONCURRENCY, signal: options.signal };
  const candidate = { ...experiment, outputCount: counts.total };
  const local =
    gate && locals.length + runLocals.length > 0
      ? [(await import('./local-rescoring.ts')).localRescorer(session, { locals, runLocals, candidate }, pace)]
      : undefined;
  return gate
    ? ExperimentResult.check(session, experiment, gate, { ...options, local })
    : ExperimentResult.load(session, experiment.id);
}

const OutputCount = graphql(
  `query OutputCount($id: ID!) { node(id: $id) { __typename ... on Experiment { outputCount } } }`,
);

/** Scores an experiment's stored outputs, with the server's evaluators and the program's own. */
export async function scoreStoredExperiment(
  session: Session,
  reference: string,
  options: ScoreOptions,
): Promise<ExperimentResult> {
  // Ignoring it would pay a judge for every item.
  if ('stopEarly' in options && options.stopEarly)
    throw badInput('score has no gate to stop for. Use runExperiment, or "evalgraph score --stop-early".');
  const { concurrency = DEFAULT_CONCURRENCY, signal } = options;
  const evaluators = (options.evaluators ?? []) as Choice[];
  const experiment = await session.experiment(reference);
  const against = await namedBaseline(session, options.baseline);
  const locals = await localsOf(evaluators, 'evaluate');
  const localNames = locals.map(({ name }) => name);
  const plan = await planMetrics(session, { ...options, evaluators: evaluators.filter(onServer) }, localNames);
  if (locals.length > 0) {
    const { node } = await session.api.request(OutputCount, { id: experiment.id });
    const outputCount = node?.__typename === 'Experiment' ? node.outputCount : 0;
    if (outputCount === 0)
      throw new EvalgraphError('CONFLICT', `Experiment ${quoted(experiment.name)} has no outputs to score yet.`);
    const { scoreStored } = await import('./local-rescoring.ts');
    await scoreStored(session, { ...experiment, outputCount }, locals, { against }, { concurrency, signal });
  }
  if (plan.names.length > 0 || locals.length === 0) await scoreExperiment(session, experiment, plan, against);
  return ExperimentResult.load(session, experiment.id);
}
