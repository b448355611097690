// An arena's scorers, as a config of the by_eval_type evaluator.
import { badInput, ExpectedError, orRefusal, Problems } from '../../base/errors.ts';
import { canonicalJson, type JsonObject } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import { arenaConfigOf, type ScorerSettings } from '../../evaluation/arena-config.ts';
import { modelsForItems } from '../../evaluation/assertions.ts';
import { choiceFor, pinChoice } from '../../evaluation/by-eval-type.ts';
import { checkPriced, type Pin, type Runtime } from '../../evaluation/pin.ts';
import type { ArenaCase } from './cases.ts';

/** The name of the run that scores each of an arena's experiments. */
export const ACCURACY = 'accuracy';

const NEED_A_REFERENCE = ['exact_match', 'contains', 'regex', 'classification', 'numeric', 'json_match', 'semantic'];

/**
 * Reports every case that could not be scored, before any model is paid. Gives a pin for each way of scoring.
 * With `capped`, a budget is to hold, so every judge needs a price. With `pairwise`, the models are compared with each
 * other, so a case needs no reference unless someone chose a scorer for it.
 */
export async function checkScorers<Case extends ArenaCase>(
  runtime: Runtime,
  { scorers, capped, pairwise }: { scorers: ScorerSettings; capped: boolean; pairwise?: boolean },
  cases: Iterable<Case> | AsyncIterable<Case>,
  placeOf: (testCase: Case) => string,
): Promise<Pin[]> {
  const config = arenaConfigOf(scorers);
  const { plugins } = await runtime.plugins.catalog();
  const problems = new Problems();
  const reported = new Set<string>();
  const pins = new Map<string, Pin | ExpectedError>();

  async function pinCase(choice: { kind: string; config: JsonObject }, testCase: Case): Promise<Pin> {
    if (choice.kind === 'semantic' && choice.config.embedding !== undefined)
      throw badInput('semantic takes no embedding function here. Name an embedding model as "model".');
    const pin = await pinChoice(runtime, choice, [testCase]);
    if (capped) await checkPriced(runtime, pin, pin.kind);
    return pin;
  }

  for await (const testCase of cases) {
    const choice = choiceFor(config, testCase);
    if (!choice) continue;
    const key = canonicalJson([choice, modelsForItems(choice.kind, choice.config, [testCase])]);
    const pin = pins.get(key) ?? (await orRefusal(() => pinCase(choice, testCase)));
    pins.set(key, pin);
    if (pin instanceof ExpectedError) {
      if (!reported.has(pin.message)) problems.add(placeOf(testCase), pin.message);
      reported.add(pin.message);
      continue;
    }
    const needsReference =
      plugins.some(({ kind, needs }) => kind === pin.kind && needs.includes('expectedOutput')) ||
      (NEED_A_REFERENCE.includes(pin.kind) && (pin.config.pattern ?? pin.config.substring) === undefined);
    const isOpenEnded = pairwise && !scorers.default && !testCase.evalType?.trim();
    if (needsReference && testCase.expectedOutput === null && !isOpenEnded)
      problems.add(placeOf(testCase), `it has no reference, which ${pin.kind} needs.`);
  }
  const kinds = plugins.map(({ kind }) => kind);
  for (const kind of Object.keys(scorers.options ?? {}).filter((named) => !kinds.includes(named)))
    problems.add("The scorers' options", `there is no scorer "${kind}".${didYouMean(kind, kinds)}`);
  problems.throwIfAny();
  return [...pins.values()].filter((pin): pin is Pin => !(pin instanceof ExpectedError));
}
