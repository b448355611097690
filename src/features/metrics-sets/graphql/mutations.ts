import type { MetricsSet as Row } from '../../../db/client.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { ifLatestVersion, revisionGuardFields, versionGuardFields } from '../../../graphql/guards.ts';
import { Evaluator, THRESHOLD } from '../../evaluators/graphql/evaluator.ts';
import { Project } from '../../projects/graphql.ts';
import { defaultSet, makeDefaultSet } from '../default-set.ts';
import { loggedSettings } from '../logged-settings.ts';
import { createMetricsSet, deleteMetricsSet, updateMetricsSet, versionMetricsSet } from '../metrics-sets.ts';
import { MetricsSet } from './metrics-set.ts';

const MetricsSetEntryInput = builder.inputType('MetricsSetEntryInput', {
  description: 'A new entry needs a kind or an evaluator. In an existing one, fields that are left out stay.',
  fields: (t) => ({
    name: t.string({ description: "The default is the evaluator's name, or the kind if there is no evaluator." }),
    kind: t.string(),
    evaluatorId: t.globalID({
      for: Evaluator,
      description: 'An evaluator to copy the kind, config and threshold from.',
    }),
    config: t.field({ type: 'JSON', description: 'The config keys to set. A null value removes its key.' }),
    threshold: t.float({ description: THRESHOLD }),
    enabled: t.boolean(),
    ...revisionGuardFields(t),
  }),
});

function editFields(t: InputFields) {
  return {
    description: t.string(),
    entries: t.field({
      type: [MetricsSetEntryInput],
      description: 'New entries are added at the end. One whose name exists changes that entry.',
    }),
    remove: t.stringList({ description: 'The names of entries to remove.' }),
    order: t.stringList({ description: 'Names of entries to put first, in this order.' }),
  };
}

const CreateMetricsSetInput = builder.inputType('CreateMetricsSetInput', {
  description: 'A new set.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    name: t.string({ required: true }),
    description: t.string(),
    entries: t.field({ type: [MetricsSetEntryInput], required: true }),
    ...versionGuardFields(t),
  }),
});

const UpdateMetricsSetInput = builder.inputType('UpdateMetricsSetInput', {
  description: 'Edits to a set.',
  fields: (t) => ({ id: t.globalID({ for: MetricsSet, required: true }), ...editFields(t) }),
});

const CreateMetricsSetVersionInput = builder.inputType('CreateMetricsSetVersionInput', {
  description: 'A set to copy, and edits to the copy.',
  fields: (t) => ({
    id: t.globalID({ for: MetricsSet, required: true }),
    ...editFields(t),
    ifLatestVersion: ifLatestVersion(t),
  }),
});

const UpdateMetricsPackInput = builder.inputType('UpdateMetricsPackInput', {
  description: "Edits to a project's default set.",
  fields: (t) => ({ projectId: t.globalID({ for: Project, required: true }), ...editFields(t) }),
});

const editsOf = <Input extends Omit<typeof UpdateMetricsSetInput.$inferInput, 'id'>>({ entries, ...input }: Input) => ({
  ...input,
  entries: entries?.map((entry) => ({ ...entry, evaluatorId: idOf(entry.evaluatorId) })),
});

builder.mutationFields((t) => ({
  createMetricsSet: t.field({
    type: MetricsSet,
    description:
      'Creates a set. If the name exists, this adds its next version, with only the given entries, unless `ifNew` is given.',
    args: { input: t.arg({ type: CreateMetricsSetInput, required: true }) },
    resolve: (_, { input }, context) => createMetricsSet(context, idOf(input.projectId), editsOf(input)),
  }),
  createMetricsSetVersion: t.field({
    type: MetricsSet,
    description: "Copies a set to the next version of its name. The copy is not the project's default.",
    args: { input: t.arg({ type: CreateMetricsSetVersionInput, required: true }) },
    resolve: (_, { input }, context) => versionMetricsSet(context, idOf(input.id), editsOf(input)),
  }),
  updateMetricsSet: t.field({
    type: MetricsSet,
    description: 'Edits a set in place. It fails with CONFLICT once an experiment pins the set.',
    args: { input: t.arg({ type: UpdateMetricsSetInput, required: true }) },
    resolve: (_, { input }, context) => updateMetricsSet(context, idOf(input.id), editsOf(input)),
  }),
  updateMetricsPack: t.field({
    type: MetricsSet,
    description: "`updateMetricsSet` on the project's default set.",
    args: { input: t.arg({ type: UpdateMetricsPackInput, required: true }) },
    resolve: async (_, { input }, context) =>
      updateMetricsSet(context, (await defaultSet(context.db, idOf(input.projectId))).id, editsOf(input)),
  }),
  setDefaultMetricsSet: t.field({
    type: MetricsSet,
    description: "Makes this set its project's default.",
    args: { id: t.arg.globalID({ for: MetricsSet, required: true }) },
    resolve: (_, { id }, context) => makeDefaultSet(context, idOf(id)),
  }),
}));

deletionField('MetricsSet', MetricsSet, {
  description:
    "Deletes one version. It fails with CONFLICT while it is the project's default or anything refers to it.",
  remove: deleteMetricsSet,
  describe: async (set: Row, tx) => ({ before: await loggedSettings(tx, set) }),
});
