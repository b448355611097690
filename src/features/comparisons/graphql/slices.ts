// Other pairings of the same items: by group, and by time and money.
import { worstGroups } from '../../../base/worst-first.ts';
import { builder } from '../../../graphql/builder.ts';
import { loadGroupFacet, loadKnownGroupFacet } from '../../experiments/facets.ts';
import { checkWorst, GROUP_BY } from '../../scoring/graphql/across.ts';
import { type Amount, compareAmounts } from '../amounts.ts';
import { compareGroups, type GroupFinding } from '../groups.ts';
import type { Finding } from '../pairs.ts';
import { Comparison } from './comparison.ts';
import { PairedChange } from './finding.ts';

const GroupComparison = builder.objectRef<GroupFinding>('GroupComparison').implement({
  description: 'One metric, over the pairs in one group.',
  interfaces: [PairedChange],
  fields: (t) => ({
    group: t.exposeString('group', { description: 'The value, or `(none)` for the items that have none.' }),
    metric: t.exposeString('metric'),
  }),
});

const UsageComparison = builder.objectRef<Finding>('UsageComparison').implement({
  description: 'Time or money, item by item, where lower is better. Failed outputs are left out.',
  interfaces: [PairedChange],
  fields: (t) => ({
    changePct: t.float({
      nullable: true,
      description: "Delta, in percent of the baseline's mean.",
      resolve: ({ statistics }) =>
        statistics?.baselineMean ? (100 * statistics.delta) / statistics.baselineMean : null,
    }),
  }),
});

builder.objectFields(Comparison, (t) => {
  const usage = (amount: Amount, unit: string) =>
    t.field({
      type: UsageComparison,
      nullable: true,
      description: `In ${unit}. Null when no item reports it on both sides.`,
      resolve: (comparison, _, { db }) => compareAmounts(db, comparison, amount),
    });
  return {
    latency: usage('latency_ms', 'milliseconds'),
    cost: usage('cost_usd', 'US dollars'),
    groups: t.field({
      type: [GroupComparison],
      description: 'Each metric within each group. Read `adjustedPValue`: among many groups, some move by chance.',
      args: {
        by: t.arg.string({ required: true, description: GROUP_BY }),
        worst: t.arg.int({
          description:
            'Only this many groups of each metric: regressions first, then by the largest drop. Without it: all, by name.',
        }),
        allowUnknown: t.arg.boolean({
          description: 'A field that no item has gives the one group `(none)` instead of an error.',
        }),
      },
      async resolve(comparison, { by, worst, allowUnknown }, { db }) {
        const limit = worst == null ? undefined : checkWorst(worst);
        const facet = await (allowUnknown ? loadGroupFacet : loadKnownGroupFacet)(db, comparison.candidate, by);
        const findings = await compareGroups(comparison, facet);
        if (limit === undefined) return findings;
        return worstGroups(
          findings.map((finding) => ({ ...finding, delta: finding.statistics?.delta ?? null })),
          limit,
        );
      },
    }),
  };
});
