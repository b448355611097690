// Gives an experiment's slots to the task runner: the user's task, and the evaluators of the user's program.

import type { Json } from '../../base/json.ts';
import { counted } from '../../base/words.ts';
import { attemptTask, type TaskOutput } from '../../runner/attempt.ts';
import { runTasks, type TaskRun } from '../../runner/run-tasks.ts';
import { createProgress } from '../progress.ts';
import type { Named, Session } from '../session.ts';
import type { EarlyStopWatch } from '../stop-early.ts';
import type { LocalScoring } from './local-evaluators.ts';
import type { ExperimentOptions, TaskItem } from './options.ts';
import { saveOutputs } from './saving.ts';
import { isConversation } from './simulated-user.ts';
import { type SlotChoice, type StoredSlot, storedSlots } from './stored-slots.ts';

export const DEFAULT_CONCURRENCY = 8;
const DEFAULT_TIMEOUT_MS = 300_000;
const FRESH_FOR_MS = 1_800_000;
const DRAW_EVERY_MS = 100;

type SlotRun = Omit<TaskRun<StoredSlot>, 'saveOutputs' | 'onDone'>;

/** Runs the slots, and shows how far they are. */
export async function runWithProgress(session: Session, title: string, total: number, run: SlotRun): Promise<void> {
  const progress = await createProgress(title, session.quiet);
  let done = 0;
  let failed = 0;
  const drawing = setInterval(() => {
    const remark = failed ? counted(failed, 'failure') : '';
    progress.update([{ name: 'tasks', done, total: Math.max(total, done, 1), remark }], '');
  }, DRAW_EVERY_MS);
  await runTasks({
    ...run,
    saveOutputs: (experimentId, outputs) => saveOutputs(session.api, experimentId, outputs),
    onDone(_, { error }) {
      done++;
      failed += Number(error != null);
    },
  }).finally(() => {
    clearInterval(drawing);
    progress.end();
  });
}

/** Items are fetched long before a slow run reaches them, and the links to their media last an hour. */
async function withFreshLinks(session: Session, slot: StoredSlot): Promise<StoredSlot['item']> {
  const { experimentId, item } = slot;
  const expiring = item.mediaReferences.some(
    ({ media }) => media && Date.parse(media.urlExpiry) < Date.now() + FRESH_FOR_MS,
  );
  if (expiring)
    for await (const fresh of storedSlots(session, experimentId, { filter: { itemKey: item.key } })) return fresh.item;
  return item;
}

/** The task never sees the expected output, and gets a copy, so that it cannot change what the evaluators see. */
async function taskItemOf(session: Session, slot: StoredSlot): Promise<TaskItem> {
  const { key, input, context, metadata, tags, mediaReferences: all } = await withFreshLinks(session, slot);
  const mediaReferences = all
    .filter(({ field }) => field !== 'EXPECTED_OUTPUT')
    .map(({ media, ...reference }) => ({
      ...reference,
      media: media && { ...media, url: `${session.api.url}${media.url}` },
    }));
  return { ...structuredClone({ key, input, context, metadata, tags }), trial: slot.trial, mediaReferences };
}

/** Gives nothing if it was interrupted. */
type Attempt = (item: TaskItem, signal: AbortSignal) => Promise<TaskOutput | undefined>;

/** Throws if the task is a conversation that cannot be held. */
export async function prepareTask(
  session: Session,
  experimentId: string,
  options: ExperimentOptions<Json>,
): Promise<Attempt> {
  const { task, timeoutMs = DEFAULT_TIMEOUT_MS, maxCostUsd, resume } = options;
  if (isConversation(task)) {
    const conversations = new (await import('./conversations.ts')).Conversations(
      session,
      experimentId,
      task,
      maxCostUsd,
    );
    await conversations.check({ isNew: !resume });
    return (item, signal) => conversations.hold(item, timeoutMs, signal);
  }
  return (item, signal) => {
    const call = (signalOf: () => AbortSignal): unknown =>
      task(item, {
        get signal() {
          return signalOf();
        },
      });
    return attemptTask(call, timeoutMs, signal);
  };
}

interface Work {
  task: Attempt;
  signal: AbortSignal;
  scoring?: LocalScoring;
  /** Set when the run may stop early. */
  watch?: EarlyStopWatch;
}

/** Runs the task wherever an output is missing, failed or abandoned. With `scoring`, every output is scored, the earlier ones too. */
export async function runExperimentTasks(
  session: Session,
  experiment: Named & { due: number; total: number },
  options: ExperimentOptions<Json>,
  { task: attempt, signal, scoring, watch }: Work,
): Promise<void> {
  const { concurrency = DEFAULT_CONCURRENCY, tracing = true } = options;
  const tracer = tracing ? new (await import('./tracing.ts')).ItemTracer(session, experiment.name) : undefined;
  const choice: SlotChoice = scoring
    ? { forScoring: true, baselineId: scoring.baselineId }
    : { filter: { status: ['MISSING', 'FAILED', 'ABANDONED'] } };
  const slots = storedSlots(session, experiment.id, { ...choice, shuffled: watch !== undefined });

  async function task(slot: StoredSlot) {
    const item = await taskItemOf(session, slot);
    // As a trace's input, a scenario would read as something that the user said.
    const traced = isConversation(options.task) ? { ...item, input: null } : item;
    return tracer ? tracer.trace(traced, () => attempt(item, signal)) : attempt(item, signal);
  }

  const total = scoring ? experiment.total : experiment.due;
  await runWithProgress(session, `Running ${experiment.name}`, total, {
    slots: watch?.pace(slots, concurrency) ?? slots,
    concurrency,
    signal,
    task,
    scoring,
  }).finally(() => tracer?.close());
}
