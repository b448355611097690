// Setting, pausing and testing monitors.

import { isDeepStrictEqual } from 'node:util';
import { contentHash } from '../../base/content-hash.ts';
import { badInput, conflict, found, limitExceeded } from '../../base/errors.ts';
import { checkRevision, type RevisionGuard } from '../../base/guards.ts';
import { checkName } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Monitor, MonitorEvent, WebhookFormat } from '../../db/client.ts';
import { seizeRow } from '../../db/references.ts';
import { firstRow, onlyRow, sql } from '../../db/sql.ts';
import type { Caller } from '../../graphql/access.ts';
import { type Details, logActivity, logSetting } from '../../graphql/activity.ts';
import type { Context, Services } from '../../graphql/context.ts';
import { lockProject } from '../projects/projects.ts';
import { checkAllowed, hostOf, newSigningSecret } from '../remote/webhooks.ts';
import { queueCalls, recordEvent } from './calls.ts';
import { findLevel } from './level.ts';
import { firingAlarms, newProgress } from './progress.ts';
import { watchedTraces } from './samples.ts';
import {
  checkRange,
  checkWatch,
  DEFAULT_SILENCE_SECONDS,
  isScore,
  levelOf,
  type Watch,
  type WatchInput,
} from './watch.ts';
import { describeRule } from './words.ts';

export const MAX_MONITORS = 50;

export interface MonitorInput extends WatchInput, RevisionGuard {
  name: string;
  falseAlarmsPerYear: number;
  silenceSeconds?: number | null;
  webhookUrl?: string | null;
  webhookFormat?: WebhookFormat | null;
  rotateSecret?: boolean | null;
}

/** A webhook's path is often its secret, so the activity log keeps only its host. */
export function loggedSettings({
  watch,
  falseAlarmsPerYear,
  silenceSeconds,
  webhookUrl,
  webhookFormat,
}: Monitor): Details {
  const webhook = webhookUrl && { webhookHost: hostOf(webhookUrl), webhookFormat };
  return { ...(watch as Details), falseAlarmsPerYear, silenceSeconds, ...webhook };
}

export const revisionOf = (monitor: Monitor): string => contentHash(loggedSettings(monitor));

/** The columns of a monitor that starts to read now. */
async function freshStart(tx: Db) {
  const { now } = await onlyRow<{ now: Date }>(tx, sql`select clock_timestamp() as now`);
  return { progress: newProgress(now.getTime()), checkedUntil: now, readFrom: now, dueAt: now };
}

/** Forgets the evidence. A receiver that was told of an alarm is told that it has ended, and that this is no recovery. */
async function reset(tx: Db, monitor: Monitor, why: string): Promise<Monitor> {
  const data = await freshStart(tx);
  const message = `${why} while it was firing. That does not mean that the fault is gone.`;
  for (const alarm of firingAlarms(monitor))
    await recordEvent(tx, monitor, { kind: 'CLOSED', alarm, message, at: data.checkedUntil });
  await tx.monitorSample.deleteMany({ where: { monitorId: monitor.id } });
  return tx.monitor.update({ where: { id: monitor.id }, data });
}

function silenceSecondsOf({ figure, silenceSeconds }: MonitorInput): number | null {
  if (isScore(figure)) return checkRange('silenceSeconds', silenceSeconds ?? DEFAULT_SILENCE_SECONDS, 1, 7 * 86_400);
  if (silenceSeconds != null) throw badInput(`silenceSeconds does not apply to ${figure}. Leave it out.`);
  return null;
}

/** A format is kept only for the host that it was chosen for. */
function usualFormat(url: string | null, old: Monitor | null | undefined): WebhookFormat {
  const host = hostOf(url);
  if (old && host === hostOf(old.webhookUrl)) return old.webhookFormat;
  return host === 'hooks.slack.com' ? 'SLACK' : 'JSON';
}

/** A script that sets "the last 7 days" at each deployment must not make a fault the new normal. */
async function refuseFaultyPeriod(tx: Db, monitor: Monitor, { earlier }: Watch): Promise<void> {
  if (!earlier || !firingAlarms(monitor).includes('WORSE')) return;
  const fired = await tx.monitorEvent.findFirstOrThrow({
    where: { monitorId: monitor.id, kind: 'FIRED', alarm: 'WORSE' },
    orderBy: { sequence: 'desc' },
  });
  if (new Date(earlier.to) >= fired.at)
    throw conflict(
      `The monitor ${quoted(monitor.name)} has been firing since ${fired.at.toISOString()}, so this earlier period holds the fault. Choose one that ends before it, or pause the monitor first to accept the fault.`,
    );
}

