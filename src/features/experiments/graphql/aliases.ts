import type { ExperimentAlias as AliasRow, ExperimentAliasMove as MoveRow } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { byName, newestFirst, page } from '../../../graphql/paging.ts';
import { Project } from '../../projects/graphql.ts';
import { deleteAlias, loggedTarget, moveAlias, renameAlias } from '../aliases.ts';
import { Experiment } from './experiment.ts';

const ExperimentAlias = builder.prismaNode('ExperimentAlias', {
  ...nodeById,
  description: 'A name, such as `main`, that points at one experiment.',
  fields: (t) => ({
    name: t.exposeString('name', { description: 'Unique in its project.' }),
    experiment: t.relation('experiment'),
    updatedAt: t.expose('updatedAt', { type: 'DateTime' }),
  }),
});

const ExperimentAliasMove = builder.prismaObject('ExperimentAliasMove', {
  description: "One step in an alias's history.",
  fields: (t) => ({
    experiment: t.relation('experiment', {
      nullable: true,
      description: 'Null when it, or the alias, has been deleted.',
    }),
    experimentName: t.exposeString('experimentName', {
      nullable: true,
      description: 'Null when this step deleted the alias.',
    }),
    previousName: t.exposeString('previousName', {
      nullable: true,
      description: 'The name of the experiment that the alias pointed at before.',
    }),
    note: t.exposeString('note', { nullable: true }),
    movedBy: t.exposeString('movedBy', { nullable: true, description: 'The name of the API key that moved it.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
});

const ExperimentAliasConnection = connectionOf(ExperimentAlias, 'ExperimentAlias');
const ExperimentAliasMoveConnection = connectionOf(ExperimentAliasMove, 'ExperimentAliasMove');

builder.prismaObjectField(Experiment, 'aliases', (t) =>
  t.relation('aliases', { description: 'The aliases that point at it now.', query: { orderBy: { name: 'asc' } } }),
);

builder.prismaObjectFields(Project, (t) => ({
  experimentAlias: t.prismaField({
    type: ExperimentAlias,
    nullable: true,
    args: { name: t.arg.string({ required: true }) },
    resolve: (query, { id }, { name }, { db }) =>
      db.experimentAlias.findUnique({ ...query, where: { projectId_name: { projectId: id, name } } }),
  }),
  experimentAliases: t.field({
    type: ExperimentAliasConnection,
    description: 'Sorted by name.',
    args: pageArgs(t.arg),
    resolve: ({ id }, args, context) => page<AliasRow>(context, args, byName('experiment_alias', 'project_id', id)),
  }),
  experimentAliasHistory: t.field({
    type: ExperimentAliasMoveConnection,
    description: 'Every move of an alias, newest first. It outlives the alias and its experiments.',
    args: { name: t.arg.string({ required: true }), ...pageArgs(t.arg) },
    resolve: ({ id }, { name, ...args }, context) =>
      page<MoveRow>(context, args, newestFirst('experiment_alias_move', 'project_id', id, sql`alias = ${name}`)),
  }),
}));

const SetExperimentAliasInput = builder.inputType('SetExperimentAliasInput', {
  description: 'Where an alias should point.',
  fields: (t) => ({
    name: t.string({ required: true }),
    experimentId: t.globalID({ for: Experiment, required: true }),
    expectedExperimentId: t.globalID({
      for: Experiment,
      description: 'A CONFLICT unless the alias points there now. An explicit null expects it to be unset.',
    }),
    force: t.boolean({ description: 'Allows a move to an experiment with another dataset or metrics set.' }),
    note: t.string(),
  }),
});

builder.mutationField('setExperimentAlias', (t) =>
  t.field({
    type: ExperimentAlias,
    description: 'Creates the alias or moves it. The experiment needs a completed run, and cannot be RUNNING.',
    args: { input: t.arg({ type: SetExperimentAliasInput, required: true }) },
    resolve(_, { input }, { db, caller }) {
      const expectedExperimentId = input.expectedExperimentId && idOf(input.expectedExperimentId);
      const move = { ...input, experimentId: idOf(input.experimentId), expectedExperimentId };
      return db.$transaction((tx) => moveAlias(tx, caller, move));
    },
  }),
);

const RenameExperimentAliasInput = builder.inputType('RenameExperimentAliasInput', {
  description: 'An alias and its new name.',
  fields: (t) => ({ id: t.globalID({ for: ExperimentAlias, required: true }), name: t.string({ required: true }) }),
});

builder.mutationField('renameExperimentAlias', (t) =>
  t.field({
    type: ExperimentAlias,
    description: 'Its history goes with it. A pipeline that uses the old name then finds no baseline.',
    args: { input: t.arg({ type: RenameExperimentAliasInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) => renameAlias(tx, caller, idOf(input.id), input.name)),
  }),
);

deletionField('ExperimentAlias', ExperimentAlias, {
  description: 'Deletes the alias. Its experiment and its history stay.',
  remove: (tx, id, caller) => deleteAlias(tx, id, caller.name),
  describe: async ({ experimentId: id }: AliasRow, tx) => ({
    before: loggedTarget(await tx.experiment.findUniqueOrThrow({ where: { id } })),
  }),
});
