// What each thread of the pool runs.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { BATCH_CHARACTERS, LINGER_MS, SLICE_MS } from '../limits.ts';
import { type Resumption, Slot, Stage, type ThreadBatch } from '../protocol.ts';
import { Attempt, catchStrayFaults, type Work } from './attempt.ts';
import { prepare } from './tasks.ts';

catchStrayFaults();

const pendingTimers = (): number =>
  process.getActiveResourcesInfo().filter((type) => type === 'Timeout' || type === 'Immediate').length;

type Begin = (item: string) => [Attempt | undefined, Promise<void> | undefined];

const resume: Begin = (item) => {
  const { ticket, ...resumption }: Resumption = JSON.parse(item);
  const attempt = Attempt.withTicket(ticket);
  return [attempt, attempt?.resume(resumption)];
};

async function beginnerOf({ task, timeoutMs }: ThreadBatch): Promise<Begin> {
  if (task.type === 'resume') return resume;
  const work = await prepare(task).catch(
    (error): Work =>
      () => {
        throw error;
      },
  );
  return (item) => {
    const attempt = new Attempt(timeoutMs);
    return [attempt, attempt.run(work, item)];
  };
}

/** Gives a turn to as many items as fit in a slice of time, and a JSON list of their `Step`s. */
export default async function runBatch(batch: ThreadBatch): Promise<string> {
  const { items, progress, lane } = batch;
  Atomics.store(progress, Slot.position, Stage.preparing);
  const begin = await beginnerOf(batch);

  const timersBefore = pendingTimers();
  const sliceEnd = performance.now() + SLICE_MS;
  const attempts: (Attempt | undefined)[] = [];
  let characters = 0;
  for (const [index, item] of items.entries()) {
    const undisturbed = pendingTimers() === 0;
    Atomics.store(progress, Slot.position, index);
    Atomics.store(progress, Slot.alone, 1);
    const [attempt, waiting] = begin(item);
    attempts.push(attempt);
    if (waiting) {
      // While this item waits, a timer that an earlier one left can run, and may be what hangs the thread.
      Atomics.store(progress, Slot.alone, Number(undisturbed));
      await waiting;
    }
    characters += attempt?.characters ?? 0;
    if (performance.now() > sliceEnd || characters > BATCH_CHARACTERS) break;
  }

  Atomics.store(progress, Slot.position, Stage.lingering);
  await linger(timersBefore);
  return `[${attempts.map((attempt) => attempt?.report(lane) ?? '{"lost":true}').join()}]`;
}

/** Lets stray rejections and short timers surface while their items can still be charged, and output reach the log. */
async function linger(timersBefore: number): Promise<void> {
  const end = performance.now() + LINGER_MS;
  const printing = (): boolean => process.stdout.writableLength + process.stderr.writableLength > 0;
  await nextTurn();
  while ((pendingTimers() > timersBefore || printing()) && performance.now() < end) await sleep(2);
}
