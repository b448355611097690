import type { Command } from 'commander';
import type { z } from 'zod';
import { badInput, conflict } from '../../base/errors.ts';
import { counted, quoted } from '../../base/words.ts';
import { graphql, type SchemaType } from '../../sdk/graphql.ts';
import type { Session } from '../../sdk/session.ts';
import { readSettings } from '../files.ts';
import { type ClientOptions, examples, oneOf, wholeNumber, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { inSession } from '../session.ts';
import { type Queue, QueueFields, queuesOf } from './queue.ts';

const Create = graphql(
  'mutation CreateQueue($input: CreateReviewQueueInput!) { queue: createReviewQueue(input: $input) { ...QueueFields } }',
  [QueueFields],
);
const Update = graphql(
  'mutation UpdateQueue($input: UpdateReviewQueueInput!) { queue: updateReviewQueue(input: $input) { ...QueueFields } }',
  [QueueFields],
);

const SUBJECTS = { TRACES: 'TRACE', SPANS: 'SPAN', SESSIONS: 'SESSION', RESULTS: 'RESULT', PAIRS: 'PAIR' } as const;
const TYPES = { label: 'LABEL', scale: 'SCALE', text: 'TEXT', preference: 'PREFERENCE' } as const;

interface SetOptions extends ClientOptions {
  of?: keyof typeof SUBJECTS;
  form?: string;
  metric?: string;
  reviewers?: number;
  blind?: boolean;
  seed?: string;
}

function formSchema(zod: typeof z) {
  // YAML reads the options 1 and true as a number and a boolean.
  const labels = zod.array(zod.union([zod.string(), zod.number(), zod.boolean()]).transform(String)).optional();
  const question = zod.strictObject({
    name: zod.string(),
    type: zod.enum(['label', 'scale', 'text', 'preference']),
    prompt: zod.string().optional(),
    required: zod.boolean().optional(),
    options: labels,
    passing: labels,
    min: zod.int32().optional(),
    max: zod.int32().optional(),
    pass_from: zod.int32().optional(),
    judge: zod.string().optional(),
  });
  return zod.strictObject({ instructions: zod.string().optional(), questions: zod.array(question).optional() });
}

async function readForm(
  path: string,
): Promise<Pick<SchemaType<'CreateReviewQueueInput'>, 'instructions' | 'questions'>> {
  const { instructions, questions } = await readSettings(path, formSchema);
  return {
    instructions: instructions ?? null,
    questions: questions?.map(({ type, pass_from: passFrom, ...rest }) => ({ ...rest, type: TYPES[type], passFrom })),
  };
}

async function save(session: Session, name: string, options: SetOptions): Promise<Queue> {
  const { seed, blind } = options;
  const subject = options.of && SUBJECTS[options.of];
  const form = options.form === undefined ? {} : await readForm(options.form);
  const settings = { ...form, judge: options.metric, reviewsPerItem: options.reviewers, blind };
  const existing = (await queuesOf(session)).find((queue) => queue.name === name);
  if (!existing) {
    if (!subject) throw badInput(`There is no queue ${quoted(name)} yet. To make it, say what it holds with --of.`);
    const input = { ...settings, projectId: await session.projectId(), name, subject, seed };
    return (await session.api.request(Create, { input })).queue;
  }
  if ((subject ?? existing.subject) !== existing.subject || (seed ?? existing.seed) !== existing.seed)
    throw conflict(`The queue ${quoted(name)} exists, and what it holds and its seed cannot change.`);
  return (await session.api.request(Update, { input: { ...settings, id: existing.id } })).queue;
}

export const describeQueue = ({ name, subject, reviewsPerItem, blind, questions }: Queue): string =>
  `${name}: ${subject.toLowerCase()}s, ${counted(reviewsPerItem, 'reviewer')} for each${blind ? ', blind' : ''}. It asks for ${questions.map((question) => question.name).join(', ')}.`;

export function addSet(parent: Command): void {
  const command = parent
    .command('set')
    .description('Makes a queue, or changes the settings that are given.')
    .argument('<name>')
    .option('--of <subject>', 'traces, spans, sessions, results or pairs', oneOf(Object.keys(SUBJECTS)))
    .option('--form <file>', 'YAML with instructions and questions; pass or fail and a note unless given')
    .option('--metric <name>', "the judge's metric or score, to compare people's verdicts with")
    .option('--reviewers <n>', 'how many people review each item; 1 unless given', wholeNumber(1))
    .option('--blind', "withhold the judge's verdict and other people's reviews")
    .option('--no-blind', 'show them again')
    .option('--seed <text>', 'decides samples, and which side of a pair comes first; random unless given');
  withConnection(command)
    .addHelpText('after', examples('queues set weekly --of traces --metric helpful --reviewers 2 --blind'))
    .action((name: string, options: SetOptions) =>
      inSession(options, async (session) => {
        const queue = await save(session, name, options);
        await show(options, queue, describeQueue(queue));
      }),
    );
}
