import type { Command } from 'commander';
import { badInput, notFound } from '../../base/errors.ts';
import { counted, quoted } from '../../base/words.ts';
import { graphql, type SchemaType } from '../../sdk/graphql.ts';
import type { Session } from '../../sdk/session.ts';
import { type ItemFilterOptions, itemFilterOf, withItemFilter } from '../item-filter.ts';
import { type ClientOptions, examples, oneOf, wholeNumber, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { inSession } from '../session.ts';
import { type TraceFilterOptions, traceFilterOf, withTraceFilter } from '../trace-filter.ts';
import { type Queue, queueNamed, reportLeftOut } from './queue.ts';

const Add = graphql(`
  mutation AddToQueue($input: AddToReviewQueueInput!) {
    addToReviewQueue(input: $input) { matched added alreadyThere leftOut { reason count example } }
  }
`);
const Runs = graphql(
  'query RunsToQueue($id: ID!) { node(id: $id) { __typename ... on Experiment { runs { id name } } } }',
);

type Selection = Omit<SchemaType<'AddToReviewQueueInput'>, 'queueId'>;

interface AddOptions extends ClientOptions, TraceFilterOptions, ItemFilterOptions {
  spanName?: string;
  spanKind?: SchemaType<'SpanKind'>;
  baseline?: string;
  failed?: string;
  worse?: string;
  sample?: number;
  seed?: string;
}

const SPAN_KINDS: SchemaType<'SpanKind'>[] = [
  ...(['LLM', 'TOOL', 'RETRIEVER', 'AGENT', 'CHAIN', 'EMBEDDING'] as const),
  ...(['RERANKER', 'GUARDRAIL', 'EVALUATOR', 'PROMPT', 'SPAN'] as const),
];
const OF_TRACES = ['where', 'from', 'to'] as const;
const OF_ITEMS = ['search', 'tag', 'metadata'] as const;
const FLAGS: Record<Queue['subject'], (keyof AddOptions)[]> = {
  TRACE: [...OF_TRACES],
  SESSION: [...OF_TRACES],
  SPAN: [...OF_TRACES, 'spanName', 'spanKind'],
  RESULT: [...OF_ITEMS, 'failed'],
  PAIR: [...OF_ITEMS, 'baseline', 'worse'],
};

const flagOf = (option: string): string => `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** A filter that was ignored would fill the queue with the wrong things. */
function checkFlags({ name, subject }: Queue, options: AddOptions): void {
  const foreign = Object.values(FLAGS)
    .flat()
    .find((option) => options[option] !== undefined && !FLAGS[subject].includes(option));
  if (foreign)
    throw badInput(
      `${quoted(name)} holds ${subject.toLowerCase()}s, which ${flagOf(foreign)} does not choose. Use ${FLAGS[subject].map(flagOf).join(', ')}.`,
    );
}

function spanNamed(text: string): { traceId: string; spanId: string } {
  const [traceId, spanId, extra] = text.split(':');
  if (traceId && spanId && extra === undefined) return { traceId, spanId };
  throw badInput(`${quoted(text)} does not name a span. Write it as TRACE_ID:SPAN_ID.`);
}

function ofTraffic({ subject }: Queue, ids: string[], options: AddOptions): Selection {
  if (ids.length === 0) {
    const spans = { name: options.spanName, kind: options.spanKind && [options.spanKind] };
    return { traces: traceFilterOf(options), spans: subject === 'SPAN' ? spans : undefined };
  }
  if (FLAGS[subject].some((option) => options[option] !== undefined))
    throw badInput('Give ids or a filter, and not both.');
  return subject === 'SPAN'
    ? { spanIds: ids.map(spanNamed) }
    : { [subject === 'TRACE' ? 'traceIds' : 'sessionIds']: ids };
}

async function ofExperiment(session: Session, [reference, extra]: string[], options: AddOptions): Promise<Selection> {
  if (reference === undefined || extra !== undefined) throw badInput("Name one experiment after the queue's name.");
  const { baseline, failed, worse } = options;
  const { id: experimentId, name } = await session.experiment(reference);
  const baselineId = baseline === undefined ? undefined : (await session.experiment(baseline, 'baseline')).id;
  const filter = itemFilterOf(options);
  if (worse !== undefined) return { experimentId, baselineId, compared: { ...filter, metric: worse, change: 'WORSE' } };
  if (failed === undefined) return { experimentId, baselineId, outputs: filter };
  const { node } = await session.api.request(Runs, { id: experimentId });
  const run = node?.__typename === 'Experiment' && node.runs.find((one) => one.name === failed);
  if (!run) throw notFound(`${quoted(name)} has not been scored on ${quoted(failed)}.`);
  return { runId: run.id, results: { ...filter, passed: false } };
}

async function add(session: Session, name: string, subjects: string[], options: AddOptions): Promise<void> {
  const queue = await queueNamed(session, name);
  checkFlags(queue, options);
  const isStored = queue.subject === 'RESULT' || queue.subject === 'PAIR';
  const selection = isStored ? await ofExperiment(session, subjects, options) : ofTraffic(queue, subjects, options);
  const input = { ...selection, queueId: queue.id, sample: options.sample, seed: options.seed };
  const { addToReviewQueue: result } = await session.api.request(Add, { input });
  const { added, matched, alreadyThere, leftOut } = result;
  reportLeftOut(leftOut);
  const before = alreadyThere > 0 ? ` It had ${alreadyThere} of the chosen already.` : '';
  await show(
    options,
    result,
    `Added ${added} of ${counted(matched, queue.subject.toLowerCase())} to ${name}.${before}`,
  );
}

export function addAdd(parent: Command): void {
  const command = parent
    .command('add')
    .description('Fills a queue by a filter, a sample or ids. What it already has stays as it is.')
    .argument('<name>')
    .argument('[subjects...]', 'an experiment, for results and pairs; or else ids of traces, sessions or TRACE:SPAN')
    .option('--sample <n>', 'only a random sample of this size', wholeNumber(1))
    .option('--seed <text>', "the sample's seed; the queue's unless given");
  withTraceFilter(command.optionsGroup('Traces, spans and sessions:'))
    .option('--span-name <name>', 'only the spans of this name')
    .option('--span-kind <kind>', 'only the spans of this kind, such as llm or tool', oneOf(SPAN_KINDS));
  withItemFilter(command.optionsGroup('Results and pairs:'))
    .option('--failed <metric>', 'only the results that failed on this metric')
    .option('--baseline <name>', "the other side of each pair; the experiment's own baseline unless given")
    .option('--worse <metric>', 'only the pairs that got worse on this metric');
  withConnection(command)
    .addHelpText(
      'after',
      examples(
        'queues add weekly --where environment=production --from 7d --sample 100',
        'queues add side-by-side rerank-v2 --baseline main --sample 50',
      ),
    )
    .action((name: string, subjects: string[], options: AddOptions) =>
      inSession(options, (session) => add(session, name, subjects, options)),
    );
}
