import { builder, type InputFields } from '../../../graphql/builder.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { Project } from '../../projects/graphql.ts';
import { createQueue, deleteItem, deleteQueue, MAX_REVIEWS_PER_ITEM, updateQueue } from '../queues.ts';
import { QueueQuestionInput } from './form.ts';
import { ReviewQueueItem } from './item.ts';
import { QueueSubject, ReviewQueue } from './queue.ts';

const settingFields = (t: InputFields) => ({
  instructions: t.string(),
  judge: t.string({ description: 'A short way to set `judge` on the first question that gives a verdict.' }),
  reviewsPerItem: t.int({ description: `From 1 to ${MAX_REVIEWS_PER_ITEM}. A new queue has 1.` }),
  blind: t.boolean(),
});

const CreateReviewQueueInput = builder.inputType('CreateReviewQueueInput', {
  description: 'A new, empty review queue.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    name: t.string({ required: true }),
    subject: t.field({ type: QueueSubject, required: true }),
    questions: t.field({
      type: [QueueQuestionInput],
      description: 'The default is `verdict` (pass or fail), or for pairs `better`, and then `note`.',
    }),
    seed: t.string({ description: 'The default is a random one.' }),
    ...settingFields(t),
  }),
});

const UpdateReviewQueueInput = builder.inputType('UpdateReviewQueueInput', {
  description: 'What is left out stays as it is.',
  fields: (t) => ({
    id: t.globalID({ for: ReviewQueue, required: true }),
    name: t.string(),
    questions: t.field({
      type: [QueueQuestionInput],
      description:
        'The whole form. Once there are reviews, it can gain options and optional questions, and its prompts, passing answers and judges can change.',
    }),
    ...settingFields(t),
  }),
});

builder.mutationFields((t) => ({
  createReviewQueue: t.field({
    type: ReviewQueue,
    description: 'Makes a queue. `addToReviewQueue` fills it.',
    args: { input: t.arg({ type: CreateReviewQueueInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) => createQueue(tx, caller, idOf(input.projectId), input)),
  }),
  updateReviewQueue: t.field({
    type: ReviewQueue,
    description: 'Raising `reviewsPerItem` opens again the items that have not been settled.',
    args: { input: t.arg({ type: UpdateReviewQueueInput, required: true }) },
    resolve: (_, { input }, { db, caller }) => db.$transaction((tx) => updateQueue(tx, caller, idOf(input.id), input)),
  }),
}));

deletionField('ReviewQueue', ReviewQueue, {
  description: 'Deletes a queue with its items. If any has a review, which goes too, it needs ADMIN.',
  remove: deleteQueue,
});

deletionField('ReviewQueueItem', ReviewQueueItem, {
  description: 'Deletes an item with its copy of the subject. If it has a review, which goes too, it needs ADMIN.',
  remove: deleteItem,
  describe: async ({ queueId }: { queueId: number }, tx) => ({
    name: `an item of ${(await tx.reviewQueue.findUnique({ where: { id: queueId } }))?.name}`,
  }),
});
