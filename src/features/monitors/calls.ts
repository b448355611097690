// A monitor's events, and the calls that tell its webhook of them: in order, and at least once.
import { randomUUID } from 'node:crypto';
import { ExpectedError, orRefusal } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Monitor, MonitorEvent } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { encodeGlobalID } from '../../graphql/global-id.ts';
import { jobType } from '../../jobs/queue.ts';
import { checkAllowed, type Delivery, postSigned } from '../remote/webhooks.ts';
import { DAY_MS } from './watch.ts';

const LONGEST_DELAY_S = 300;

const queueOf = ({ id }: { id: number }): string => `monitor calls ${id}`;
export const callJob = jobType<{ id: number }>('call_monitor_webhook', queueOf);

export const queueCalls = (db: Db, id: number, runAt?: Date): Promise<void> =>
  callJob.enqueue(db, [{ payload: { id }, key: queueOf({ id }), runAt }]);

/** Call it in a transaction that has locked the monitor. */
export async function recordEvent(
  tx: Db,
  { id: monitorId, webhookUrl }: Monitor,
  fields: Pick<MonitorEvent, 'kind' | 'alarm' | 'message' | 'at'>,
): Promise<MonitorEvent> {
  const last = await tx.monitorEvent.findFirst({ where: { monitorId }, orderBy: { sequence: 'desc' } });
  const event = await tx.monitorEvent.create({
    data: {
      ...fields,
      monitorId,
      sequence: (last?.sequence ?? 0) + 1,
      deliveryId: randomUUID(),
      status: webhookUrl === null ? null : 'PENDING',
    },
  });
  if (webhookUrl !== null) await queueCalls(tx, monitorId);
  return event;
}

const HEADLINES = { FIRED: 'is firing', RECOVERED: 'has recovered', CLOSED: 'was reset', TEST: 'sends a test' };

const SLACK_BLOCK_LENGTH = 3_000;

/** The channel shows the block, which is plain text. `text` is what a notification shows. */
function slackMessage(words: string): object {
  // Slack reads these three characters as parts of a mention, a link or an entity.
  const escaped = words.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const text = escaped.slice(0, SLACK_BLOCK_LENGTH).replace(/&\w*$/, '').toWellFormed();
  const blocks = [{ type: 'section', text: { type: 'plain_text', text, emoji: false } }];
  return { text, blocks, mrkdwn: false, unfurl_links: false, unfurl_media: false };
}

function bodyOf(monitor: Monitor, projectSlug: string, event: MonitorEvent): object {
  const { deliveryId, sequence, kind, alarm, message, at } = event;
  if (monitor.webhookFormat === 'JSON') {
    const monitorId = encodeGlobalID('Monitor', monitor.id);
    return { deliveryId, sequence, kind, alarm, message, at, monitorId, monitorName: monitor.name, projectSlug };
  }
  const time = `${at.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const text = `The monitor ${quoted(monitor.name, 200)} of ${projectSlug} ${HEADLINES[kind]}.\n${message}\nEvent ${sequence}, ${time}`;
  return slackMessage(text);
}

async function call(
  { rules }: Services,
  monitor: Monitor & { project: { slug: string } },
  event: MonitorEvent,
  signal: AbortSignal,
): Promise<Delivery> {
  const { webhookUrl: url, webhookSecret: secret } = monitor;
  if (url === null || secret === null) return { responseStatus: null, error: 'The webhook was removed meanwhile.' };
  const refusal = await orRefusal(() => checkAllowed(rules, url));
  // Another process may have the right config, so an alarm is not given up for this.
  if (refusal instanceof ExpectedError) return { responseStatus: null, error: refusal.message, retryable: true };
  return postSigned(rules, url, bodyOf(monitor, monitor.project.slug, event), secret, signal);
}

/** Makes the monitor's waiting calls, oldest first. One that must be tried again holds back those after it. */
export async function makeCalls(services: Services, monitorId: number, signal: AbortSignal): Promise<void> {
  const { db } = services;
  for (;;) {
    const event = await db.monitorEvent.findFirst({
      where: { monitorId, status: 'PENDING' },
      orderBy: { sequence: 'asc' },
      include: { monitor: { include: { project: true } } },
    });
    if (!event?.monitor) return;
    const { retryable, ...outcome } = await call(services, event.monitor, event, signal);
    const attempts = event.attempts + 1;
    const firstTriedAt = event.firstTriedAt ?? new Date();
    const again = retryable && event.kind !== 'TEST' && Date.now() - firstTriedAt.getTime() < DAY_MS;
    await db.monitorEvent.updateMany({
      where: { monitorId, sequence: event.sequence, status: 'PENDING' },
      data: { ...outcome, attempts, firstTriedAt, status: again ? 'PENDING' : outcome.error ? 'FAILED' : 'DELIVERED' },
    });
    if (again) return queueCalls(db, monitorId, new Date(Date.now() + 1000 * Math.min(2 ** attempts, LONGEST_DELAY_S)));
  }
}
