// Remote experiments: a dataset's webhook asks another service to run one.
import { createHmac, randomBytes } from 'node:crypto';
import { badInput, conflict, forbidden, messageOf } from '../../base/errors.ts';
import { checkKeys, type Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { type Dataset, jsonColumn, type RemoteTrigger } from '../../db/client.ts';
import type { Rules, Services } from '../../graphql/context.ts';
import { encodeGlobalID } from '../../graphql/global-id.ts';
import { handle, type JobHandlers, type JobRun, jobType } from '../../jobs/queue.ts';
import { lockDataset } from '../datasets/datasets.ts';

/** With the queue's growing delays, the last attempt comes about a minute and a half after the first. */
const MAX_ATTEMPTS = 5;
const DEFAULT_TIMEOUT_S = 20;

const deliverJob = jobType<{ id: number }>('deliver_trigger');

/** An entry without a port allows only the default port, so that a host's other services stay out of reach. */
function checkAllowed({ webhooks }: Rules, typed: string): void {
  const url = URL.parse(typed);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw badInput('url must start with http:// or https://, and hold no user or password.');
  if (webhooks?.allowed_hosts.some((host) => URL.parse(`${url.protocol}//${host}`)?.host === url.host)) return;
  throw forbidden(
    `The host ${quoted(url.host)} is not allowed. The operator can add it to webhooks.allowed_hosts in evalgraph.yaml.`,
  );
}

/** Gives the signing secret only when it is new. A null URL removes the webhook. */
export function setRemoteExperiment(
  { db, rules }: Services,
  datasetId: number,
  { url, payload = null, rotateSecret }: { url?: string | null; payload?: Json; rotateSecret?: boolean | null },
): Promise<{ dataset: Dataset; secret: string | null }> {
  if (url != null) checkAllowed(rules, url);
  return db.$transaction(async (tx) => {
    const { remoteSecret: old } = await lockDataset(tx, datasetId);
    const secret = url != null && (rotateSecret || !old) ? `whsec_${randomBytes(32).toString('hex')}` : null;
    const data = {
      remoteUrl: url ?? null,
      remotePayload: jsonColumn(checkKeys(payload, 'payload')),
      remoteSecret: url == null ? null : (secret ?? old),
    };
    return { dataset: await tx.dataset.update({ where: { id: datasetId }, data }), secret };
  });
}

export function triggerRemoteExperiment(
  { db, rules }: Services,
  datasetId: number,
  payload: Json | undefined,
): Promise<RemoteTrigger> {
  return db.$transaction(async (tx) => {
    const { projectId, name, remoteUrl: url, remotePayload, latestVersion } = await lockDataset(tx, datasetId);
    if (url === null) throw conflict(`The dataset ${quoted(name)} has no webhook. Set one with setRemoteExperiment.`);
    checkAllowed(rules, url);
    const { slug } = await tx.project.findUniqueOrThrow({ where: { id: projectId } });
    const body = {
      projectId: encodeGlobalID('Project', projectId),
      projectSlug: slug,
      datasetId: encodeGlobalID('Dataset', datasetId),
      datasetName: name,
      datasetVersion: latestVersion,
      payload: payload ?? remotePayload,
    };
    const trigger = await tx.remoteTrigger.create({ data: { projectId, datasetId, url, body } });
    await deliverJob.enqueue(tx, [{ payload: { id: trigger.id } }]);
    return trigger;
  });
}

type Delivery = { responseStatus: number | null; error: string | null; retryable?: boolean };

/** The reply's body is never read, so that a webhook cannot be used to fetch pages. */
async function post(
  rules: Rules,
  { id, url, body: fields }: RemoteTrigger,
  secret: string,
  signal: AbortSignal,
): Promise<Delivery> {
  const body = JSON.stringify({ triggerId: encodeGlobalID('RemoteTrigger', id), ...(fields as object) });
  const time = Math.floor(Date.now() / 1000);
  const signature = `t=${time},v1=${createHmac('sha256', secret).update(`${time}.${body}`).digest('hex')}`;
  const headers = { 'content-type': 'application/json', 'user-agent': 'Evalgraph', 'x-evalgraph-signature': signature };
  const seconds = rules.webhooks?.timeout_s ?? DEFAULT_TIMEOUT_S;
  const deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
  try {
    const reply = await fetch(url, {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal: AbortSignal.any([signal, deadline]),
    });
    await reply.body?.cancel();
    const { ok, status } = reply;
    const error = ok ? null : `It answered ${status}${status < 400 ? ', and redirects are not followed' : ''}.`;
    return { responseStatus: status, error, retryable: status === 408 || status === 429 || status >= 500 };
  } catch (error) {
    signal.throwIfAborted();
    const cause = deadline.aborted
      ? `did not answer within ${seconds} s`
      : `could not be reached: ${messageOf((error as Error).cause ?? error)}`;
    return { responseStatus: null, error: `It ${cause}.`, retryable: true };
  }
}

export function remoteJobs({ db, rules, ownWork }: Services): JobHandlers {
  async function deliver({ id }: { id: number }, { signal }: JobRun): Promise<void> {
    const trigger = await db.remoteTrigger.findUnique({ where: { id, status: 'PENDING' }, include: { dataset: true } });
    if (!trigger) return;
    const { remoteSecret, remoteUrl } = trigger.dataset;
    let delivery: Delivery;
    try {
      checkAllowed(rules, trigger.url);
      if (remoteSecret === null || remoteUrl !== trigger.url)
        throw conflict('The webhook was changed or removed meanwhile.');
      delivery = await post(rules, trigger, remoteSecret, signal);
    } catch (error) {
      signal.throwIfAborted();
      delivery = { responseStatus: null, error: messageOf(error) };
    }
    const { retryable, ...outcome } = delivery;
    const attempts = trigger.attempts + 1;
    const again = retryable && attempts < MAX_ATTEMPTS;
    const ending = again ? {} : ({ status: outcome.error ? 'FAILED' : 'DELIVERED', finishedAt: new Date() } as const);
    await db.remoteTrigger.updateMany({ where: { id }, data: { ...outcome, ...ending, attempts } });
    if (again) throw new Error(`A webhook will be tried again. ${outcome.error}`);
  }
  return ownWork && !rules.webhooks ? {} : { waitingHandlers: handle(deliverJob, deliver) };
}
