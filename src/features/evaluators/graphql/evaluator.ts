import type { Evaluator as EvaluatorRow } from '../../../db/client.ts';
import { configProblem, configWarnings } from '../../../evaluation/warnings.ts';
import { logActivity } from '../../../graphql/activity.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { versionGuardFields } from '../../../graphql/guards.ts';
import { page } from '../../../graphql/paging.ts';
import { findVersioned, VersionedFilter, versionedListing } from '../../../graphql/versioned.ts';
import { Project } from '../../projects/graphql.ts';
import { createEvaluator } from '../evaluators.ts';

export const THRESHOLD =
  'The lowest score that passes. Without one, the plugin decides, or else any score above 0 passes.';

export const WARNINGS =
  "What the config allows but probably does not mean, such as an unknown `{placeholder}` in a judge's prompt.";

export const PROBLEM =
  'Why this server cannot score with it: its plugin is gone, cannot run, or no longer accepts its config. Otherwise null.';

export const Evaluator = builder.prismaNode('Evaluator', {
  ...nodeById,
  description: 'A kind of scoring with its config, under the name that its metric takes. A version never changes.',
  fields: (t) => ({
    project: t.relation('project'),
    name: t.exposeString('name'),
    version: t.exposeInt('version', { description: 'Counts from 1 for each name.' }),
    description: t.exposeString('description', { nullable: true }),
    kind: t.exposeString('kind', { description: 'One of `evaluatorKinds`.' }),
    config: t.expose('config', { type: 'JSON', description: "Its config, with the plugin's defaults filled in." }),
    warnings: t.stringList({
      description: WARNINGS,
      resolve: (evaluator, _, { plugins }) => configWarnings(plugins, evaluator),
    }),
    problem: t.string({
      nullable: true,
      description: PROBLEM,
      resolve: (evaluator, _, { plugins }) => configProblem(plugins, evaluator),
    }),
    threshold: t.exposeFloat('threshold', { nullable: true, description: THRESHOLD }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
});

const EvaluatorConnection = connectionOf(Evaluator, 'Evaluator');

builder.prismaObjectFields(Project, (t) => ({
  evaluator: t.field({
    type: Evaluator,
    nullable: true,
    description: 'The latest version when none is given.',
    args: { name: t.arg.string({ required: true }), version: t.arg.int() },
    resolve: ({ id }, args, context) => findVersioned<EvaluatorRow>(context, 'evaluator', id, args),
  }),
  evaluators: t.field({
    type: EvaluatorConnection,
    description: 'By name, and newest version first.',
    args: { ...pageArgs(t.arg), filter: t.arg({ type: VersionedFilter }) },
    resolve: ({ id }, args, context) =>
      page<EvaluatorRow>(context, args, versionedListing('evaluator', id, args.filter)),
  }),
}));

const CreateEvaluatorInput = builder.inputType('CreateEvaluatorInput', {
  description: 'A new evaluator, or the next version of one.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    name: t.string({ required: true }),
    kind: t.string({ required: true }),
    config: t.field({ type: 'JSON', description: "An object that fits the kind's `configSchema`." }),
    threshold: t.float({ description: THRESHOLD }),
    description: t.string(),
    ...versionGuardFields(t),
    reuse: t.boolean({
      description:
        'Returns the latest version of this name, instead of adding one, if it has this kind, config and threshold.',
    }),
  }),
});

builder.mutationField('createEvaluator', (t) =>
  t.field({
    type: Evaluator,
    description: 'An existing name gets its next version, unless `ifNew` is given.',
    args: { input: t.arg({ type: CreateEvaluatorInput, required: true }) },
    resolve: (_, { input }, context) => createEvaluator(context, idOf(input.projectId), input),
  }),
);

deletionField('Evaluator', Evaluator, {
  description: 'Deletes one version. A CONFLICT while anything refers to it.',
  describe: ({ kind, config, threshold }: EvaluatorRow) => ({ before: { kind, config, threshold } }),
});

builder.mutationField('clearModelCache', (t) =>
  t.int({
    description: "Deletes a project's cached answers of judges and embedding models, and says how many there were.",
    args: { projectId: t.arg.globalID({ for: Project, required: true }) },
    resolve: (_, args, { db, caller }) =>
      db.$transaction(async (tx) => {
        const projectId = idOf(args.projectId);
        const { count } = await tx.modelResponse.deleteMany({ where: { projectId } });
        if (count === 0) return 0;
        const { name } = await tx.project.findUniqueOrThrow({ where: { id: projectId } });
        await logActivity(tx, caller, {
          projectId,
          action: 'DELETED',
          type: 'ModelCache',
          name,
          before: { answers: count },
        });
        return count;
      }),
  }),
);
