import type { ReleaseDecision as DecisionRow, EvaluationRun as RunRow } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { newestFirst, page } from '../../../graphql/paging.ts';
import { PairedChange } from '../../comparisons/graphql/finding.ts';
import { BASELINE_ID } from '../../comparisons/graphql/rescoring.ts';
import { aliasTarget } from '../../experiments/aliases.ts';
import { findBaseline } from '../../experiments/baselines.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { Project } from '../../projects/graphql.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import { changeNote, type DecisionEvidence, loggedVerdict, promotionWarning, recordDecision } from '../decisions.ts';
import type { ReleaseCheck as CheckShape } from '../release-check.ts';
import { ReleasePolicy } from './policies.ts';
import { PolicyCheck, ReleaseCheck, WithoutBaseline } from './release-check.ts';

const evidenceOf = ({ evidence }: DecisionRow): DecisionEvidence => evidence as unknown as DecisionEvidence;

const RecordedComparison = builder.objectRef<DecisionEvidence['metrics'][number]>('RecordedComparison').implement({
  description: "A metric's comparison, as it stood at a decision.",
  interfaces: [PairedChange],
  fields: (t) => ({ name: t.exposeString('name') }),
});

const ReleaseDecision = builder.prismaNode('ReleaseDecision', {
  ...nodeById,
  description: 'A release check as it came out at the time, with its evidence. Scoring again does not change it.',
  fields: (t) => ({
    experiment: t.relation('experiment'),
    baseline: t.relation('baseline', { nullable: true }),
    policy: t.relation('policy', { nullable: true, description: 'Null when the policy was given as text.' }),
    policySource: t.exposeString('policySource', { description: 'The YAML that was applied.' }),
    passed: t.exposeBoolean('passed'),
    headline: t.exposeString('headline'),
    checks: t.field({ type: [PolicyCheck], resolve: (decision) => evidenceOf(decision).checks }),
    notes: t.stringList({
      description: 'What was not gated, and why.',
      resolve: (decision) => evidenceOf(decision).notes,
    }),
    metrics: t.field({ type: [RecordedComparison], resolve: (decision) => evidenceOf(decision).metrics }),
    runs: t.field({
      type: [EvaluationRun],
      description: 'The runs of both sides that it rested on.',
      resolve: (decision, _, { batch }) =>
        batch<RunRow>(
          sql`select * from evaluation_run where id = any (${evidenceOf(decision).runIds}::int[]) order by id`,
        ),
    }),
    promotedAlias: t.exposeString('promotedAlias', {
      nullable: true,
      description: 'The alias that it moved to the experiment.',
    }),
    note: t.exposeString('note', { nullable: true }),
    decidedBy: t.exposeString('decidedBy', {
      nullable: true,
      description: 'The name of the API key that recorded it.',
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
});

const ReleaseDecisionConnection = connectionOf(ReleaseDecision, 'ReleaseDecision');

for (const [owner, column] of [
  [Project, 'project_id'],
  [Experiment, 'experiment_id'],
] as [typeof Project, string][]) {
  builder.prismaObjectField(owner, 'releaseDecisions', (t) =>
    t.field({
      type: ReleaseDecisionConnection,
      description: 'Newest first.',
      args: pageArgs(t.arg),
      resolve: ({ id }, args, context) => page<DecisionRow>(context, args, newestFirst('release_decision', column, id)),
    }),
  );
}

builder.prismaObjectField(Experiment, 'promotionWarning', (t) =>
  t.string({
    nullable: true,
    description:
      'Set if the alias points at another experiment than the baseline. A decision that moves it all the same keeps this among its `notes`.',
    args: {
      alias: t.arg.string({ required: true }),
      baselineId: t.arg.globalID({ for: Experiment, description: "The default is the experiment's own `baseline`." }),
    },
    async resolve(candidate, args, { db }) {
      const alias = args.alias.trim();
      const baseline = await findBaseline(db, candidate, { baselineId: idOf(args.baselineId) });
      return promotionWarning(alias, await aliasTarget(db, candidate.projectId, alias), { candidate, baseline });
    },
  }),
);

const RecordReleaseDecisionInput = builder.inputType('RecordReleaseDecisionInput', {
  description: 'An experiment, a policy and a baseline.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    policy: t.string({ description: 'The policy, as YAML.' }),
    policyId: t.globalID({ for: ReleasePolicy, description: 'A saved policy, to use instead of `policy`.' }),
    baselineId: t.globalID({ for: Experiment, description: BASELINE_ID }),
    baselineAlias: t.string(),
    withoutBaseline: t.field({ type: WithoutBaseline }),
    promote: t.string({ description: 'An alias to move to the experiment, only if it passes.' }),
    expectedExperimentId: t.globalID({
      for: Experiment,
      description:
        'A pass is a CONFLICT unless the alias to promote points there now. An explicit null expects it to be unset.',
    }),
    note: t.string(),
  }),
});

const RecordedDecision = builder.objectRef<DecisionRow & { check: CheckShape }>('RecordedDecision').implement({
  description: 'A decision that was just recorded, and the live check that it was made from.',
  fields: (t) => ({
    decision: t.field({ type: ReleaseDecision, resolve: (decision) => decision }),
    check: t.expose('check', { type: ReleaseCheck }),
  }),
});

builder.mutationField('recordReleaseDecision', (t) =>
  t.field({
    type: RecordedDecision,
    description:
      'Runs a release check and keeps it, pass or fail. If the alias to promote moves, or the experiment changes, during the check, it is a CONFLICT and nothing is kept.',
    args: { input: t.arg({ type: RecordReleaseDecisionInput, required: true }) },
    resolve: (_, { input }, context) =>
      recordDecision(context, {
        ...input,
        experimentId: idOf(input.experimentId),
        policyId: idOf(input.policyId),
        baselineId: idOf(input.baselineId),
        expectedExperimentId: input.expectedExperimentId && idOf(input.expectedExperimentId),
      }),
  }),
);

const UpdateReleaseDecisionInput = builder.inputType('UpdateReleaseDecisionInput', {
  description: 'A decision and its new note.',
  fields: (t) => ({
    id: t.globalID({ for: ReleaseDecision, required: true }),
    note: t.string({ required: true, description: 'Empty text removes the note.' }),
  }),
});

builder.mutationField('updateReleaseDecision', (t) =>
  t.field({
    type: ReleaseDecision,
    description: 'Changes its note. Its verdict and its evidence never change.',
    args: { input: t.arg({ type: UpdateReleaseDecisionInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) => changeNote(tx, caller, idOf(input.id), input.note)),
  }),
);

deletionField('ReleaseDecision', ReleaseDecision, {
  description: 'Frees its experiments and policy to be deleted.',
  async describe(decision: DecisionRow, tx) {
    const { name } = await tx.experiment.findUniqueOrThrow({ where: { id: decision.experimentId } });
    return { name, before: { ...loggedVerdict(decision), decidedBy: decision.decidedBy } };
  },
  scope: 'ADMIN',
});
