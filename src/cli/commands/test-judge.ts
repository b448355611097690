import type { Command } from 'commander';
import { badInput } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import { graphql } from '../../sdk/graphql.ts';
import type { MetricPlan } from '../../sdk/metrics.ts';
import { scoreExperiment } from '../../sdk/scoring.ts';
import type { Named, Session } from '../../sdk/session.ts';
import { planMetricsOf, type SpendingOptions, withSpending } from '../evaluators.ts';
import { type GateOptions, passGate, prepareGate, withGate } from '../gate.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { QUESTION_HELP, saveLabels } from '../queues/labels.ts';
import { queueNamed } from '../queues/queue.ts';
import { inSession } from '../session.ts';

const Prepare = graphql('mutation PrepareJudgeTest($id: ID!) { prepareJudgeTest(datasetId: $id) { id name } }');
const Record = graphql(
  'mutation RecordJudgeVerdicts($input: RecordJudgeVerdictsInput!) { recordJudgeVerdicts(input: $input) { id name } }',
);

interface TestOptions extends ClientOptions, GateOptions, SpendingOptions {
  queue?: string;
  question?: string;
  dataset?: string;
  new: string;
  old?: string;
}

async function planJudge(session: Session, judge: string, { maxCost, cache }: SpendingOptions): Promise<MetricPlan> {
  const choice = /^[^:=]+\.(ya?ml|json)$/i.test(judge.replace(/^[a-z]:(?=[\\/])/i, ''))
    ? { evaluators: judge }
    : { evaluator: [judge] };
  const plan = await planMetricsOf(session, { ...choice, maxCost, cache });
  if (plan.names.length !== 1) throw badInput(`${judge} has ${plan.names.length} evaluators. A judge is one.`);
  return plan;
}

/** Has a judge score the labelled outputs, and gives the experiment that holds its verdicts. */
async function askJudge(session: Session, dataset: Named, plan: MetricPlan, role: string): Promise<Named> {
  const { api } = session;
  const { prepareJudgeTest: subjects } = await api.request(Prepare, { id: dataset.id });
  const [run] = await scoreExperiment(session, subjects, plan);
  if (!run) throw badInput(`${quoted(plan.names.join())} gives no verdict on each output, so it is no judge.`);
  const input = { datasetId: dataset.id, runId: run.id, name: `${run.name} (${role})` };
  return (await api.request(Record, { input })).recordJudgeVerdicts;
}

async function labelsOf(session: Session, options: TestOptions): Promise<{ dataset: Named; recorded?: Named | null }> {
  const { queue, question, dataset: name } = options;
  const withRecorded = options.old === undefined && options.baseline === undefined;
  if (queue !== undefined)
    return saveLabels(session, { queueId: (await queueNamed(session, queue)).id, question, name, withRecorded });
  if (name === undefined) throw badInput("Say where people's labels are, with --queue or --dataset.");
  if (question !== undefined) throw badInput('--question needs --queue.');
  if (withRecorded)
    throw badInput('Name the judge to compare with: an evaluator as --old, or an earlier test as --baseline.');
  return { dataset: await session.resolve('DATASET', name) };
}

async function testJudge(session: Session, options: TestOptions): Promise<void> {
  if (options.old !== undefined && options.baseline !== undefined)
    throw badInput('Give --old or --baseline, not both.');
  const newPlan = await planJudge(session, options.new, options);
  const oldPlan = options.old === undefined ? undefined : await planJudge(session, options.old, options);
  // A mistake in the policy is found before any model is paid.
  const planned = await prepareGate(session, options);
  const { dataset, recorded } = await labelsOf(session, options);
  const baseline = oldPlan ? await askJudge(session, dataset, oldPlan, 'old') : recorded;
  const candidate = await askJudge(session, dataset, newPlan, 'new');
  const gate = baseline ? await prepareGate(session, { ...options, baseline: baseline.id }) : planned;
  const { result, report } = await passGate(session, candidate, gate, options);
  await show(options, result, report);
}

export function testJudgeCommand(program: Command): void {
  const command = program
    .command('test-judge')
    .summary('say whether a new judge agrees with people as well as the old')
    .description(
      "Compares two judges by how often they agree with people's labels. Exits with 1 if the new one is worse.",
    )
    .option('--queue <name>', 'a review queue, whose labels are saved as a dataset first')
    .option('--question <name>', QUESTION_HELP)
    .option('--dataset <name>', 'the labelled dataset; with --queue, QUEUE-QUESTION unless given')
    .requiredOption('--new <judge>', 'an evaluator as -e takes it, or a YAML file that lists one')
    .option('--old <judge>', 'the same; the verdicts that the queue has recorded unless given');
  withConnection(withSpending(withGate(command)))
    .addHelpText(
      'after',
      examples(
        'test-judge --queue weekly --new stricter.yaml',
        "test-judge --dataset weekly-verdict --old helpful --new 'llm_judge:{rubric: Answers the question in full.}'",
      ),
    )
    .action((options: TestOptions) => inSession(options, (session) => testJudge(session, options)));
}
