import { conflict } from '../../../base/errors.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { readOptions } from '../../../graphql/file-types.ts';
import { idOf } from '../../../graphql/global-id.ts';
import type { Estimate } from '../../../runner/arena/contestants.ts';
import { AppConfig } from '../../app-configs/graphql.ts';
import { Dataset } from '../../datasets/graphql/dataset.ts';
import { importItems, notesOf } from '../../datasets/import-items.ts';
import { ITEM_WARNINGS, itemWarningsOf, withItemWarnings } from '../../datasets/item-warnings.ts';
import { ItemSelectionInput, ItemsFileInput } from '../../experiments/graphql/mutations.ts';
import { GitStateInput } from '../../experiments/graphql/provenance.ts';
import { deleteArena, finishArena, insertArena, lockArena, reopenArena, stopEntries } from '../arenas.ts';
import { budgetsOf, estimateArena, type Plan, runArenaJob, type ServerArenaInput, startArena } from '../plan.ts';
import { updateArena } from '../update-arena.ts';
import { Arena } from './arena.ts';
import { ArenaCriteriaInput } from './criteria.ts';
import { ArenaPairwiseInput, pairwiseOf } from './preferences.ts';

const arenaFields = (t: InputFields) => ({
  datasetId: t.globalID({ for: Dataset, required: true }),
  name: t.string({ required: true }),
  label: t.string(),
  description: t.string(),
  datasetVersion: t.int({ description: 'The latest unless given.' }),
  selection: t.field({ type: ItemSelectionInput }),
  trials: t.int(),
  criteria: t.field({ type: ArenaCriteriaInput }),
  pairwise: t.field({ type: ArenaPairwiseInput }),
  git: t.field({ type: GitStateInput }),
  stopEarly: t.boolean({
    description:
      "Runs the cases in a shuffled order and drops each model that can no longer win, with at most a 1% chance of dropping the full run's winner.",
  }),
});

const ArenaEntryInput = builder.inputType('ArenaEntryInput', {
  description: 'A model or a target that the client will call.',
  fields: (t) => ({
    key: t.string({ required: true }),
    model: t.string({ required: true }),
    provider: t.string(),
    label: t.string(),
    params: t.field({ type: 'JSON' }),
    setup: t.field({
      type: 'JSON',
      description: 'Whatever else shapes its answers, such as the prompt. Comparisons show where it differs.',
    }),
    card: t.field({ type: 'JSON', description: 'A model card, as in a config file.' }),
    skipReason: t.string({ description: 'Why it will not be called.' }),
  }),
});

const CreateArenaInput = builder.inputType('CreateArenaInput', {
  description: 'An arena that a client runs.',
  fields: (t) => ({
    ...arenaFields(t),
    itemsFile: t.field({ type: ItemsFileInput, description: 'Imported first.' }),
    entries: t.field({ type: [ArenaEntryInput], required: true }),
    config: t.field({ type: 'JSON', description: 'An object, kept as the snapshot.' }),
    scoring: t.field({ type: 'JSON', description: 'An object: the config of its `accuracy` runs.' }),
    seed: t.int({ description: 'Decides the order of the cases under `stopEarly`. Random unless given.' }),
  }),
});

const ArenaModelInput = builder.inputType('ArenaModelInput', {
  description:
    "A model of one of the operator's providers, or else an app config, which brings its own model and prompt.",
  fields: (t) => ({
    model: t.string(),
    provider: t.string(),
    appConfigId: t.globalID({ for: AppConfig }),
    key: t.string({ description: "The model's name unless given." }),
    label: t.string(),
    system: t.string(),
    template: t.string({
      description:
        "The user's message, with `{{input}}`, `{{context}}` or a field of the input or the metadata in it, such as `{{user.tier}}`. A variable that a case lacks is an error.",
    }),
    temperature: t.float(),
    maxTokens: t.int(),
    mock: t.field({ type: 'JSON', description: 'The `params` of a mock model.' }),
  }),
});

const ArenaBudgetsInput = builder.inputType('ArenaBudgetsInput', {
  description: "No call starts once a budget is passed. They cannot raise the operator's cap.",
  fields: (t) => ({ maxRunUsd: t.float(), maxModelUsd: t.float({ description: 'Stops that model alone.' }) }),
});

const StartArenaInput = builder.inputType('StartArenaInput', {
  description: 'An arena that the workers run. With one model, it runs that model or app config on the dataset.',
  fields: (t) => ({
    ...arenaFields(t),
    models: t.field({ type: [ArenaModelInput], required: true }),
    scorer: t.string({ description: 'For the cases that have no `evalType`. `exact_match` unless given.' }),
    scorerOptions: t.field({ type: 'JSON', description: 'By scorer.' }),
    budgets: t.field({ type: ArenaBudgetsInput }),
    concurrency: t.int({ description: "Calls at once, within each provider's own limits. 8 unless given." }),
    failFast: t.boolean(),
    seed: t.int({ description: "For the models' calls, and for the order of the cases under `stopEarly`." }),
    bypassCache: t.boolean({ description: 'Asks the judges again, and caches the new answers.' }),
  }),
});

export const StoppedEntryInput = builder.inputType('StoppedEntryInput', {
  description: 'A model that is not called any more.',
  fields: (t) => ({ key: t.string({ required: true }), reason: t.string({ required: true }) }),
});

const FinishArenaInput = builder.inputType('FinishArenaInput', {
  description: 'How an arena ended.',
  fields: (t) => ({
    id: t.globalID({ for: Arena, required: true }),
    stopReason: t.string(),
    stopped: t.field({ type: [StoppedEntryInput] }),
  }),
});

