import type { MonitorEvent as EventRow } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { nodeById } from '../../../graphql/global-id.ts';
import { REVISION } from '../../../graphql/guards.ts';
import { newestFirst, page } from '../../../graphql/paging.ts';
import { Project } from '../../projects/graphql.ts';
import { DeliveryStatus } from '../../remote/graphql.ts';
import { hostOf } from '../../remote/webhooks.ts';
import { revisionOf } from '../monitors.ts';
import { firingAlarms, progressOf, stateOf, totalOf, trafficHasStopped } from '../progress.ts';
import { scoreNameWarnings } from '../score-warnings.ts';
import { figureOfLoss, levelOf, type Scale, type Watch, watchOf } from '../watch.ts';
import { describeRule, describeState } from '../words.ts';

export const MonitorFigure = builder.enumType('MonitorFigure', {
  description: 'What a monitor watches.',
  values: {
    SCORE_MEAN: {},
    PASS_RATE: { description: 'The share of a score that passed.' },
    ERROR_RATE: { description: 'The share of traces whose status is ERROR.' },
    LATENCY: { description: "A percentile of traces' durations, in milliseconds." },
    COST: { description: "A percentile of traces' costs, in US dollars." },
  },
});

export const MonitorUnit = builder.enumType('MonitorUnit', {
  description: 'Which traces are taken together as one visit, and count once, because they tend to fail together.',
  values: {
    USER: { description: "A user's; without a user, a session's; without either, each trace alone." },
    SESSION: { description: "A session's; without one, each trace alone." },
    TRACE: { description: 'Each trace alone.' },
  },
});

export const WebhookFormat = builder.enumType('WebhookFormat', {
  description: "The shape of a call's body.",
  values: {
    JSON: { description: "The event's fields." },
    SLACK: { description: 'A message for an incoming webhook.' },
  },
});

const MonitorState = builder.enumType('MonitorState', {
  description: 'What a monitor knows now.',
  values: {
    OK: { description: 'There are enough recent visits, and their figure is within the limit.' },
    UNCERTAIN: { description: 'The recent figure is past the limit, or scores are overdue, but no alarm is due yet.' },
    FIRING: {},
    TOO_LITTLE_DATA: { description: 'Too few visits had a value in the last day, or none in the last hour.' },
    BEHIND: { description: 'No worker has checked the last five minutes.' },
    PAUSED: {},
  },
});

const MonitorAlarm = builder.enumType('MonitorAlarm', {
  description: 'Why a monitor fires. Each alarm fires and recovers by itself.',
  values: {
    WORSE: { description: 'The figure is past its limit.' },
    UNMEASURED: {
      description: 'Traces keep coming, but their scores are errors or absent, or they lack a price or a root span.',
    },
  },
});

const MonitorEventKind = builder.enumType('MonitorEventKind', {
  description: 'What happened to a monitor.',
  values: {
    FIRED: {},
    RECOVERED: {},
    CLOSED: { description: 'It was paused or changed while it was firing. The fault may still be there.' },
    TEST: {},
  },
});

export const MonitorEvent = builder.objectRef<EventRow>('MonitorEvent').implement({
  description: "An entry in a monitor's history, with the call that tells the webhook of it.",
  fields: (t) => ({
    sequence: t.exposeInt('sequence', { description: "Counts the monitor's events from 1." }),
    kind: t.expose('kind', { type: MonitorEventKind }),
    alarm: t.expose('alarm', { type: MonitorAlarm, nullable: true, description: 'Null for a test.' }),
    message: t.exposeString('message'),
    at: t.expose('at', { type: 'DateTime', description: 'The time up to which the monitor had read.' }),
    deliveryId: t.exposeString('deliveryId', { description: 'The same in every attempt of its call.' }),
    status: t.expose('status', { type: DeliveryStatus, nullable: true, description: 'Null if there was no webhook.' }),
    attempts: t.exposeInt('attempts'),
    responseStatus: t.exposeInt('responseStatus', { nullable: true, description: "The last attempt's HTTP status." }),
    error: t.exposeString('error', { nullable: true, description: 'Why the last attempt failed.' }),
  }),
});

const MonitorEventConnection = connectionOf(MonitorEvent, 'MonitorEvent');

const MonitorScale = builder.objectRef<Scale>('MonitorScale').implement({
  description: "The ends of a score's scale.",
  fields: (t) => ({ worst: t.exposeFloat('worst'), best: t.exposeFloat('best') }),
});

const MonitorPeriod = builder
  .objectRef<NonNullable<Watch['earlier']> & { value: number; count: number }>('MonitorPeriod')
  .implement({
    description: 'The earlier period that a monitor compares with, as it was measured when the monitor was set.',
    fields: (t) => ({
      from: t.field({ type: 'DateTime', resolve: ({ from }) => new Date(from) }),
      to: t.field({ type: 'DateTime', resolve: ({ to }) => new Date(to) }),
      tolerance: t.exposeFloat('tolerance'),
      value: t.exposeFloat('value', { description: 'Its mean, rate or percentile.' }),
      visits: t.exposeInt('count'),
    }),
  });

