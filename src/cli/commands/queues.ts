import type { Command } from 'commander';
import { badInput, notFound } from '../../base/errors.ts';
import { counted } from '../../base/words.ts';
import { FILE_FORMATS, type FileFormat } from '../../formats/format.ts';
import { graphql } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import type { Session } from '../../sdk/session.ts';
import { formatToWrite, writeDownload } from '../downloads.ts';
import { type ClientOptions, oneOf, repeated, withConnection } from '../options.ts';
import { show, table } from '../output.ts';
import { addAdd } from '../queues/add.ts';
import { QUESTION_HELP, saveLabels } from '../queues/labels.ts';
import { type Queue, queueNamed, queuesOf, reportLeftOut } from '../queues/queue.ts';
import { addSet } from '../queues/set.ts';
import { progressText, showQueue } from '../queues/show.ts';
import { inSession } from '../session.ts';

const Link = graphql(`
  query QueueLink($id: ID!, $format: FileFormat!, $perReview: Boolean) {
    node(id: $id) { __typename ... on ReviewQueue { export(format: $format, perReview: $perReview) { url } } }
  }
`);
const Promote = graphql(`
  mutation PromoteQueueItems($input: PromoteQueueItemsInput!) {
    promoteQueueItems(input: $input) { change { created updated unchanged warnings version { number } } leftOut { reason count example } }
  }
`);
const Delete = graphql('mutation DeleteQueue($id: ID!) { deleteReviewQueue(id: $id) { deletedId } }');

interface VerbOptions extends ClientOptions {
  output?: string;
  format?: FileFormat;
  perReview?: boolean;
  dataset: string;
  expectedFrom?: string;
  withoutExpected?: boolean;
  keepExisting?: boolean;
  withHistory?: boolean;
  tag?: string[];
  question?: string;
  withReviews?: boolean;
}

type Verb = (session: Session, queue: Queue, options: VerbOptions) => Promise<void>;

const exportQueue: Verb = async ({ api }, { id, blind, progress }, options) => {
  const { node } = await api.request(Link, { id, format: formatToWrite(options), perReview: options.perReview });
  if (node?.__typename !== 'ReviewQueue') throw notFound('The queue has just been deleted.');
  if (blind && progress.open > 0)
    notice(`The queue is blind, so the file leaves out ${counted(progress.open, 'open item')}.`);
  await writeDownload(await api.download(node.export), options);
};

const promote: Verb = async (session, queue, options) => {
  const { expectedFrom, withoutExpected, keepExisting, withHistory, tag: tags } = options;
  const dataset = await session.resolve('DATASET', options.dataset);
  const input = {
    queueId: queue.id,
    datasetId: dataset.id,
    expectedFrom,
    withoutExpected,
    keepExisting,
    withHistory,
    tags,
  };
  const { promoteQueueItems: result } = await session.api.request(Promote, { input });
  const { created, updated, unchanged, version } = result.change;
  reportLeftOut(result.leftOut);
  for (const warning of result.change.warnings) notice(`warning: ${warning}`);
  const counts = `${created} added, ${updated} updated, ${unchanged} unchanged`;
  await show(options, result, `${dataset.name}, version ${version.number}: ${counts}.`);
};

const saveAsLabels: Verb = async (session, queue, options) => {
  const saved = await saveLabels(session, { queueId: queue.id, question: options.question, name: options.dataset });
  await show(options, saved, `The dataset ${saved.dataset.name} has ${counted(saved.itemCount, 'labelled item')}.`);
};

const remove: Verb = async ({ api }, { id, name, progress }, options) => {
  const reviews = progress.reviews + (progress.settled ?? 0);
  if (reviews > 0 && !options.withReviews)
    throw badInput(`${name} has ${counted(reviews, 'review')}, which would go too. Add --with-reviews.`);
  await show(options, (await api.request(Delete, { id })).deleteReviewQueue, `Deleted ${name}.`);
};

export function queuesCommand(program: Command): void {
  const command = program.command('queues').description('have people review traces, results or pairs');
  addSet(command);
  addAdd(command);
  withConnection(command.command('list').description('Lists the queues with their progress.')).action(
    (options: ClientOptions) =>
      inSession(options, async (session) => {
        const queues = await queuesOf(session);
        const rows = queues.map((queue) => [queue.name, `${queue.subject.toLowerCase()}s`, progressText(queue)]);
        await show(options, queues, table(['name', 'holds', 'progress'], rows));
      }),
  );

  const verb = (name: string, description: string): Command =>
    command.command(name).description(description).argument('<name>');
  const acting = (one: Command, act: Verb): Command =>
    withConnection(one).action((name: string, options: VerbOptions) =>
      inSession(options, async (session) => act(session, await queueNamed(session, name), options)),
    );
  acting(verb('show', 'Shows its progress, its answers, and how well people and the judge agree.'), showQueue);
  acting(
    verb('export', 'Writes a row for each item, with its resolved answers.')
      .option('--per-review', 'a row for each review instead')
      .option('-o, --output <file>', 'the file, whose ending names its format; standard output unless given')
      .option('--format <format>', 'csv unless the file says otherwise', oneOf(FILE_FORMATS)),
    exportQueue,
  );
  acting(
    verb('promote', 'Makes test cases of its finished items.')
      .requiredOption('--dataset <name>', 'the dataset to add them to')
      .option('--expected-from <question>', 'the question whose answer is the expected output')
      .option('--without-expected', 'also promote the items that have no expected output')
      .option('--keep-existing', 'leave alone the test cases that were promoted before')
      .option('--with-history', 'give a later turn of a chat the earlier ones, as {history, question}')
      .option('--tag <tag>', 'a tag for the test cases; repeatable', repeated),
    promote,
  );
  acting(
    verb('save-labels', 'Saves people\'s verdicts as a dataset, on which "evalgraph test-judge" tests judges.')
      .option('--question <name>', QUESTION_HELP)
      .option('--dataset <name>', 'QUEUE-QUESTION unless given'),
    saveAsLabels,
  );
  acting(verb('delete', 'Deletes it and its items.').option('--with-reviews', 'even though it has reviews'), remove);
}
