// An API that leaves jobs to workers may have no keys or secrets, so a worker makes the try for it. The request
// and its answer pass through a row that is deleted as soon as the answer has been read.
import { conflict, type ErrorCode, ExpectedError, orRefusal } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { notify } from '../../db/notifications.ts';
import type { Services } from '../../graphql/context.ts';
import { CANCELLED, whileWanted } from '../../jobs/cancellation.ts';
import { type Handlers, handle, type JobHandlers, type JobRun, type JobType, jobType } from '../../jobs/queue.ts';
import { tryEvaluator } from './try-evaluator.ts';

/** Long enough for a busy worker to free a slot. */
const WAIT_FOR_WORKER_MS = 30_000;
const WAIT_FOR_ANSWER_MS = 600_000;
const TIDY_EVERY_MS = 600_000;

type Answer<Tried> = { tried: Tried } | { code?: ErrorCode; message: string };

/** Something that a caller waits for, and that needs the keys or the plugins. Both types must be plain JSON. */
export interface Try<Request, Tried> {
  job: JobType<{ id: string }>;
  /** What is tried, as in "an evaluator". */
  what: string;
  run(services: Services, request: Request, signal?: AbortSignal): Promise<Tried>;
}

export const evaluatorTry = { job: jobType<{ id: string }>('try_evaluator'), what: 'an evaluator', run: tryEvaluator };

const topicOf = (id: string): string => `try ${id}`;
const plainJson = (value: object): JsonObject => JSON.parse(JSON.stringify(value));

/** Makes the try in this process if it runs jobs, and otherwise on a worker. */
export async function makeTry<Request extends { projectId?: number }, Tried>(
  services: Services,
  kind: Try<Request, Tried>,
  request: Request,
): Promise<Tried> {
  const { db, notifications, leavesJobs } = services;
  if (!leavesJobs) return kind.run(services, request);
  const id = crypto.randomUUID();
  await db.$transaction(async (tx) => {
    await tx.pendingTry.create({ data: { id, request: plainJson(request) } });
    await kind.job.enqueue(tx, [{ payload: { id }, projectId: request.projectId }]);
  });
  const since = Date.now();
  async function read(): Promise<{ answer?: Answer<Tried> } | null> {
    const row = await db.pendingTry.findUnique({ where: { id }, select: { taken: true, answer: true } });
    if (!row || row.answer) return row && { answer: row.answer as unknown as Answer<Tried> };
    if (Date.now() - since < (row.taken ? WAIT_FOR_ANSWER_MS : WAIT_FOR_WORKER_MS)) return {};
    const message = row.taken
      ? `The worker gave no answer within ${WAIT_FOR_ANSWER_MS / 60_000} minutes.`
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

export function tryHandlers<Request, Tried>(services: Services, kind: Try<Request, Tried>): Handlers {
  const { db, log, ownWork } = services;

  async function answerOf(request: Request, signal: AbortSignal): Promise<Answer<Tried>> {
    const tried = await orRefusal(() => kind.run(services, request, signal));
    return tried instanceof ExpectedError ? { code: tried.code, message: tried.message } : { tried };
  }

  async function run({ id }: { id: string }, { signal }: JobRun): Promise<void> {
    const [row] = await db.pendingTry.updateManyAndReturn({ where: { id }, data: { taken: true } });
    if (!row) return;
    const answer = await whileWanted(
      async () => (await db.pendingTry.count({ where: { id } })) > 0,
      signal,
      (wanted) => answerOf(row.request as Request, wanted),
    ).catch((error: unknown): Answer<Tried> => {
      if (signal.aborted) throw error;
      // Somebody is waiting, and would not outlast the queue's retries.
      log.error({ err: error }, `could not try ${kind.what}`);
      return { message: `A worker failed to try ${kind.what}. That worker's log has the cause.` };
    });
    if (answer === CANCELLED) return;
    await db.pendingTry.updateMany({ where: { id }, data: { answer: plainJson(answer) } });
    await notify(db, topicOf(id));
  }

  return ownWork ? {} : handle(kind.job, run);
}

export function tryJobs(services: Services): JobHandlers {
  const { db, ownWork } = services;
  let tidyAt = 0;

  /** Removes the rows of an API that died while it waited. */
  async function sweep(): Promise<void> {
    if (Date.now() < tidyAt) return;
    tidyAt = Date.now() + TIDY_EVERY_MS;
    await db.$executeRaw`delete from pending_try where created_at < now() - interval '1 hour'`;
  }

  return ownWork ? {} : { waitingHandlers: tryHandlers(services, evaluatorTry), sweep };
}