export const Monitor = builder.prismaNode('Monitor', {
  ...nodeById,
  description: 'Watches a figure of production traces, and calls a webhook when it gets worse and when it recovers.',
  fields: (t) => ({
    name: t.exposeString('name'),
    revision: t.string({ description: REVISION, resolve: revisionOf }),
    figure: t.field({ type: MonitorFigure, resolve: (row) => watchOf(row).figure }),
    scoreName: t.string({ nullable: true, resolve: (row) => watchOf(row).scoreName }),
    scale: t.field({ type: MonitorScale, nullable: true, resolve: (row) => watchOf(row).scale }),
    percentile: t.float({ nullable: true, resolve: (row) => watchOf(row).percentile }),
    filter: t.field({
      type: 'JSON',
      description: 'In the shape of a `TraceFilter`.',
      resolve: (row) => watchOf(row).filter,
    }),
    bound: t.float({ nullable: true, resolve: (row) => watchOf(row).bound }),
    earlier: t.field({
      type: MonitorPeriod,
      nullable: true,
      resolve(row) {
        const period = watchOf(row).earlier;
        const measured = levelOf(row).earlier;
        return period && measured && { ...period, ...measured };
      },
    }),
    unit: t.field({ type: MonitorUnit, resolve: (row) => watchOf(row).unit }),
    quietSeconds: t.int({ resolve: (row) => watchOf(row).quietSeconds }),
    silenceSeconds: t.exposeInt('silenceSeconds', { nullable: true }),
    falseAlarmsPerYear: t.exposeFloat('falseAlarmsPerYear'),
    webhookHost: t.string({
      nullable: true,
      description: 'The rest of the URL is never shown, because it may be a secret.',
      resolve: ({ webhookUrl }) => hostOf(webhookUrl),
    }),
    webhookFormat: t.expose('webhookFormat', { type: WebhookFormat }),
    rule: t.string({ description: 'What it holds the figure to, in words.', resolve: describeRule }),
    limit: t.float({
      description: 'The worst mean or rate that is in order. For latency and cost, the share above `threshold`.',
      resolve: (row) => figureOfLoss(watchOf(row), levelOf(row).limit),
    }),
    threshold: t.float({
      nullable: true,
      description: 'For latency and cost, the amount that few traces should exceed.',
      resolve: (row) => levelOf(row).threshold,
    }),
    state: t.field({ type: MonitorState, resolve: (row) => stateOf(row) }),
    summary: t.string({ description: 'The reason for its state, in words.', resolve: describeState }),
    alarms: t.field({ type: [MonitorAlarm], description: 'Those that are firing.', resolve: firingAlarms }),
    recentVisits: t.int({
      description: 'The latest visits with a value: a few hundred, or those of the last day.',
      resolve: (row) => totalOf(progressOf(row).recent.WORSE).count,
    }),
    recentValue: t.float({
      nullable: true,
      description: 'Their figure, in the terms of `limit`.',
      resolve(row) {
        const { count, sum } = totalOf(progressOf(row).recent.WORSE);
        return count > 0 ? figureOfLoss(watchOf(row), sum / count) : null;
      },
    }),
    lastTrafficAt: t.field({
      type: 'DateTime',
      nullable: true,
      description: 'When a trace or a score that it watches last came. Null if none has since it was set or resumed.',
      resolve(row) {
        const at = progressOf(row).lastTrafficAt;
        return at === undefined ? null : new Date(at);
      },
    }),
    trafficHasStopped: t.boolean({
      description: 'It had traffic, and has had none for an hour. That calls no webhook.',
      resolve: trafficHasStopped,
    }),
    checkedUntil: t.expose('checkedUntil', { type: 'DateTime' }),
    events: t.field({
      type: MonitorEventConnection,
      description: 'Newest first.',
      args: pageArgs(t.arg),
      resolve: ({ id }, args, context) =>
        page<EventRow>(context, args, {
          ...newestFirst('monitor_event', 'monitor_id', id),
          orderBy: [[sql`sequence`, 'int']],
        }),
    }),
  }),
});

builder.prismaObjectField(Project, 'monitors', (t) =>
  t.relation('monitors', { description: 'By name.', query: { orderBy: { name: 'asc' } } }),
);

builder.prismaObjectField(Project, 'monitorWarnings', (t) =>
  t.stringList({
    description:
      'Says so, with the nearest known name, if production has had no such score and no live rule gives one. Ask before setting a monitor.',
    args: { scoreName: t.arg.string({ required: true }) },
    resolve: ({ id }, { scoreName }, { db }) => scoreNameWarnings(db, id, scoreName),
  }),
);
