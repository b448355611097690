// An arena's matches: every two of its models are compared on every case, by a pairwise evaluator.
import { badInput, limitExceeded } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { checkKeys, checkPriced, type Pin, pinPlugin, type Runtime } from '../../evaluation/pin.ts';

/** The name of the run that holds one match. It belongs to the later model, and the earlier one is its baseline. */
export const HEAD_TO_HEAD = 'head_to_head';

/** The name of the figure that weights use. */
export const WIN_RATE = 'win_rate';

/** The number of matches grows with the square: 20 models make 190. */
export const MAX_MATCHED_MODELS = 20;

export type PairwiseSettings = { kind: string; config: JsonObject };

export const pairwiseSettingsOf = (given: { kind?: string | null; config?: JsonObject }): PairwiseSettings => ({
  kind: given.kind ?? 'pairwise',
  config: given.config ?? {},
});

/** Each model with every one before it. */
export const matchesOf = <Entry>(entries: Entry[]): { baseline: Entry; candidate: Entry }[] =>
  entries.flatMap((candidate, at) => entries.slice(0, at).map((baseline) => ({ baseline, candidate })));

export function checkMatchedModels(count: number): void {
  if (count < 2) throw badInput('A pairwise ranking needs at least two models.');
  if (count > MAX_MATCHED_MODELS)
    throw limitExceeded(`A pairwise ranking takes at most ${MAX_MATCHED_MODELS} models, since each meets every other.`);
}

/** Says why the matches could not be judged, before any model is paid. With `capped`, a budget is to hold. */
export async function pinMatches(runtime: Runtime, { kind, config }: PairwiseSettings, capped: boolean): Promise<Pin> {
  const pin = await pinPlugin(runtime, kind, config);
  if (!pin.pairwise) throw badInput(`${kind} does not compare two answers: it has no baselineOutput in its needs.`);
  if (capped) await checkPriced(runtime, pin, kind);
  checkKeys(runtime, [pin]);
  return pin;
}