/** Gives the signing secret only when it is new. */
export async function setMonitor(
  services: Context,
  projectId: number,
  input: MonitorInput,
): Promise<{ monitor: Monitor; secret: string | null }> {
  const { db, rules, caller } = services;
  found(await db.project.findUnique({ where: { id: projectId } }), 'project');
  const name = checkName(input.name);
  const watch = checkWatch(input);
  // A filter that cannot be made into a query is refused now, and not at every check.
  watchedTraces(projectId, watch);
  const falseAlarmsPerYear = checkRange('falseAlarmsPerYear', input.falseAlarmsPerYear, 0.001, 52);
  const silenceSeconds = silenceSecondsOf(input);
  if (input.webhookUrl != null) checkAllowed(rules, input.webhookUrl, 'webhookUrl');
  const isSame = (monitor: Monitor): boolean => isDeepStrictEqual(monitor.watch, watch);
  const before = await db.monitor.findUnique({ where: { projectId_name: { projectId, name } } });
  // The earlier period is not read again, since retention may have removed it.
  const level = before && isSame(before) ? levelOf(before) : await findLevel(services, projectId, watch);

  return db.$transaction(async (tx) => {
    await lockProject(tx, projectId);
    const old = await firstRow<Monitor>(
      tx,
      sql`select * from monitor where project_id = ${projectId} and name = ${name} for no key update`,
    );
    checkRevision('monitor', name, old && revisionOf(old), input);
    const webhookUrl = input.webhookUrl === undefined ? (old?.webhookUrl ?? null) : input.webhookUrl;
    const secret = webhookUrl !== null && (input.rotateSecret || !old?.webhookSecret) ? newSigningSecret() : null;
    const webhookFormat = input.webhookFormat ?? usualFormat(webhookUrl, old);
    const webhookSecret = webhookUrl === null ? null : (secret ?? old?.webhookSecret);
    const data = { watch, level, falseAlarmsPerYear, silenceSeconds, webhookUrl, webhookFormat, webhookSecret };
    async function logged(monitor: Monitor): Promise<Monitor> {
      const unseen = old && {
        newWebhookUrl: (webhookUrl && webhookUrl !== old.webhookUrl) || null,
        newSecret: secret && true,
      };
      await logSetting(tx, caller, {
        projectId,
        type: 'Monitor',
        id: monitor.id,
        name,
        before: old && loggedSettings(old),
        after: { ...loggedSettings(monitor), ...unseen },
      });
      return monitor;
    }
    if (!old) {
      if ((await tx.monitor.count({ where: { projectId } })) >= MAX_MONITORS)
        throw limitExceeded(`A project has at most ${MAX_MONITORS} monitors.`);
      return {
        secret,
        monitor: await logged(
          await tx.monitor.create({ data: { projectId, name, ...data, ...(await freshStart(tx)) } }),
        ),
      };
    }
    if (!isSame(old)) await refuseFaultyPeriod(tx, old, watch);
    const monitor = await logged(await tx.monitor.update({ where: { id: old.id }, data }));
    // Calls that wait for a wrong address need not wait any longer.
    if (webhookUrl !== old.webhookUrl) await queueCalls(tx, old.id);
    return {
      secret,
      monitor: isSame(old) ? monitor : await reset(tx, monitor, 'What the monitor watches was changed'),
    };
  });
}

export async function setPaused(tx: Db, caller: Caller, id: number, paused: boolean): Promise<Monitor> {
  const monitor = await seizeRow<Monitor>(tx, 'monitor', id);
  if (monitor.paused === paused) return monitor;
  const entry = { projectId: monitor.projectId, type: 'Monitor', id, name: monitor.name };
  await logActivity(tx, caller, { ...entry, action: 'CHANGED', before: { paused: !paused }, after: { paused } });
  return reset(tx, await tx.monitor.update({ where: { id }, data: { paused } }), 'The monitor was paused');
}

export function testMonitor({ db, rules }: Services, id: number): Promise<MonitorEvent> {
  return db.$transaction(async (tx) => {
    const monitor = await seizeRow<Monitor>(tx, 'monitor', id);
    if (monitor.webhookUrl === null) throw conflict(`The monitor ${quoted(monitor.name)} has no webhook to call.`);
    checkAllowed(rules, monitor.webhookUrl);
    const message = `This is only a test. ${describeRule(monitor)}`;
    return recordEvent(tx, monitor, { kind: 'TEST', alarm: null, message, at: new Date() });
  });
}
