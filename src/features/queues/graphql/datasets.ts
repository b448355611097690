// The datasets that are made from a queue's reviews: test cases, and labels to test a judge on.
import { checkBatch } from '../../../graphql/batch-input.ts';
import { builder } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { DatasetChange, writeFields } from '../../datasets/graphql/changes.ts';
import { Dataset } from '../../datasets/graphql/dataset.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { historyField } from '../../promotions/graphql.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import { type JudgeDataset as Saved, saveJudgeDataset } from '../judge-tests/save-dataset.ts';
import { prepareJudgeTest, recordJudgeVerdicts } from '../judge-tests/subjects.ts';
import { type Promoted, promoteItems } from '../promote.ts';
import { LeftOutItems } from './filling.ts';
import { ReviewQueueItem } from './item.ts';
import { ReviewQueue } from './queue.ts';

const QueuePromotion = builder.objectRef<Promoted>('QueuePromotion').implement({
  description: "What became of a queue's items in a dataset.",
  fields: (t) => ({
    change: t.expose('change', { type: DatasetChange }),
    leftOut: t.expose('leftOut', { type: [LeftOutItems] }),
    existingCount: t.exposeInt('existingCount', { description: 'How many of the items were in the dataset already.' }),
    existing: t.expose('existing', {
      type: [DatasetItem],
      description: 'The first three of those, as they stood before.',
    }),
  }),
});

const PromoteQueueItemsInput = builder.inputType('PromoteQueueItemsInput', {
  description: 'Finished items of a queue, for one dataset.',
  fields: (t) => ({
    ...writeFields(t),
    ...historyField(t),
    queueId: t.globalID({ for: ReviewQueue, required: true }),
    itemIds: t.globalIDList({ for: ReviewQueueItem, description: 'The default is all of them.' }),
    expectedFrom: t.string({ description: 'The question whose answer is the expected output, such as a correction.' }),
    withoutExpected: t.boolean({ description: 'Also promotes the items for which no expected output is known.' }),
    keepExisting: t.boolean({
      description: 'Skips items that were promoted before, so that later edits and archiving are kept.',
    }),
    tags: t.stringList(),
  }),
});

const JudgeDataset = builder.objectRef<Saved>('JudgeDataset').implement({
  description: "A dataset whose inputs are what a judge is given, and whose expected outputs are people's verdicts.",
  fields: (t) => ({
    dataset: t.expose('dataset', { type: Dataset }),
    itemCount: t.exposeInt('itemCount'),
    leftOut: t.expose('leftOut', { type: [LeftOutItems] }),
    recorded: t.expose('recorded', {
      type: Experiment,
      nullable: true,
      description:
        "With `withRecorded`, the verdicts that the question's judge had given, as `recordJudgeVerdicts` stores them.",
    }),
  }),
});

const SaveJudgeDatasetInput = builder.inputType('SaveJudgeDatasetInput', {
  description: 'Whose labels to save.',
  fields: (t) => ({
    queueId: t.globalID({ for: ReviewQueue, required: true }),
    question: t.string({ description: 'It can be left out if only one gives a verdict.' }),
    name: t.string({ description: 'The name of the dataset. The default is QUEUE-QUESTION.' }),
    withRecorded: t.boolean({
      description: 'Also makes a baseline of the verdicts that the queue has, asking no model.',
    }),
  }),
});

const RecordJudgeVerdictsInput = builder.inputType('RecordJudgeVerdictsInput', {
  description: "A judge's run, and the labels to hold it against.",
  fields: (t) => ({
    datasetId: t.globalID({ for: Dataset, required: true, description: 'The labelled dataset.' }),
    runId: t.globalID({ for: EvaluationRun, required: true, description: 'A run on what `prepareJudgeTest` gave.' }),
    name: t.string({ description: "The new experiment's name. The default is the run's." }),
  }),
});

builder.mutationFields((t) => ({
  promoteQueueItems: t.field({
    type: QueuePromotion,
    description:
      "Turns items into test cases, by the rules of `promoteLiveInteractions`. The expected output is the answer to `expectedFrom`, or else the test case's own, or else the answer that people approved.",
    args: { input: t.arg({ type: PromoteQueueItemsInput, required: true }) },
    resolve(_, { input }, { db, caller }) {
      const itemIds = input.itemIds ? checkBatch(input.itemIds, 'itemIds').map((id) => idOf(id)) : undefined;
      const choice = { ...input, datasetId: idOf(input.datasetId), itemIds };
      return db.$transaction((tx) => promoteItems(tx, caller, idOf(input.queueId), choice));
    },
  }),
  saveJudgeDataset: t.field({
    type: JudgeDataset,
    description: "Saves people's verdicts on one question as a dataset. Saving again brings it up to date.",
    args: { input: t.arg({ type: SaveJudgeDatasetInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) => saveJudgeDataset(tx, caller, idOf(input.queueId), input)),
  }),
  prepareJudgeTest: t.field({
    type: Experiment,
    description:
      'For a labelled dataset, gives an experiment that holds the outputs without their labels. Score it with a judge, then call `recordJudgeVerdicts`. It is safe to repeat.',
    args: { datasetId: t.arg.globalID({ for: Dataset, required: true }) },
    resolve: (_, { datasetId }, { db }) => db.$transaction((tx) => prepareJudgeTest(tx, idOf(datasetId))),
  }),
  recordJudgeVerdicts: t.field({
    type: Experiment,
    description:
      "Makes an experiment on the labelled dataset from a judge's verdicts, with the metrics `agreement_with_people`, `agreement_on_passes` and `agreement_on_failures`. Compare or gate two of these as any others.",
    args: { input: t.arg({ type: RecordJudgeVerdictsInput, required: true }) },
    resolve: (_, { input }, { db }) =>
      db.$transaction((tx) => recordJudgeVerdicts(tx, idOf(input.datasetId), idOf(input.runId), input.name)),
  }),
}));
