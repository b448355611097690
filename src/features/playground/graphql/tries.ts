import { found, notFound } from '../../../base/errors.ts';
import { checkObject } from '../../../base/json.ts';
import { quoted } from '../../../base/words.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import type { Message } from '../../../models/calls.ts';
import { requestOf, variablesOf } from '../../../runner/arena/cases.ts';
import { checkMessages } from '../../../runner/arena/prompt.ts';
import { Dataset } from '../../datasets/graphql/dataset.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { findByKeys } from '../../datasets/revisions.ts';
import { findVersion } from '../../datasets/versions.ts';
import { Project } from '../../projects/graphql.ts';
import { makeTry } from '../../tries/on-a-worker.ts';
import { contentOf } from '../prompt-runs.ts';
import { promptTry, type TriedPrompt as Tried } from '../try-prompt.ts';

const PROMPT = "As in an app config: `{messages: [{role, content}]}`, with the items' `{{variables}}` in each content.";

export const promptFields = (t: InputFields) => ({
  datasetId: t.globalID({ for: Dataset, required: true }),
  datasetVersion: t.int({ description: 'The latest unless given.' }),
  prompt: t.field({ type: 'JSON', description: PROMPT }),
  model: t.field({
    type: 'JSON',
    description: 'As in an app config: `{model, provider, temperature, max_tokens}` and other sampling parameters.',
  }),
});

const PromptMessage = builder.objectRef<Message>('PromptMessage').implement({
  description: 'A message as it is sent, with its variables filled in.',
  fields: (t) => ({ role: t.exposeString('role'), content: t.exposeString('content') }),
});

builder.objectFields(DatasetItem, (t) => ({
  promptVariables: t.stringList({ description: 'What a prompt can name in `{{ }}`.', resolve: variablesOf }),
  promptMessages: t.field({
    type: [PromptMessage],
    description: 'What a prompt would send for this item. It is an error if the item lacks a variable.',
    args: { prompt: t.arg({ type: 'JSON', required: true, description: PROMPT }) },
    resolve: (item, { prompt }) =>
      requestOf(item, 1, checkMessages(checkObject(prompt, 'prompt') ?? {}, 'The prompt')).messages,
  }),
}));

builder.prismaObjectFields(Project, (t) => ({
  modelProviders: t.stringList({
    description: 'The ids of the providers that the operator has set up. Well-known ones work without being listed.',
    resolve: (_, __, { models }) => models.settings.providers?.map(({ id }) => id) ?? [],
  }),
  suggestedModels: t.stringList({
    description: 'The models that the operator has given a price, and the judge. Any other can be named too.',
    resolve: (_, __, { models: { settings } }) => [
      ...new Set([...Object.keys(settings.cards ?? {}), ...(settings.judge ? [settings.judge.model] : [])]),
    ],
  }),
}));

const TryPromptInput = builder.inputType('TryPromptInput', {
  description: 'A prompt, its model and one item.',
  fields: (t) => ({ ...promptFields(t), itemKey: t.string({ required: true }) }),
});

const TriedPrompt = builder.objectRef<Tried>('TriedPrompt').implement({
  description: "A model's answer to one item.",
  fields: (t) => ({
    model: t.exposeString('model', { description: 'As provider/model.' }),
    messages: t.expose('messages', { type: [PromptMessage] }),
    output: t.exposeString('text'),
    reasoning: t.exposeString('reasoning', { nullable: true }),
    warnings: t.stringList({
      description: 'Such as that the answer was cut off, or that a parameter was not sent.',
      resolve: ({ finish, droppedParams = [] }) => [
        ...(finish === 'length' ? ['The answer was cut off at its limit of tokens.'] : []),
        ...(finish === 'content-filter' ? ["The provider's content filter stopped the answer."] : []),
        ...droppedParams.map((name) => `The model does not take ${name}, so that was not sent.`),
      ],
    }),
    inputTokens: t.int({ nullable: true, resolve: ({ usage }) => usage.inputTokens }),
    outputTokens: t.int({ nullable: true, resolve: ({ usage }) => usage.outputTokens }),
    costUsd: t.exposeFloat('costUsd', { nullable: true, description: 'Null without a price or a count of tokens.' }),
    latencyMs: t.exposeFloat('latencyMs'),
  }),
});

builder.mutationField('tryPrompt', (t) =>
  t.field({
    type: TriedPrompt,
    description: 'Calls the model once, and stores nothing. A missing key and a refusal are errors.',
    args: { input: t.arg({ type: TryPromptInput, required: true }) },
    async resolve(_, { input }, context) {
      const { db } = context;
      const dataset = found(await db.dataset.findUnique({ where: { id: idOf(input.datasetId) } }), 'dataset');
      const { number } = await findVersion(db, dataset, input.datasetVersion ?? undefined);
      const [item] = await findByKeys(db, [{ datasetId: dataset.id, number, key: input.itemKey }]);
      if (!item) throw notFound(`Version ${number} of ${quoted(dataset.name)} has no item ${quoted(input.itemKey)}.`);
      return makeTry(context, promptTry, { projectId: dataset.projectId, content: contentOf(input), item });
    },
  }),
);
