import { contentHash } from '../../../base/content-hash.ts';
import { badInput, limitExceeded } from '../../../base/errors.ts';
import { checkRevision } from '../../../base/guards.ts';
import { checkName } from '../../../base/names.ts';
import { type Db, jsonColumn, type LiveRule as Row } from '../../../db/client.ts';
import { holdRow, seizeRow } from '../../../db/references.ts';
import type { Caller } from '../../../graphql/access.ts';
import { type Details, logSetting, versionName } from '../../../graphql/activity.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { REVISION, revisionGuardFields } from '../../../graphql/guards.ts';
import { MetricsSet } from '../../metrics-sets/graphql/metrics-set.ts';
import { Project } from '../../projects/graphql.ts';
import { lockProject } from '../../projects/projects.ts';
import { traitFields } from '../../traces/graphql/lists.ts';
import { SpanKind, SpanStatus } from '../../traces/graphql/span.ts';
import { DEFAULT_QUIET_SECONDS, reconsiderSessions } from '../from-sessions.ts';

const MAX_RULES = 50;
const MAX_QUIET_SECONDS = 7 * 86_400;

const LiveRuleSubject = builder.enumType('LiveRuleSubject', {
  description: 'What a live rule scores. Rules with different subjects do not compete for a trace.',
  values: {
    TRACE: { description: 'Each trace that meets the filter.' },
    SPAN: { description: 'In each such trace, each span that meets `spanFilter`, with the spans below it.' },
    SESSION: { description: 'Each session with such a trace, as one conversation, once it has gone quiet.' },
  },
});

const revisionOf = ({ subject, filter, spanFilter, quietSeconds, samplingRate, metricsSetId, enabled }: Row): string =>
  contentHash({ subject, filter, spanFilter, quietSeconds, samplingRate, metricsSetId, enabled });