const ResumeArenaInput = builder.inputType('ResumeArenaInput', {
  description: 'An arena to go on with.',
  fields: (t) => ({
    id: t.globalID({ for: Arena, required: true }),
    stopped: t.field({ type: [StoppedEntryInput], description: 'The models that stay out.' }),
    budgets: t.field({ type: ArenaBudgetsInput, description: 'New ones, for an arena that the workers run.' }),
    stopEarly: t.boolean({ description: 'Goes on dropping models. Without it, those that were dropped are finished.' }),
  }),
});

const UpdateArenaInput = builder.inputType('UpdateArenaInput', {
  description: 'What is left out stays as it is.',
  fields: (t) => ({
    id: t.globalID({ for: Arena, required: true }),
    name: t.string({ description: 'Its experiments are renamed with it, unless they were given names of their own.' }),
    label: t.string(),
    description: t.string(),
    criteria: t.field({
      type: ArenaCriteriaInput,
      description: 'Each field that is given replaces the whole of its own.',
    }),
  }),
});

export const ArenaEstimate = builder.objectRef<Estimate>('ArenaEstimate').implement({
  description: 'A rough guess at what one model would cost, without judges or hidden reasoning.',
  fields: (t) => ({
    key: t.exposeString('key'),
    calls: t.exposeInt('calls'),
    costUsd: t.exposeFloat('costUsd', { nullable: true }),
  }),
});

const serverInput = (input: typeof StartArenaInput.$inferInput): ServerArenaInput => ({
  ...input,
  datasetId: idOf(input.datasetId),
  pairwise: pairwiseOf(input.pairwise),
  models: input.models.map((model) => ({ ...model, appConfigId: idOf(model.appConfigId) })),
});

builder.prismaObjectField(Arena, 'itemWarnings', (t) =>
  t.stringList({ description: ITEM_WARNINGS, resolve: itemWarningsOf }),
);

builder.mutationFields((t) => ({
  startArena: t.field({
    type: Arena,
    description:
      'Checks every model and case, and returns once the work is durably queued. It takes no code, address or secret.',
    args: { input: t.arg({ type: StartArenaInput, required: true }) },
    resolve: (_, { input }, context) => startArena(context, serverInput(input)),
  }),
  estimateArena: t.field({
    type: [ArenaEstimate],
    description: 'Checks all that `startArena` would, calls no model and writes nothing.',
    args: { input: t.arg({ type: StartArenaInput, required: true }) },
    resolve: (_, { input }, context) => estimateArena(context, serverInput(input)),
  }),
  createArena: t.field({
    type: Arena,
    description:
      'Makes the experiments. The client records their outputs and their `accuracy` results, then calls `finishArena`. With `pairwise`, it also records `head_to_head` results, `forComparison`, for each entry against every earlier one.',
    args: { input: t.arg({ type: CreateArenaInput, required: true }) },
    resolve: (_, { input: { itemsFile, ...input } }, { db, caller }) =>
      db.$transaction(async (tx) => {
        const datasetId = idOf(input.datasetId);
        const items =
          itemsFile &&
          (await importItems(tx, caller, datasetId, itemsFile.file, { ...itemsFile, ...readOptions(itemsFile) }));
        const arena = await insertArena(tx, { ...input, datasetId, pairwise: pairwiseOf(input.pairwise) });
        return withItemWarnings(arena, items ? notesOf(items) : []);
      }),
  }),
  finishArena: t.field({
    type: Arena,
    description: 'Stops it if it is running, and stores the ranking of what has been recorded.',
    args: { input: t.arg({ type: FinishArenaInput, required: true }) },
    resolve: (_, { input }, { db, stats }) =>
      db.$transaction(async (tx) => {
        const { id } = await lockArena(tx, idOf(input.id));
        await stopEntries(tx, id, input.stopped ?? []);
        return finishArena(tx, stats, id, input.stopReason);
      }),
  }),
  updateArena: t.field({
    type: Arena,
    description:
      'With new criteria, an arena that has ended is ranked again, and calls no model. If a dropped model could now win, it is STOPPED until it is resumed.',
    args: { input: t.arg({ type: UpdateArenaInput, required: true }) },
    resolve: (_, { input }, context) => updateArena(context, idOf(input.id), input),
  }),
  resumeArena: t.field({
    type: Arena,
    description:
      'Opens it again. Only calls that are missing or failed are made, and scores that are missing or errors.',
    args: { input: t.arg({ type: ResumeArenaInput, required: true }) },
    resolve: (_, { input }, context) =>
      context.db.$transaction(async (tx) => {
        const { id, plan, status } = await lockArena(tx, idOf(input.id));
        if (plan && status === 'RUNNING') throw conflict('The arena is still running.');
        const arena = await reopenArena(tx, id, input.stopped ?? [], Boolean(input.stopEarly));
        if (!plan) return arena;
        context.ownWork?.arenas.add(id);
        await runArenaJob.enqueue(tx, [{ payload: { id, round: arena.round, after: 0 }, projectId: arena.projectId }]);
        return tx.arena.update({
          where: { id },
          data: { plan: { ...(plan as Plan), budgets: budgetsOf(context, input.budgets ?? (plan as Plan).budgets) } },
        });
      }),
  }),
}));

deletionField('Arena', Arena, {
  description: 'Deletes it with its experiments. A CONFLICT while anything else refers to one of them.',
  remove: deleteArena,
});
