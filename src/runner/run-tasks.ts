// The one task runner. The SDK and both kinds of arena get their outputs through it.
import { groupBy } from '../base/lists.ts';
import { evaluate, type ReadyEvaluator } from '../evaluation/evaluate.ts';
import {
  type BaselineSide,
  hasFailed,
  type OutputContent,
  type Subject,
  subjectOf,
  type TestCase,
  withTranscriptRead,
} from '../evaluation/sample.ts';
import { withOwnCalls } from '../formats/messages/history.ts';
import type { Result } from '../plugin-host/types.ts';
import { Outbox } from './outbox.ts';
import { type ResultInput, resultInputOf } from './results.ts';
import { runEach } from './run-each.ts';

/** One item in one trial of one experiment. */
export interface Slot {
  experimentId: string | number;
  item: TestCase;
  trial: number;
  /** An output that was stored earlier, and lacks only its results. */
  output?: OutputContent;
  /** For pairwise evaluators. */
  baseline?: BaselineSide;
}

export type OutputInput = OutputContent & { itemKey: string; trial: number };

export interface TaskRun<Due extends Slot> {
  slots: AsyncIterable<Due>;
  concurrency: number;
  /** No more tasks begin once it fires. Those under way are still stored. */
  signal: AbortSignal;
  /** Gives nothing for a task that was interrupted, or is no longer wanted. */
  task(slot: Due): Promise<OutputContent | undefined>;
  saveOutputs(experimentId: Due['experimentId'], outputs: OutputInput[]): Promise<unknown>;
  /** For evaluators that only this process has. The server's evaluators follow the stored outputs by themselves. */
  scoring?: {
    evaluators: (ReadyEvaluator & { name: string })[];
    /** For where the stored output may hold more than the task gave. `stored` resolves once it is saved. */
    subjectOf?(slot: Due, output: OutputContent, stored: () => Promise<void>): Promise<Subject>;
    /** Breaks off the evaluators that are at work. */
    signal?: AbortSignal;
    /** Also called with no results after a failed output, because that call gives the output its 0. */
    saveResults(experimentId: Due['experimentId'], name: string, results: ResultInput[]): Promise<unknown>;
  };
  onDone?(slot: Due, output: OutputContent, results: Result[]): unknown;
}

interface Unsaved<Due extends Slot> {
  experimentId: Due['experimentId'];
  output?: OutputInput;
  metric?: string;
  result?: ResultInput;
}

/** One queue carries outputs and results, so that a result never arrives before its output. */
function outboxFor<Due extends Slot>({ saveOutputs, scoring }: TaskRun<Due>): Outbox<Unsaved<Due>> {
  return new Outbox(async (batch) => {
    for (const [experimentId, entries] of groupBy(batch, (entry) => entry.experimentId)) {
      const outputs = entries.flatMap(({ output }) => output ?? []);
      if (outputs.length > 0) await saveOutputs(experimentId, outputs);
      for (const { name } of scoring?.evaluators ?? []) {
        const results = entries.flatMap(({ metric, result }) => (metric === name && result) || []);
        if (results.length > 0 || outputs.some(hasFailed)) await scoring?.saveResults(experimentId, name, results);
      }
    }
  });
}

/** Runs each slot's task and scores its output at once. If an evaluator cannot go on, it stops and gives the reason. */
export async function runTasks<Due extends Slot>(run: TaskRun<Due>): Promise<{ haltReason?: string }> {
  const { scoring, concurrency } = run;
  const outbox = outboxFor(run);
  const halt = new AbortController();

  async function score(slot: Due, output: OutputContent): Promise<Result[]> {
    if (!scoring || hasFailed(output)) return [];
    const { experimentId, item, trial, baseline } = slot;
    const { evaluators, signal } = scoring;
    const whole = withOwnCalls(withTranscriptRead(output), item.input);
    const subject = (await scoring.subjectOf?.(slot, whole, () => outbox.sent())) ?? subjectOf(item, whole, trial);
    const byEvaluator = await evaluate(evaluators, [{ ...subject, baseline }], signal).catch((error: unknown) =>
      signal?.aborted ? [] : Promise.reject(error),
    );
    return byEvaluator.flat().flatMap((result, at) => {
      if (result.status === 'HALTED') {
        halt.abort(result.explanation);
        return [];
      }
      outbox.add({ experimentId, metric: evaluators[at]?.name, result: resultInputOf(item.key, trial, result) });
      return result;
    });
  }

  await runEach(run.slots, { concurrency, signal: AbortSignal.any([run.signal, halt.signal]) }, async (slot) => {
    await outbox.ready();
    const { experimentId, item, trial } = slot;
    const output = slot.output ?? (await run.task(slot));
    if (!output) return;
    if (!slot.output) outbox.add({ experimentId, output: { ...output, itemKey: item.key, trial } });
    const results = await score(slot, output);
    await run.onDone?.(slot, output, results);
  }).finally(() => outbox.flush());
  return { haltReason: halt.signal.reason };
}
