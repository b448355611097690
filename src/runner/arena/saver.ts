import { groupBy } from '../../base/lists.ts';
import type { TaskOutput } from '../attempt.ts';
import { Outbox } from '../outbox.ts';
import { type ResultRecord, resultOf } from '../results.ts';
import type { Game } from './play.ts';

export const ACCURACY = 'accuracy';

export type OutputRecord = TaskOutput & { itemKey: string; trial: number };

export interface Store {
  outputs(key: string, outputs: OutputRecord[]): Promise<unknown>;
  /** Also called with none after a failed output, which is what gives that its 0. */
  results(key: string, results: ResultRecord[]): Promise<unknown>;
}

/** One queue for outputs and results, so that a result never arrives before its output. */
export function saverTo(store: Store): Pick<Game, 'saveOutput' | 'saveResult'> & { flush(): Promise<void> } {
  const outbox = new Outbox<{ key: string; output?: OutputRecord; result?: ResultRecord }>(async (entries) => {
    for (const [key, own] of groupBy(entries, (entry) => entry.key)) {
      const [outputs, results] = [own.flatMap(({ output }) => output ?? []), own.flatMap(({ result }) => result ?? [])];
      if (outputs.length > 0) await store.outputs(key, outputs);
      if (results.length > 0 || outputs.some(({ output }) => output == null)) await store.results(key, results);
    }
  });
  return {
    saveOutput({ key, trial, testCase }, output) {
      outbox.add({ key, output: { ...output, itemKey: testCase.key, trial } });
      return outbox.ready();
    },
    saveResult({ key, trial, testCase }, outcome) {
      outbox.add({ key, result: resultOf({ key: testCase.key, trial }, outcome) });
      return outbox.ready();
    },
    flush: () => outbox.flush(),
  };
}
