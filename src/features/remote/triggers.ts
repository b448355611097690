// Remote experiments: a dataset's webhook asks another service to run one.

import { conflict, messageOf } from '../../base/errors.ts';
import { checkKeys, type Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { type Dataset, jsonColumn, type RemoteTrigger } from '../../db/client.ts';
import { logActivity } from '../../graphql/activity.ts';
import type { Context, Services } from '../../graphql/context.ts';
import { encodeGlobalID } from '../../graphql/global-id.ts';
import { handle, type JobHandlers, type JobRun, jobType } from '../../jobs/queue.ts';
import { lockDataset } from '../datasets/datasets.ts';
import { checkAllowed, type Delivery, hostOf, newSigningSecret, postSigned } from './webhooks.ts';

/** With the queue's growing delays, the last attempt comes about a minute and a half after the first. */
const MAX_ATTEMPTS = 5;

const deliverJob = jobType<{ id: number }>('deliver_trigger');

/** Gives the signing secret only when it is new. A null URL removes the webhook. */
export function setRemoteExperiment(
  { db, rules, caller }: Context,
  datasetId: number,
  { url, payload = null, rotateSecret }: { url?: string | null; payload?: Json; rotateSecret?: boolean | null },
): Promise<{ dataset: Dataset; secret: string | null }> {
  if (url != null) checkAllowed(rules, url);
  return db.$transaction(async (tx) => {
    const { remoteSecret: old, remoteUrl, projectId, name } = await lockDataset(tx, datasetId);
    const secret = url != null && (rotateSecret || !old) ? newSigningSecret() : null;
    const data = {
      remoteUrl: url ?? null,
      remotePayload: jsonColumn(checkKeys(payload, 'payload')),
      remoteSecret: url == null ? null : (secret ?? old),
    };
    // A webhook's path is often its secret, so the log keeps only its host.
    await logActivity(tx, caller, {
      projectId,
      action: 'CHANGED',
      type: 'Dataset',
      id: datasetId,
      name,
      before: { webhookHost: hostOf(remoteUrl) },
      after: {
        webhookHost: hostOf(data.remoteUrl),
        newWebhookUrl: (url && url !== remoteUrl) || null,
        newSecret: secret && true,
      },
    });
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
      const body = { triggerId: encodeGlobalID('RemoteTrigger', id), ...(trigger.body as object) };
      delivery = await postSigned(rules, trigger.url, body, remoteSecret, signal);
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
