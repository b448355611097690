// The evaluation core. Experiments, arenas, live scoring and the SDK all get their results from here.

import { cleanText } from '../base/clean.ts';
import { extended } from '../base/objects.ts';
import type { Sample } from '../plugin/index.ts';
import type { Halted, Result, RunResult } from '../plugin-host/types.ts';
import { type Part, sharedReader } from './large-parts.ts';
import { againstBaseline, pairwiseThreshold } from './pairwise.ts';
import type { Subject } from './sample.ts';

/** An evaluator with its config, models and budget settled, so that it only lacks samples. */
export interface ReadyEvaluator {
  threshold: number | null;
  /** It scores each subject against that subject's `baseline`. */
  pairwise?: boolean;
  /** Gives one entry for each sample, before the pass rule is applied. */
  run(samples: Sample[], signal?: AbortSignal): Promise<(Result | Halted)[]>;
  /** The large parts that each sample's plugin asks for. It leaves out the samples that take none. */
  partsFor?(samples: Sample[]): Promise<Map<Sample, Part[]>>;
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

function evaluateAlone(
  evaluators: ReadyEvaluator[],
  subjects: Subject[],
  signal?: AbortSignal,
): Promise<(Result | Halted)[][]> {
  const samples = samplesOf(subjects);
  const withParts = sharedReader();
  return Promise.all(
    evaluators.map(async ({ run, threshold, partsFor }) => {
      const asked = await partsFor?.(samples);
      const loaded = await Promise.all(
        subjects.map((subject) => {
          const parts = asked?.get(subject.sample);
          return parts ? withParts(subject, parts) : subject;
        }),
      );
      // Evaluators that are given the same list share the work of serialising it.
      const results = cleanText(await run(asked?.size ? samplesOf(loaded) : samples, signal)).values();
      return loaded.map(({ failure, error }): Result | Halted => {
        if (error !== undefined) return { status: 'ERROR', explanation: error };
        if (failure !== undefined) return zeroFor(failure);
        const result = results.next().value;
        if (!result) throw new Error('An evaluator gave fewer results than it was given samples.');
        return result.status === 'SCORED' ? extended(result, { passed: passes(result, threshold) }) : result;
      });
    }),
  );
}

/** Gives `results[e][s]` for evaluator `e` and subject `s`. Evaluators never see a subject that failed. */
export async function evaluate(
  evaluators: ReadyEvaluator[],
  subjects: Subject[],
  signal?: AbortSignal,
): Promise<(Result | Halted)[][]> {
  const others = evaluators.filter(({ pairwise }) => !pairwise);
  const ofOthers = evaluateAlone(others, subjects, signal);
  return Promise.all(
    evaluators.map(async (evaluator) => {
      if (!evaluator.pairwise) return (await ofOthers)[others.indexOf(evaluator)] ?? [];
      const ready = { ...evaluator, threshold: pairwiseThreshold(evaluator.threshold) };
      return againstBaseline(subjects, async (contested) => (await evaluateAlone([ready], contested, signal)).flat());
    }),
  );
}

/** The experiment metrics that a run evaluator's result gives, under the evaluator's name. */
export function figuresOf(name: string, result: RunResult): { name: string; value: number }[] {
  if (result.status !== 'SCORED') return [];
  const parts = Object.entries(result.metrics ?? {}).map(([key, value]) => ({ name: `${name}.${key}`, value }));
  return result.value === undefined ? parts : [{ name, value: result.value }, ...parts];
}
