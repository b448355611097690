// The evaluation core. Experiments, arenas, live scoring and the SDK all get their results from here.
import { cleanText } from '../base/clean.ts';
import { ExpectedError, orRefusal } from '../base/errors.ts';
import type { Sample } from '../plugin/sample.ts';
import type { Halted, Result, RunResult } from '../plugin-host/types.ts';
import type { Subject } from './sample.ts';

/** An evaluator with its config, models and budget settled, so that it only lacks samples. */
export interface ReadyEvaluator {
  threshold: number | null;
  /** Gives one entry for each sample, before the pass rule is applied. */
  run(samples: Sample[], signal?: AbortSignal): Promise<(Result | Halted)[]>;
  /** Picks the samples that go to a plugin with `spans` in its `needs`. */
  needingSpans?(samples: Sample[]): Promise<Sample[]>;
}

/**
 * The one pass rule. A result fails if its evaluator failed it, or if its score is under the threshold.
 * With neither a verdict nor a threshold, any score above 0 passes.
 */
export function passes({ score, passed }: { score: number; passed?: boolean }, threshold: number | null): boolean {
  if (passed === false || (threshold !== null && score < threshold - 1e-9)) return false;
  return passed === true || threshold !== null || score > 0;
}

/** The application's failure is a score, whatever the evaluator. */
export const zeroFor = (failure: string): Result => ({
  status: 'SCORED',
  score: 0,
  passed: false,
  missing: true,
  explanation: failure,
});

const samplesOf = (subjects: Subject[]): Sample[] =>
  subjects.flatMap(({ sample, failure, error }) => ((failure ?? error) === undefined ? sample : []));

async function withSpans(subject: Subject): Promise<Subject> {
  const spans = await orRefusal(() => subject.loadSpans?.());
  if (spans instanceof ExpectedError) return { ...subject, error: spans.message };
  return { ...subject, sample: { ...subject.sample, spans } };
}

/** Gives `results[e][s]` for evaluator `e` and subject `s`. Evaluators never see a subject that failed. */
export function evaluate(
  evaluators: ReadyEvaluator[],
  subjects: Subject[],
  signal?: AbortSignal,
): Promise<(Result | Halted)[][]> {
  const samples = samplesOf(subjects);
  return Promise.all(
    evaluators.map(async ({ run, threshold, needingSpans }) => {
      const needing = new Set(await needingSpans?.(samples));
      const loaded = await Promise.all(subjects.map((one) => (needing.has(one.sample) ? withSpans(one) : one)));
      // Evaluators that are given the same list share the work of serialising it.
      const results = cleanText(await run(needing.size > 0 ? samplesOf(loaded) : samples, signal)).values();
      return loaded.map(({ failure, error }): Result | Halted => {
        if (error !== undefined) return { status: 'ERROR', explanation: error };
        if (failure !== undefined) return zeroFor(failure);
        const result = results.next().value;
        if (!result) throw new Error('An evaluator gave fewer results than it was given samples.');
        return result.status === 'SCORED' ? { ...result, passed: passes(result, threshold) } : result;
      });
    }),
  );
}

/** The experiment metrics that a run evaluator's result gives, under the evaluator's name. */
export function figuresOf(name: string, result: RunResult): { name: string; value: number }[] {
  if (result.status !== 'SCORED') return [];
  const parts = Object.entries(result.metrics ?? {}).map(([key, value]) => ({ name: `${name}.${key}`, value }));
  return result.value === undefined ? parts : [{ name, value: result.value }, ...parts];
}
