import { builder } from '../../../graphql/builder.ts';
import { TASK_TYPES, type TaskType as TaskTypeName } from '../contracts.ts';

type Guide = (typeof TASK_TYPES)[TaskTypeName] & { taskType: TaskTypeName };

const guides = Object.entries(TASK_TYPES).map(([taskType, guide]) => ({ ...guide, taskType }) as Guide);

export const TaskType = builder.enumType('TaskType', {
  description: "What a dataset tests. RAG_QA and RAG_CHAT check each item's shape; the others only guide.",
  values: Object.fromEntries(guides.map(({ taskType, description }) => [taskType, { value: taskType, description }])),
});

const FieldHint = builder.objectRef<Guide['fieldHints'][number]>('FieldHint').implement({
  description: 'What belongs in one field of an item.',
  fields: (t) => ({
    field: t.exposeString('field'),
    required: t.exposeBoolean('required'),
    hint: t.exposeString('hint'),
  }),
});

const TaskTypeGuide = builder.objectRef<Guide>('TaskTypeGuide').implement({
  description: 'How to fill and score a dataset of one task type.',
  fields: (t) => ({
    taskType: t.expose('taskType', { type: TaskType }),
    description: t.exposeString('description'),
    fieldHints: t.expose('fieldHints', { type: [FieldHint] }),
    recommendedEvaluators: t.exposeStringList('recommendedEvaluators', { description: 'Evaluator kinds.' }),
  }),
});

builder.queryField('taskTypes', (t) =>
  t.field({
    type: [TaskTypeGuide],
    description: 'A guide to each task type.',
    extensions: { forProjectKeys: true },
    resolve: () => guides,
  }),
);
