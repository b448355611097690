import type { ReleaseDecision as DecisionRow, EvaluationRun as RunRow } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { newestFirst, page } from '../../../graphql/paging.ts';
import { PairedChange } from '../../comparisons/graphql/finding.ts';
import { BASELINE_ID } from '../../comparisons/graphql/rescoring.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { Project } from '../../projects/graphql.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import { type DecisionEvidence, loggedVerdict, recordDecision } from '../decisions.ts';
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
      }),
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
