import type { ArgBuilder } from '@pothos/core';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { Comparison } from '../../comparisons/graphql/comparison.ts';
import { BASELINE_ID } from '../../comparisons/graphql/rescoring.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { loadCoveredItems } from '../../experiments/outputs.ts';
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

type ShownCheck = ReleaseCheckShape['checks'][number];

export const PolicyCheck = builder.objectRef<ShownCheck>('PolicyCheck').implement({
  description: 'One rule of a policy, applied.',
  fields: (t) => ({
    name: t.exposeString('name', { description: 'Such as `accuracy.min` or `regression.accuracy.mean_score`.' }),
    status: t.expose('status', { type: CheckStatus }),
    actual: t.exposeFloat('actual', { nullable: true, description: 'What was measured.' }),
    threshold: t.exposeFloat('threshold', { nullable: true, description: "The policy's bound, which is inclusive." }),
    reason: t.exposeString('reason', { description: 'Why it has this status, in plain words.' }),
    items: t.loadableList({
      type: DatasetItem,
      description:
        'For a check that counts items, the first 20 that count against it. For a metric that fails its `min`, up to 20 that score below that, lowest first.',
      loaderOptions,
      async load(checks: ShownCheck[], { db }) {
        const keys = checks.flatMap(({ experimentId, positions = [] }) =>
          positions.map((position) => ({ experimentId, position })),
        );
        const items = await loadCoveredItems(db, keys);
        return checks.map(({ positions = [] }) => items.splice(0, positions.length).filter((item) => item !== null));
      },
      resolve: (check) => check,
    }),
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

export const WithoutBaseline = builder.enumType('WithoutBaseline', {
  description: 'What a release check does when there is no baseline. One on another dataset never passes.',
  values: {
    ERROR: { description: 'An error, if any rule needs a baseline. The default.' },
    SKIP: {
      description:
        'While `baselineAlias` is not set, leaves those rules out and says so in a note. For the first run of a pipeline.',
    },
    FAIL: { description: 'Leaves them out and fails the check `baseline.required`.' },
  },
});

export function baselineArgs(arg: ArgBuilder<typeof builder.$inferSchemaTypes>) {
  return {
    baselineId: arg.globalID({ for: Experiment, description: BASELINE_ID }),
    baselineAlias: arg.string(),
    withoutBaseline: arg({ type: WithoutBaseline }),
  };
}

builder.prismaObjectField(Experiment, 'releaseCheck', (t) =>
  t.field({
    type: ReleaseCheck,
    description: 'Checks this experiment against a YAML policy and stores nothing.',
    args: { policy: t.arg.string({ required: true }), ...baselineArgs(t.arg) },
    resolve: (candidate, { policy, ...choice }, context) =>
      checkRelease(context, parsePolicy(policy), candidate, { ...choice, baselineId: idOf(choice.baselineId) }),
  }),
);
