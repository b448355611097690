// An API that leaves jobs to workers may have no keys or secrets, so a worker tries the evaluator for it. The request
// and its answer pass through a row that is deleted as soon as the answer has been read.
import { conflict, type ErrorCode, ExpectedError, orRefusal } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { notify } from '../../db/notifications.ts';
import type { Services } from '../../graphql/context.ts';
import { CANCELLED, whileWanted } from '../../jobs/cancellation.ts';
import { handle, type JobHandlers, type JobRun, jobType } from '../../jobs/queue.ts';
import { type Tried, type TryRequest, tryEvaluator } from './try-evaluator.ts';

/** Long enough for a busy worker to free a slot. */
const WAIT_FOR_WORKER_MS = 30_000;
const WAIT_FOR_ANSWER_MS = 600_000;
const TIDY_EVERY_MS = 600_000;

type Answer = { tried: Tried } | { code?: ErrorCode; message: string };

const tryJob = jobType<{ id: string }>('try_evaluator');
const topicOf = (id: string): string => `try ${id}`;
const plainJson = (value: object): JsonObject => JSON.parse(JSON.stringify(value));

export async function tryOnWorker({ db, notifications }: Services, request: TryRequest): Promise<Tried> {
  const id = crypto.randomUUID();
  await db.$transaction(async (tx) => {
    await tx.pendingTry.create({ data: { id, request: plainJson(request) } });
    await tryJob.enqueue(tx, [{ payload: { id }, projectId: request.projectId }]);
  });
  const since = Date.now();
  async function read(): Promise<{ answer?: Answer } | null> {
    const row = await db.pendingTry.findUnique({ where: { id }, select: { taken: true, answer: true } });
    if (!row || row.answer) return row && { answer: row.answer as unknown as Answer };
    if (Date.now() - since < (row.taken ? WAIT_FOR_ANSWER_MS : WAIT_FOR_WORKER_MS)) return {};
    const message = row.taken
      ? `The worker gave no verdict within ${WAIT_FOR_ANSWER_MS / 60_000} minutes.`
      : `No worker took this within ${WAIT_FOR_WORKER_MS / 1_000} seconds. Check that "evalgraph worker" is running.`;
    return { answer: { code: 'CONFLICT', message } };
  }
  try {
    for await (const { answer } of notifications.watch({ topic: topicOf(id), read, isFinal: () => false })) {
      if (!answer) continue;
      if ('tried' in answer) return answer.tried;
      throw answer.code ? new ExpectedError(answer.code, answer.message) : new Error(answer.message);
    }
    throw conflict('The server stopped before a worker answered. Try again.');
  } finally {
    await db.pendingTry.deleteMany({ where: { id } });
  }
}

export function tryJobs(services: Services): JobHandlers {
  const { db, log, ownWork } = services;
  let tidyAt = 0;

  async function answerOf(request: TryRequest, signal: AbortSignal): Promise<Answer> {
    const tried = await orRefusal(() => tryEvaluator(services, request, signal));
    return tried instanceof ExpectedError ? { code: tried.code, message: tried.message } : { tried };
  }

  async function run({ id }: { id: string }, { signal }: JobRun): Promise<void> {
    const [row] = await db.pendingTry.updateManyAndReturn({ where: { id }, data: { taken: true } });
    if (!row) return;
    const answer = await whileWanted(
      async () => (await db.pendingTry.count({ where: { id } })) > 0,
      signal,
      (wanted) => answerOf(row.request as unknown as TryRequest, wanted),
    ).catch((error: unknown): Answer => {
      if (signal.aborted) throw error;
      // Somebody is waiting, and would not outlast the queue's retries.
      log.error({ err: error }, 'could not try an evaluator');
      return { message: "A worker failed to try an evaluator. That worker's log has the cause." };
    });
    if (answer === CANCELLED) return;
    await db.pendingTry.updateMany({ where: { id }, data: { answer: plainJson(answer) } });
    await notify(db, topicOf(id));
  }

  /** Removes the rows of an API that died while it waited. */
  async function sweep(): Promise<void> {
    if (Date.now() < tidyAt) return;
    tidyAt = Date.now() + TIDY_EVERY_MS;
    await db.$executeRaw`delete from pending_try where created_at < now() - interval '1 hour'`;
  }

  return ownWork ? {} : { waitingHandlers: handle(tryJob, run), sweep };
}
