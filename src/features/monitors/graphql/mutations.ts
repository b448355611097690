import type { Monitor as Row } from '../../../db/client.ts';
import { builder } from '../../../graphql/builder.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { revisionGuardFields } from '../../../graphql/guards.ts';
import { Project } from '../../projects/graphql.ts';
import { TraceFilter } from '../../traces/graphql/lists.ts';
import { loggedSettings, setMonitor, setPaused, testMonitor } from '../monitors.ts';
import { DEFAULT_PERCENTILE, DEFAULT_SILENCE_SECONDS } from '../watch.ts';
import { Monitor, MonitorEvent, MonitorFigure, MonitorUnit, WebhookFormat } from './monitor.ts';

const MonitorScaleInput = builder.inputType('MonitorScaleInput', {
  description: "The ends of a score's scale. Where lower is better, `worst` is the higher one.",
  fields: (t) => ({ worst: t.float({ required: true }), best: t.float({ required: true }) }),
});

const MonitorPeriodInput = builder.inputType('MonitorPeriodInput', {
  description: 'A past period in which all was well. It is measured once, and never moves.',
  fields: (t) => ({
    from: t.field({ type: 'DateTime', required: true }),
    to: t.field({ type: 'DateTime', required: true }),
    tolerance: t.float({
      description:
        "How much worse is still in order. Unless given: 0.01 of error rate, 0.02 of pass rate, or 2% of a score's scale. For latency and cost it is a share of the percentile, 0.2 unless given.",
    }),
  }),
});

const SetMonitorInput = builder.inputType('SetMonitorInput', {
  description: "Every setting of a monitor. One that is left out goes back to its default, except the webhook's.",
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    name: t.string({ required: true }),
    figure: t.field({ type: MonitorFigure, required: true }),
    scoreName: t.string({ description: 'Required for SCORE_MEAN and PASS_RATE.' }),
    scale: t.field({ type: MonitorScaleInput, description: 'For SCORE_MEAN. From 0, the worst, to 1 unless given.' }),
    percentile: t.float({
      description: `For LATENCY and COST: from 1 to 99.9, and ${DEFAULT_PERCENTILE} unless given.`,
    }),
    filter: t.field({ type: TraceFilter, description: 'Without `from`, `to`, `score` and `search`.' }),
    bound: t.float({ description: 'The worst figure that is in order. Give this or `earlier`.' }),
    earlier: t.field({ type: MonitorPeriodInput }),
    falseAlarmsPerYear: t.float({
      required: true,
      defaultValue: 1,
      description: 'The most to expect while the figure keeps its limit, at any traffic. From 0.001 to 52.',
    }),
    unit: t.field({ type: MonitorUnit, required: true, defaultValue: 'USER' }),
    quietSeconds: t.int({
      required: true,
      defaultValue: 300,
      description: 'A visit is counted once nothing has come for it for this long. From 1 to 3600.',
    }),
    silenceSeconds: t.int({
      description: `For a score: how long traces may come without any result. ${DEFAULT_SILENCE_SECONDS} unless given.`,
    }),
    webhookUrl: t.string({
      description:
        'Its host must be one that the operator allows. Leaving it out keeps the webhook, and null removes it.',
    }),
    webhookFormat: t.field({
      type: WebhookFormat,
      description:
        'Unless given, it stays while the host does. A new host gets JSON, or SLACK if it is hooks.slack.com.',
    }),
    rotateSecret: t.boolean(),
    ...revisionGuardFields(t),
  }),
});

const MonitorSetting = builder.objectRef<{ monitor: Row; secret: string | null }>('MonitorSetting').implement({
  description: 'A monitor that was set.',
  fields: (t) => ({
    monitor: t.expose('monitor', { type: Monitor }),
    secret: t.exposeString('secret', {
      nullable: true,
      description: 'The secret that calls are signed with. It is shown only when it is new.',
    }),
  }),
});

builder.mutationFields((t) => {
  const args = { id: t.arg.globalID({ for: Monitor, required: true }) };
  return {
    setMonitor: t.field({
      type: MonitorSetting,
      description:
        'Adds a monitor, or replaces the one of that name, unless `ifNew` is given. A change to what it watches starts its test again.',
      args: { input: t.arg({ type: SetMonitorInput, required: true }) },
      resolve: (_, { input }, context) => setMonitor(context, idOf(input.projectId), input),
    }),
    pauseMonitor: t.field({
      type: Monitor,
      description: 'Stops its checks, and closes any alarm.',
      args,
      resolve: (_, { id }, { db, caller }) => db.$transaction((tx) => setPaused(tx, caller, idOf(id), true)),
    }),
    resumeMonitor: t.field({
      type: Monitor,
      description: 'Starts its test again from now. What came while it was paused is not read.',
      args,
      resolve: (_, { id }, { db, caller }) => db.$transaction((tx) => setPaused(tx, caller, idOf(id), false)),
    }),
    testMonitor: t.field({
      type: MonitorEvent,
      description: 'Queues a test call of its webhook, which is tried once.',
      args,
      resolve: (_, { id }, context) => testMonitor(context, idOf(id)),
    }),
  };
});

deletionField('Monitor', Monitor, {
  description: 'Deletes the monitor and its history. No call is made, and calls that were waiting are dropped.',
  describe: (monitor: Row) => ({ before: loggedSettings(monitor) }),
});
