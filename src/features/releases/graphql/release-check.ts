import { builder } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { findBaseline } from '../../comparisons/compare.ts';
import { Comparison } from '../../comparisons/graphql/comparison.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import type { Check } from '../checks.ts';
import { parsePolicy } from '../policy.ts';
import { checkRelease, type ReleaseCheck as ReleaseCheckShape } from '../release-check.ts';

const CheckStatus = builder.enumType('CheckStatus', {
  description: 'The outcome of one check.',
  values: {
    PASSED: {},
    FAILED: {},
    UNAVAILABLE: { description: 'The evidence is missing or incomplete. That fails the gate too.' },
  },
});

export const PolicyCheck = builder.objectRef<Check>('PolicyCheck').implement({
  description: 'One rule of a policy, applied.',
  fields: (t) => ({
    name: t.exposeString('name', { description: 'Such as `accuracy.min` or `regression.accuracy.mean_score`.' }),
    status: t.expose('status', { type: CheckStatus }),
    actual: t.exposeFloat('actual', { nullable: true, description: 'What was measured.' }),
    threshold: t.exposeFloat('threshold', { nullable: true, description: "The policy's bound, which is inclusive." }),
    reason: t.exposeString('reason', { description: 'In plain words.' }),
  }),
});

export const ReleaseCheck = builder.objectRef<ReleaseCheckShape>('ReleaseCheck').implement({
  description: 'Whether an experiment may ship.',
  fields: (t) => ({
    passed: t.exposeBoolean('passed', { description: 'True only if there is a check and all passed.' }),
    headline: t.exposeString('headline', { description: 'The verdict in one line.' }),
    checks: t.expose('checks', { type: [PolicyCheck] }),
    notes: t.exposeStringList('notes', { description: 'What was not gated, and why.' }),
    comparison: t.expose('comparison', { type: Comparison, nullable: true, description: 'Null without a baseline.' }),
  }),
});

builder.prismaObjectField(Experiment, 'releaseCheck', (t) =>
  t.field({
    type: ReleaseCheck,
    description: 'Judges this experiment by a YAML policy and stores nothing.',
    args: {
      policy: t.arg.string({ required: true }),
      baselineId: t.arg.globalID({ for: Experiment, description: 'Its own `baseline` unless given.' }),
    },
    resolve: async (candidate, { policy, baselineId }, context) =>
      checkRelease(
        context,
        parsePolicy(policy),
        candidate,
        await findBaseline(context.db, candidate, idOf(baselineId)),
      ),
  }),
);
