import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { counted, dollars } from '../../base/words.ts';
import { EvalgraphError } from '../../sdk/errors.ts';
import { graphql, type ResultOf } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import { namedBaseline, watchScoring } from '../../sdk/scoring.ts';
import type { Session } from '../../sdk/session.ts';
import { type MetricOptions, planMetricsOf, SPEC_HELP, spendingOf, withMetrics } from '../evaluators.ts';
import { readSettings } from '../files.ts';
import { passGate, prepareGate } from '../gate.ts';
import { experimentNameOf } from '../importing.ts';
import { amount, type ClientOptions, examples, wholeNumber, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { scoresOf, scoresReport } from '../scores-report.ts';
import { inSession } from '../session.ts';
import { appConfigSchema } from './save.ts';

const CASES_SHOWN = 5;

const RunFields = graphql(`fragment PromptRunFields on PromptRun { experiment { id name } scoring { id } }`);
const Run = graphql(`mutation RunPrompt($input: RunPromptInput!) { runPrompt(input: $input) { ...PromptRunFields } }`, [
  RunFields,
]);
const Resume = graphql(
  `mutation ResumePrompt($input: ResumePromptInput!) { resumePrompt(input: $input) { ...PromptRunFields } }`,
  [RunFields],
);
const Estimate = graphql(
  `mutation EstimatePrompt($input: RunPromptInput!) { estimatePrompt(input: $input) { key calls costUsd } }`,
);
const Try = graphql(`mutation TryPrompt($input: TryPromptInput!) {
  tryPrompt(input: $input) { model messages { role content } output reasoning warnings inputTokens outputTokens costUsd latencyMs }
}`);
const Outcome = graphql(`query PromptRunOutcome($id: ID!) {
  node(id: $id) { __typename ... on Experiment { promptRun { status error costUsd } } }
}`);
const Config = graphql(
  `query PromptOfConfig($id: ID!) { node(id: $id) { __typename ... on AppConfig { prompt model } } }`,
);

interface GateFlags {
  baseline?: string;
  policy?: string;
}

interface RunOptions extends ClientOptions, MetricOptions, GateFlags {
  dataset: string;
  name?: string;
  trials?: number;
  concurrency?: number;
  dryRun?: boolean;
}

/** A file if there is one at that path, and otherwise an app config. */
async function findPrompt(session: Session, reference: string) {
  if (existsSync(reference)) {
    const { prompt, model } = await readSettings(reference, appConfigSchema);
    return { name: experimentNameOf(reference), content: { prompt: prompt ?? {}, model } };
  }
  const { id, name } = await session.resolve('APP_CONFIG', reference);
  const { node } = await session.api.request(Config, { id });
  const { prompt, model } = node?.__typename === 'AppConfig' ? node : {};
  return { name, content: { prompt, model }, appConfigId: id };
}

async function watchRun(session: Session, { experiment, scoring }: ResultOf<typeof RunFields>) {
  const outcome = async () => {
    const { node } = await session.api.request(Outcome, { id: experiment.id });
    return node?.__typename === 'Experiment' ? node.promptRun : null;
  };
  const runs = await watchScoring(session, scoring?.id ?? '', experiment.name).catch(async (error: unknown) => {
    const run = await outcome();
    if (!run || !(error instanceof EvalgraphError)) throw error;
    const cause = run.error ?? 'It was stopped.';
    const advice = `To go on: evalgraph prompt resume ${experiment.id}`;
    throw new EvalgraphError(error.code, `${experiment.name} is not finished. ${cause}\n${advice}`);
  });
  const costUsd = (await outcome())?.costUsd;
  if (costUsd) notice(`The run cost ${dollars(costUsd)}.`);
  return runs;
}

/** Starts the run, and prints the verdict if there is a baseline or a policy, or else the scores. */
async function runAndReport(
  session: Session,
  options: ClientOptions & GateFlags,
  start: () => Promise<ResultOf<typeof RunFields>>,
): Promise<void> {
  const gateOptions = { ...options, cases: CASES_SHOWN };
  const gate = (options.baseline ?? options.policy) ? await prepareGate(session, gateOptions) : undefined;
  const run = await start();
  const { experiment } = run;
  const scores = scoresOf([{ ...experiment, runs: await watchRun(session, run) }], false);
  const verdict = gate && (await passGate(session, experiment, gate, gateOptions, scores));
  const report = verdict?.report ?? (await scoresReport(session, scores));
  const [runs] = report.data.runs;
  await show(options, { experiment, runs, passed: verdict?.result.passed, check: verdict?.result }, report);
}

const run = (reference: string, options: RunOptions): Promise<void> =>
  inSession(options, async (session) => {
    const { name, content, appConfigId } = await findPrompt(session, reference);
    const { evaluators, metricsSetId } = await planMetricsOf(session, options);
    const input = {
      ...(appConfigId ? { appConfigId } : content),
      ...spendingOf(options),
      datasetId: (await session.dataset({ name: options.dataset })).id,
      name: options.name ?? name,
      baselineId: (await namedBaseline(session, options.baseline)).baselineId,
      evaluators,
      metricsSetId,
      trials: options.trials,
      concurrency: options.concurrency,
    };
    if (!options.dryRun)
      return runAndReport(session, options, async () => (await session.api.request(Run, { input })).runPrompt);
    const { estimatePrompt: estimate } = await session.api.request(Estimate, { input });
    const cost = estimate.costUsd === null ? 'which has no known price' : `about ${dollars(estimate.costUsd)}`;
    await show(options, estimate, `${counted(estimate.calls, 'call')} of ${estimate.key}, ${cost}.`);
  });

const tryOne = (reference: string, options: ClientOptions & { dataset: string; item: string }): Promise<void> =>
  inSession(options, async (session) => {
    const { content } = await findPrompt(session, reference);
    const { id: datasetId } = await session.dataset({ name: options.dataset });
    const { tryPrompt } = await session.api.request(Try, { input: { ...content, datasetId, itemKey: options.item } });
    for (const warning of tryPrompt.warnings) notice(`warning: ${warning}`);
    await show(options, tryPrompt, tryPrompt.output);
  });

const resume = (reference: string, options: ClientOptions & GateFlags & { maxCost?: number; keepFailures?: boolean }) =>
  inSession(options, async (session) => {
    const { id: experimentId } = await session.experiment(reference);
    const input = { experimentId, maxCostUsd: options.maxCost, keepFailures: options.keepFailures };
    await runAndReport(session, options, async () => (await session.api.request(Resume, { input })).resumePrompt);
  });

const withGateFlags = (command: Command): Command =>
  command
    .option('--baseline <name>', 'an alias or an experiment to compare with')
    .option('--policy <file or name>', 'a YAML file, or a saved policy; "regression: {}" unless given');

export function promptCommand(program: Command): void {
  const command = program.command('prompt').description('try a prompt on one item, or run it on a dataset');
  const onDataset = (name: string, description: string): Command =>
    command
      .command(name)
      .description(description)
      .argument('<prompt>', 'a file with "prompt" and "model", or an app config as ALIAS, NAME or NAME@VERSION')
      .requiredOption('--dataset <name>', 'the dataset whose items fill in the prompt');

  const trying = onDataset('try', "Prints the model's answer to one item, and stores nothing.");
  withConnection(trying.requiredOption('--item <key>', "the item's key"))
    .addHelpText('after', examples('prompt try bot.yaml --dataset cases --item refund-1'))
    .action(tryOne);

  const running = onDataset(
    'run',
    'Calls the model on every item, as a new experiment, and scores it. Ctrl-C stops it.',
  )
    .option('--name <name>', "the experiment; the file's or the app config's name unless given")
    .option('--trials <n>', 'calls for each item', wholeNumber(1, 100))
    .option('--concurrency <n>', 'calls at once; 8 unless given', wholeNumber(1, 1024))
    .option('--dry-run', 'check everything and estimate the cost, but call no model');
  withConnection(withMetrics(withGateFlags(running)))
    .addHelpText(
      'after',
      `${SPEC_HELP}\nHere the baseline's evaluators come before the metrics set, and --max-cost covers the model too.\n${examples('prompt run bot.yaml --dataset cases -e exact_match', 'prompt run bot.yaml --dataset cases --baseline main')}`,
    )
    .action(run);

  const resuming = command
    .command('resume')
    .description('Makes the calls of a run that are missing or failed.')
    .argument('<experiment>', 'a name or an id')
    .option('--max-cost <usd>', 'a new budget for the whole run', amount)
    .option('--keep-failures', 'score the calls that failed as 0, instead of making them again');
  withConnection(withGateFlags(resuming)).action(resume);
}
