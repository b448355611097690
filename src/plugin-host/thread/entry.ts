// What each thread of the pool runs.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { BATCH_CHARACTERS, LINGER_MS, SLICE_MS, WATCH_INTERVAL_MS } from '../limits.ts';
import { type Resumption, Slot, Stage, type ThreadBatch } from '../protocol.ts';
import { Attempt, catchStrayFaults, type Work } from './attempt.ts';
import { prepare } from './tasks.ts';

catchStrayFaults();

const pendingTimers = (): number =>
  process.getActiveResourcesInfo().filter((type) => type === 'Timeout' || type === 'Immediate').length;

/** Starts or resumes an item. The promise is there only if the item's turn does not end at once. */
type StartTurn = (item: string) => [Attempt | undefined, Promise<void> | undefined];

const resume: StartTurn = (item) => {
  const { ticket, ...resumption }: Resumption = JSON.parse(item);
  const attempt = Attempt.takeWaiting(ticket);
  return [attempt, attempt?.resume(resumption)];
};

async function prepareTurns({ task, timeoutMs }: ThreadBatch): Promise<StartTurn> {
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
  const startTurn = await prepareTurns(batch);

  const timersBefore = pendingTimers();
  const sliceEnd = performance.now() + SLICE_MS;
  const attempts: (Attempt | undefined)[] = [];
  const cancelled = (): boolean => Atomics.load(progress, Slot.cancelled) === 1;
  // Unreferenced, so that it is not counted among the timers that items leave behind.
  const watch = setInterval(() => cancelled() && attempts.at(-1)?.cancel(), WATCH_INTERVAL_MS).unref();
  let characters = 0;
  for (const [index, item] of items.entries()) {
    const undisturbed = pendingTimers() === 0;
    Atomics.store(progress, Slot.position, index);
    Atomics.store(progress, Slot.alone, 1);
    const [attempt, waiting] = startTurn(item);
    attempts.push(attempt);
    if (waiting) {
      // While this item waits, a timer that an earlier one left can run, and may be what hangs the thread.
      Atomics.store(progress, Slot.alone, Number(undisturbed));
      await waiting;
    }
    characters += attempt?.characters ?? 0;
    if (performance.now() > sliceEnd || characters > BATCH_CHARACTERS || cancelled()) break;
  }
  clearInterval(watch);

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
