import { canonicalJson, type Json } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import { listed, quoted } from '../../base/words.ts';
import { interruptible } from '../../runner/interrupt.ts';
import { Dataset, itemsFile } from '../datasets.ts';
import { badInput, EvalgraphError } from '../errors.ts';
import { checkGate, planGate } from '../gate.ts';
import { detectGit } from '../git.ts';
import { graphql, type ResultOf } from '../graphql.ts';
import { planMetrics } from '../metrics.ts';
import { scoreAlongside } from '../scoring.ts';
import { type Session, versioned } from '../session.ts';
import type { Local } from './local-evaluators.ts';
import type { EvaluatorChoice, ExperimentOptions, RunEvaluatorChoice, ServerEvaluator } from './options.ts';
import { CASES_SHOWN, ExperimentResult } from './result.ts';
import { DEFAULT_CONCURRENCY, runExperimentTasks } from './tasks.ts';

const LOCAL_DATASET = 'local-data';

const Counts = graphql(
  `fragment Counts on Experiment { id name parameters git { commit } datasetVersion { number } itemCount trials missingOutputCount failedOutputCount }`,
);
const Create = graphql(
  `mutation StartExperiment($input: CreateExperimentInput!) { createExperiment(input: $input) { ...Counts } }`,
  [Counts],
);
const Newest = graphql(
  `query NewestExperiment($slug: String!, $filter: ExperimentFilter!) { project(slug: $slug) { experiments(first: 1, filter: $filter) { nodes { ...Counts } } } }`,
  [Counts],
);

type Choice = EvaluatorChoice<Json, unknown> | RunEvaluatorChoice;
const onServer = (choice: Choice): choice is string | ServerEvaluator =>
  typeof choice === 'string' || (typeof choice === 'object' && !('evaluate' in choice || 'evaluateRun' in choice));

async function localsOf(choices: Choice[], method: 'evaluate' | 'evaluateRun'): Promise<Local[]> {
  const own = choices.filter((choice) => !onServer(choice)) as object[];
  // That module is slow to load, and many runs have no local evaluator.
  return Promise.all(own.map(async (choice) => (await import('./local-evaluators.ts')).prepareLocal(choice, method)));
}

const OPTIONS =
  `name dataset data selection task evaluators runEvaluators metricsSet trials concurrency timeoutMs resume tracing git signal
  baseline policy promote requireBaseline record note rescoreJudges maxCostUsd bypassCache description metadata parameters versionLabel modelConfig
  appConfigAlias connection`.split(/\s+/);

function checkOptions(options: ExperimentOptions): void {
  const { task, data, dataset, concurrency = 1, timeoutMs = 1 } = options;
  // A misspelt "policy" would leave a run without its gate.
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown) throw badInput(`There is no option ${quoted(unknown)}.${didYouMean(unknown, OPTIONS)}`);
  if (typeof task !== 'function') throw badInput('task must be a function from an item to its output.');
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
): Promise<ResultOf<typeof Counts>> {
  const { api, slug } = session;
  const { name, data, resume, trials, parameters } = options;
  const reference = versioned(options.dataset ?? LOCAL_DATASET);
  const dataset = await (data ? Dataset.mirror(session, reference.name) : Dataset.open(session, reference.name));
  const datasetId = dataset.id;
  const git = options.git === false ? undefined : await detectGit();
  const [begun] = resume
    ? ((await api.request(Newest, { slug, filter: { name, datasetId } })).project?.experiments.nodes ?? [])
    : [];
  if (begun) {
    const change = data && (await dataset.import(itemsFile(data, 'data'), { format: 'JSONL', dryRun: true }));
    const differences = [
      begun.trials !== (trials ?? 1) && 'trials',
      begun.git?.commit !== git?.commit && 'commit',
      canonicalJson(begun.parameters) !== canonicalJson(parameters ?? {}) && 'parameters',
      change &&
        (change.unchanged !== data.length ||
          change.version.itemCount !== data.length ||
          change.version.number !== begun.datasetVersion.number) &&
        'data',
    ].filter((difference) => typeof difference === 'string');
    if (differences.length === 0) return begun;
    throw new EvalgraphError(
      'CONFLICT',
      `${name} differs in its ${listed(differences)}, so its outputs say nothing of this run. Run it without resume.`,
    );
  }
  const { description, metadata, versionLabel, modelConfig, appConfigAlias, selection } = options;
  const provenance = { parameters, versionLabel, modelConfig, appConfigAlias, git };
  const input = {
    ...provenance,
    name,
    description,
    metadata,
    datasetId,
    datasetVersion: reference.version,
    selection,
    trials,
    baselineId,
    itemsFile: data && { file: itemsFile(data, 'data'), format: 'JSONL' as const, archiveOthers: true },
  };
  return (await api.request(Create, { input })).createExperiment;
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
  const named = [...evaluators, ...runEvaluators]
    .filter(onServer)
    .map((choice) => (typeof choice === 'string' ? choice : { ...choice, name: choice.name ?? choice.kind }));
  const plan = await planMetrics(session, { evaluators: named, metricsSet, maxCostUsd, bypassCache });
  const names = [...plan.names, ...locals.map(({ name }) => name)];
  const twice = locals.find(({ name }) => names.indexOf(name) !== names.lastIndexOf(name));
  if (twice) throw badInput(`Two evaluators are named ${quoted(twice.name)}.`);
  const gated = [options.policy, options.baseline, options.promote].some((given) => given !== undefined);
  const gate = gated ? await planGate(session, options, options.resume ? undefined : names) : undefined;

  const experiment = await openExperiment(session, options, gate?.baseline.baselineId);
  const scoring =
    locals.length > 0
      ? await (await import('./local-evaluators.ts')).openLocalRuns(session, experiment.id, locals)
      : undefined;
  const counts = {
    due: experiment.missingOutputCount + experiment.failedOutputCount,
    total: experiment.itemCount * experiment.trials,
  };
  const runAllTasks = (): Promise<void> =>
    interruptible(async (signal) => {
      await runExperimentTasks(session, { ...experiment, ...counts }, options, { signal, scoring });
      if (signal.aborted)
        throw new EvalgraphError(
          'INTERRUPTED',
          `${experiment.name} was interrupted. Its outputs so far are saved: run it again with resume: true.`,
        );
    }, options.signal);
  await (plan.names.length > 0 ? scoreAlongside(session, experiment, plan, runAllTasks) : runAllTasks());
  if (runLocals.length > 0)
    await (await import('./local-evaluators.ts')).summariseLocally(session, experiment.id, runLocals);
  const pace = { concurrency: options.concurrency ?? DEFAULT_CONCURRENCY, signal: options.signal };
  const local =
    gate && locals.length + runLocals.length > 0
      ? (await import('./local-rescoring.ts')).localRescorer(session, { locals, runLocals }, pace)
      : undefined;
  return ExperimentResult.load(
    session,
    experiment.id,
    gate && (await checkGate(session, experiment, gate, { ...options, local, cases: CASES_SHOWN })),
  );
}