const LiveRule = builder.prismaNode('LiveRule', {
  ...nodeById,
  description: 'Takes live interactions from the traces that arrive while it is enabled.',
  fields: (t) => ({
    name: t.exposeString('name'),
    subject: t.field({ type: LiveRuleSubject, resolve: ({ subject }) => subject as typeof LiveRuleSubject.$inferType }),
    filter: t.expose('filter', { type: 'JSON', description: 'Its conditions, in the shape of a `LiveRuleFilter`.' }),
    spanFilter: t.expose('spanFilter', {
      type: 'JSON',
      nullable: true,
      description: 'In the shape of a `LiveRuleSpanFilter`. Null unless it scores spans.',
    }),
    quietSeconds: t.exposeInt('quietSeconds', { nullable: true, description: 'Null unless it scores sessions.' }),
    samplingRate: t.exposeFloat('samplingRate'),
    metricsSet: t.relation('metricsSet', { nullable: true, description: "Null for the project's default." }),
    enabled: t.exposeBoolean('enabled'),
    revision: t.string({ description: REVISION, resolve: revisionOf }),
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

export const spanTraitFields = (t: InputFields) => ({
  name: t.string(),
  search: t.string({ description: 'Text in its name, in any letter case.' }),
  kind: t.field({ type: [SpanKind], description: 'Any of these.' }),
  status: t.field({ type: [SpanStatus], description: 'Any of these.' }),
  model: t.string(),
  minDurationMs: t.float(),
});

const LiveRuleSpanFilter = builder.inputType('LiveRuleSpanFilter', {
  description: 'A span must meet every condition that is given, and at least one must be.',
  fields: spanTraitFields,
});

const SetLiveRuleInput = builder.inputType('SetLiveRuleInput', {
  description: 'Every setting of a rule. One that is left out goes back to its default.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    name: t.string({ required: true }),
    subject: t.field({ type: LiveRuleSubject, required: true, defaultValue: 'TRACE' }),
    filter: t.field({ type: LiveRuleFilter }),
    spanFilter: t.field({ type: LiveRuleSpanFilter, description: 'Required for the subject SPAN, and only for it.' }),
    quietSeconds: t.int({
      description: `Only for the subject SESSION: how long no span must have arrived for it. ${DEFAULT_QUIET_SECONDS} unless given, and at most ${MAX_QUIET_SECONDS}, a week.`,
    }),
    samplingRate: t.float({
      required: true,
      defaultValue: 1,
      description:
        "The share of what matches to take, from 0 to 1. A session's id decides for the session, and a trace's id for the trace and its spans.",
    }),
    metricsSetId: t.globalID({ for: MetricsSet }),
    enabled: t.boolean({ required: true, defaultValue: true }),
    ...revisionGuardFields(t),
  }),
});

type RuleInput = typeof SetLiveRuleInput.$inferInput;

function spanFilterOf({ subject, spanFilter }: RuleInput): RuleInput['spanFilter'] {
  if (subject !== 'SPAN') {
    if (spanFilter) throw badInput(`spanFilter chooses spans, and this rule's subject is ${subject}. Make it SPAN.`);
    return null;
  }
  const given = Object.entries(spanFilter ?? {}).filter(([, value]) => value != null);
  const [empty] = given.find(([, value]) => String(value).trim() === '') ?? [];
  if (empty) throw badInput(`spanFilter.${empty} is empty. Give it a value, or leave it out.`);
  if (given.length === 0) throw badInput('A rule for spans must say which ones, such as by their name or their kind.');
  return Object.fromEntries(given);
}

function quietSecondsOf({ subject, quietSeconds }: RuleInput): number | null {
  if (quietSeconds == null) return subject === 'SESSION' ? DEFAULT_QUIET_SECONDS : null;
  if (subject !== 'SESSION')
    throw badInput(`quietSeconds is for sessions, and this rule's subject is ${subject}. Make it SESSION.`);
  if (quietSeconds < 1 || quietSeconds > MAX_QUIET_SECONDS)
    throw badInput(`quietSeconds is ${quietSeconds}. It must be from 1 to ${MAX_QUIET_SECONDS}, which is a week.`);
  return quietSeconds;
}

async function loggedSettings(tx: Db, rule: Row): Promise<Details> {
  const { subject, filter, spanFilter, quietSeconds, samplingRate, enabled, metricsSetId: id } = rule;
  const set = id === null ? null : await tx.metricsSet.findUnique({ where: { id } });
  return { subject, filter, spanFilter, quietSeconds, samplingRate, enabled, metricsSet: set && versionName(set) };
}

async function setRule(tx: Db, caller: Caller, input: RuleInput): Promise<Row> {
  const { subject, samplingRate, enabled, filter } = input;
  const spanFilter = jsonColumn(spanFilterOf(input));
  const quietSeconds = quietSecondsOf(input);
  const projectId = idOf(input.projectId);
  const name = checkName(input.name);
  const metricsSetId = idOf(input.metricsSetId) ?? null;
  if (samplingRate < 0 || samplingRate > 1)
    throw badInput(`samplingRate is ${samplingRate}. It must be from 0 to 1, as in 0.05 for 5%.`);
  await lockProject(tx, projectId);
  if (metricsSetId !== null) await holdRow(tx, 'metrics_set', metricsSetId, projectId);
  const settings = { subject, filter: { ...filter }, spanFilter, quietSeconds, samplingRate, enabled, metricsSetId };
  const where = { projectId_name: { projectId, name } };
  const old = await tx.liveRule.findUnique({ where });
  checkRevision('live rule', name, old ? revisionOf(old) : undefined, input);
  const rule = await tx.liveRule.upsert({
    where,
    create: { projectId, name, ...settings },
    update: settings,
  });
  if ((await tx.liveRule.count({ where: { projectId } })) > MAX_RULES)
    throw limitExceeded(`A project has at most ${MAX_RULES} live rules.`);
  await reconsiderSessions(tx, projectId);
  await logSetting(tx, caller, {
    projectId,
    type: 'LiveRule',
    id: rule.id,
    name,
    before: old && (await loggedSettings(tx, old)),
    after: await loggedSettings(tx, rule),
  });
  return rule;
}

builder.mutationField('setLiveRule', (t) =>
  t.field({
    type: LiveRule,
    description: 'Adds a rule, or replaces the one of that name, unless `ifNew` is given.',
    args: { input: t.arg({ type: SetLiveRuleInput, required: true }) },
    resolve: (_, { input }, { db, caller }) => db.$transaction((tx) => setRule(tx, caller, input)),
  }),
);

deletionField('LiveRule', LiveRule, {
  description: 'Deletes the rule. The interactions that it took stay.',
  describe: async (rule: Row, tx) => ({ before: await loggedSettings(tx, rule) }),
  async remove(tx, id) {
    const { projectId } = await seizeRow<Row>(tx, 'live_rule', id);
    await tx.liveRule.deleteMany({ where: { id } });
    await reconsiderSessions(tx, projectId);
  },
});
