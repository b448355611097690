import { checkBatch } from '../../../graphql/batch-input.ts';
import { builder } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { ScoreChange } from '../../comparisons/graphql/items.ts';
import { itemFilterFields } from '../../datasets/graphql/item-values.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { OutputFilter } from '../../experiments/graphql/output.ts';
import { spanTraitFields } from '../../live/graphql/rules.ts';
import { ResultFilter } from '../../scoring/graphql/result.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import { TraceFilter } from '../../traces/graphql/lists.ts';
import { type Addition, addItems, MAX_ADDED } from '../add-items.ts';
import type { LeftOut } from '../left-out.ts';
import { ReviewQueue } from './queue.ts';

export const LeftOutItems = builder.objectRef<LeftOut>('LeftOutItems').implement({
  description: 'The items that were passed over for one reason.',
  fields: (t) => ({
    reason: t.exposeString('reason'),
    count: t.exposeInt('count'),
    example: t.exposeString('example', { description: 'Names the first of them.' }),
  }),
});

const QueueAddition = builder.objectRef<Addition>('QueueAddition').implement({
  description: 'What was added to a review queue.',
  fields: (t) => ({
    queue: t.expose('queue', { type: ReviewQueue }),
    matched: t.exposeInt('matched', { description: 'How many subjects there were to choose from.' }),
    added: t.exposeInt('added'),
    alreadyThere: t.exposeInt('alreadyThere', { description: 'How many of the chosen the queue had before.' }),
    leftOut: t.expose('leftOut', { type: [LeftOutItems], description: 'The chosen that could not be copied.' }),
  }),
});

const QueuedSpanFilter = builder.inputType('QueuedSpanFilter', {
  description: 'A span must meet every condition that is given.',
  fields: spanTraitFields,
});

const QueuedSpanInput = builder.inputType('QueuedSpanInput', {
  description: 'A span, by the hexadecimal ids of its trace and itself.',
  fields: (t) => ({ traceId: t.string({ required: true }), spanId: t.string({ required: true }) }),
});

const ComparedFilter = builder.inputType('ComparedFilter', {
  description: 'The test cases that `MetricComparison.items` would list.',
  fields: (t) => ({
    metric: t.string({ required: true }),
    change: t.field({ type: ScoreChange }),
    ...itemFilterFields(t, "the item's key, input or expected output, or either side's output, error or explanation"),
  }),
});

const AddToReviewQueueInput = builder.inputType('AddToReviewQueueInput', {
  description: "What to add, in the fields that suit the queue's subject. An empty filter takes everything.",
  fields: (t) => ({
    queueId: t.globalID({ for: ReviewQueue, required: true }),
    traces: t.field({ type: TraceFilter, description: 'These traces, their sessions or their spans.' }),
    spans: t.field({ type: QueuedSpanFilter, description: 'Which spans of those traces.' }),
    traceIds: t.stringList({ description: 'In hexadecimal.' }),
    spanIds: t.field({ type: [QueuedSpanInput] }),
    sessionIds: t.stringList(),
    experimentId: t.globalID({ for: Experiment, description: 'For results; and for pairs, the candidate.' }),
    outputs: t.field({ type: OutputFilter, description: 'Which of its outputs. Those that are missing never count.' }),
    runId: t.globalID({ for: EvaluationRun, description: 'For results: the outputs that have a result in this run.' }),
    results: t.field({ type: ResultFilter, description: "Which of that run's results." }),
    baselineId: t.globalID({ for: Experiment, description: "For pairs. The default is the candidate's own baseline." }),
    compared: t.field({ type: ComparedFilter, description: 'For pairs: those that a comparison lists.' }),
    sample: t.int({ description: 'Takes a random sample of this size. A larger one holds every smaller one.' }),
    seed: t.string({ description: "The default is the queue's." }),
  }),
});

builder.mutationField('addToReviewQueue', (t) =>
  t.field({
    type: QueueAddition,
    description: `Copies up to ${MAX_ADDED.toLocaleString('en-US')} subjects into a queue, in a random order. It is safe to repeat.`,
    args: { input: t.arg({ type: AddToReviewQueueInput, required: true }) },
    resolve(_, { input }, context) {
      for (const field of ['traceIds', 'spanIds', 'sessionIds'] as const)
        checkBatch<unknown>(input[field] ?? [], field);
      const ids = {
        experimentId: idOf(input.experimentId),
        baselineId: idOf(input.baselineId),
        runId: idOf(input.runId),
      };
      return addItems(context, idOf(input.queueId), { ...input, ...ids }, input);
    },
  }),
);
