import { badInput, limitExceeded } from '../../../base/errors.ts';
import { checkName } from '../../../base/names.ts';
import type { Db, LiveRule as Row } from '../../../db/client.ts';
import { holdRow } from '../../../db/references.ts';
import { builder } from '../../../graphql/builder.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { MetricsSet } from '../../metrics-sets/graphql/metrics-set.ts';
import { Project } from '../../projects/graphql.ts';
import { lockProject } from '../../projects/projects.ts';
import { traitFields } from '../../traces/graphql/lists.ts';

const MAX_RULES = 50;

const LiveRule = builder.prismaNode('LiveRule', {
  ...nodeById,
  description: 'Takes live interactions from the traces that arrive while it is enabled.',
  fields: (t) => ({
    name: t.exposeString('name'),
    filter: t.expose('filter', { type: 'JSON', description: 'Its conditions, in the shape of a `LiveRuleFilter`.' }),
    samplingRate: t.exposeFloat('samplingRate'),
    metricsSet: t.relation('metricsSet', { nullable: true, description: "Null for the project's default." }),
    enabled: t.exposeBoolean('enabled'),
  }),
});

builder.prismaObjectField(Project, 'liveRules', (t) =>
  t.relation('liveRules', {
    description: 'Oldest first, which is the order in which they are tried.',
    query: { orderBy: { id: 'asc' } },
  }),
);

const LiveRuleFilter = builder.inputType('LiveRuleFilter', {
  description: 'A trace must meet every condition that is given.',
  fields: traitFields,
});

const SetLiveRuleInput = builder.inputType('SetLiveRuleInput', {
  description: 'Every setting of a rule. One that is left out goes back to its default.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    name: t.string({ required: true }),
    filter: t.field({ type: LiveRuleFilter }),
    samplingRate: t.float({
      required: true,
      defaultValue: 1,
      description: "The share of matching traces to take, from 0 to 1. A trace's id decides whether it is taken.",
    }),
    metricsSetId: t.globalID({ for: MetricsSet }),
    enabled: t.boolean({ required: true, defaultValue: true }),
  }),
});

async function setRule(tx: Db, input: typeof SetLiveRuleInput.$inferInput): Promise<Row> {
  const { samplingRate, enabled, filter } = input;
  const projectId = idOf(input.projectId);
  const name = checkName(input.name);
  const metricsSetId = idOf(input.metricsSetId) ?? null;
  if (samplingRate < 0 || samplingRate > 1)
    throw badInput(`samplingRate is ${samplingRate}. It must be from 0 to 1, as in 0.05 for 5%.`);
  await lockProject(tx, projectId);
  if (metricsSetId !== null) await holdRow(tx, 'metrics_set', metricsSetId, projectId);
  const settings = { filter: { ...filter }, samplingRate, enabled, metricsSetId };
  const rule = await tx.liveRule.upsert({
    where: { projectId_name: { projectId, name } },
    create: { projectId, name, ...settings },
    update: settings,
  });
  if ((await tx.liveRule.count({ where: { projectId } })) > MAX_RULES)
    throw limitExceeded(`A project has at most ${MAX_RULES} live rules.`);
  return rule;
}

builder.mutationField('setLiveRule', (t) =>
  t.field({
    type: LiveRule,
    description: 'Adds a rule, or replaces the one of that name.',
    args: { input: t.arg({ type: SetLiveRuleInput, required: true }) },
    resolve: (_, { input }, { db }) => db.$transaction((tx) => setRule(tx, input)),
  }),
);

deletionField('LiveRule', LiveRule, { description: 'Deletes the rule. The interactions that it took stay.' });
