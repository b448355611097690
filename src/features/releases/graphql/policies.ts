import type { Experiment as ExperimentRow, ReleasePolicy as PolicyRow } from '../../../db/client.ts';
import { holdRow } from '../../../db/references.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { versionGuardFields } from '../../../graphql/guards.ts';
import { page } from '../../../graphql/paging.ts';
import { findVersioned, VersionedFilter, versionedListing } from '../../../graphql/versioned.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { Project } from '../../projects/graphql.ts';
import { createPolicy, loggedSettings } from '../policies.ts';
import { parsePolicy } from '../policy.ts';
import { policyWarnings } from '../policy-warnings.ts';
import { checkRelease } from '../release-check.ts';
import { baselineArgs, ReleaseCheck } from './release-check.ts';

export const ReleasePolicy = builder.prismaNode('ReleasePolicy', {
  ...nodeById,
  description: 'A policy that is stored under a name. A version never changes.',
  fields: (t) => ({
    project: t.relation('project'),
    name: t.exposeString('name'),
    version: t.exposeInt('version', { description: 'Counts from 1 for each name.' }),
    description: t.exposeString('description', { nullable: true }),
    source: t.exposeString('source', { description: 'The YAML, as it was written.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    check: t.field({
      type: ReleaseCheck,
      description: 'Checks an experiment against this policy and stores nothing.',
      args: { experimentId: t.arg.globalID({ for: Experiment, required: true }), ...baselineArgs(t.arg) },
      async resolve({ source, projectId }, { experimentId, ...choice }, context) {
        const candidate = await holdRow<ExperimentRow>(context.db, 'experiment', idOf(experimentId), projectId);
        return checkRelease(context, parsePolicy(source), candidate, {
          ...choice,
          baselineId: idOf(choice.baselineId),
        });
      },
    }),
  }),
});

const ReleasePolicyConnection = connectionOf(ReleasePolicy, 'ReleasePolicy');

builder.prismaObjectFields(Project, (t) => ({
  releasePolicy: t.field({
    type: ReleasePolicy,
    nullable: true,
    description: 'The latest version when none is given.',
    args: { name: t.arg.string({ required: true }), version: t.arg.int() },
    resolve: ({ id }, args, context) => findVersioned<PolicyRow>(context, 'release_policy', id, args),
  }),
  policyWarnings: t.stringList({
    description:
      'The metrics, measures, logged figures, fields and groups that a policy names and this project has never seen, each with the nearest known name. Ask before saving it. A policy that cannot be read is an error.',
    args: { source: t.arg.string({ required: true, description: 'The policy, as YAML.' }) },
    resolve: ({ id }, { source }, { db }) => policyWarnings(db, id, parsePolicy(source)),
  }),
  releasePolicies: t.field({
    type: ReleasePolicyConnection,
    description: 'By name, and newest version first.',
    args: { ...pageArgs(t.arg), filter: t.arg({ type: VersionedFilter }) },
    resolve: ({ id }, args, context) =>
      page<PolicyRow>(context, args, versionedListing('release_policy', id, args.filter)),
  }),
}));

const CreateReleasePolicyInput = builder.inputType('CreateReleasePolicyInput', {
  description: 'A new policy, or the next version of one.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    name: t.string({ required: true }),
    source: t.string({ required: true, description: 'The policy, as YAML.' }),
    description: t.string(),
    ...versionGuardFields(t),
  }),
});

builder.mutationField('createReleasePolicy', (t) =>
  t.field({
    type: ReleasePolicy,
    description:
      'An existing name gets its next version, unless `ifNew` is given. `Project.policyWarnings` finds mistyped names.',
    args: { input: t.arg({ type: CreateReleasePolicyInput, required: true }) },
    resolve: (_, { input }, context) => createPolicy(context, idOf(input.projectId), input),
  }),
);

deletionField('ReleasePolicy', ReleasePolicy, {
  description: 'Deletes one version. A CONFLICT while a decision rests on it.',
  describe: (policy: PolicyRow) => ({ before: loggedSettings(policy) }),
});
