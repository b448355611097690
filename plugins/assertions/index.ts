import {
  type Assertion,
  assertThresholdOf,
  defineEvaluator,
  type JsonObject,
  leavesOf,
  modelConfig,
  modelsAskedBy,
  parseAssertions,
  type Sample,
  z,
} from 'evalgraph/plugin';
import { compiles } from '../_shared/compiling.ts';
import { isBlank } from '../_shared/references.ts';
import { type AssertionResult, checkAll, combine, weightedMean } from './_results.ts';

const config = z.strictObject({
  assert: z
    .array(z.record(z.string(), z.json()))
    .superRefine(compiles(parseAssertions))
    .default([])
    .describe("Assertions for every item, checked before the item's own."),
  ignore: z
    .union([z.string().transform((type) => [type]), z.array(z.string())])
    .default([])
    .describe('Types to leave out, such as those with no counterpart. Otherwise their items are errors.'),
  run_code: z
    .boolean()
    .default(false)
    .describe("Run the dataset's `javascript`, `python` and `transform` code, in a subprocess that is no sandbox."),
  ...modelConfig,
});

/** A promptfoo cell that names no type is stored as the expected output, and means `equals`. */
function assertionsOf({ metadata, expectedOutput = null }: Sample): Assertion[] {
  const own = parseAssertions(metadata.assert);
  if (own.length > 0 || isBlank(expectedOutput)) return own;
  const value = typeof expectedOutput === 'string' ? expectedOutput.trim() : expectedOutput;
  return parseAssertions([{ type: 'equals', value }]);
}

const flattened = (results: AssertionResult[]): AssertionResult[] =>
  results.flatMap((result) => [result, ...flattened(result.assertions ?? [])]);

/** The weighted mean under each `metric` name. A weight of 0 keeps an assertion out of the score, not out of these. */
function namedScores(results: AssertionResult[]): Record<string, number> | undefined {
  const named = flattened(results).filter(({ metric, passed }) => metric !== undefined && passed !== undefined);
  const means = [...new Set(named.map(({ metric }) => metric))].map((name) => [
    name,
    weightedMean(
      named.filter(({ metric }) => metric === name).map(({ score, weight }) => ({ score, weight: weight || 1 })),
    ),
  ]);
  return means.length > 0 ? Object.fromEntries(means) : undefined;
}

export default defineEvaluator({
  kind: 'assertions',
  version: '1.0.0',
  description: "Checks the output against the item's own list of assertions, in promptfoo's format.",
  config,
  trustedKeys: ['assert', 'assert_threshold'],
  // The evaluation core adds the models that the items' assertions ask.
  uses({ assert, ignore, run_code }) {
    const types = leavesOf(parseAssertions(assert)).map(({ name }) => name);
    return [...modelsAskedBy(types, ignore), ...(run_code ? (['exec'] as const) : [])];
  },
  async evaluate(sample, context) {
    const { config } = context;
    const shared = parseAssertions(config.assert);
    const assertions = [
      ...shared,
      ...(shared.length > 0 ? parseAssertions(sample.metadata.assert) : assertionsOf(sample)),
    ];
    if (assertions.length === 0) return { skip: 'The item has no assertions.' };

    // An application that only called tools has said nothing.
    const results = await checkAll(assertions, { ...sample, output: sample.output ?? '' }, context, config);
    const outcome = combine(results, assertThresholdOf(sample.metadata));
    if (!outcome) return { skip: "The item's assertions are all ignored or have a weight of 0." };
    return {
      score: outcome.score,
      passed: outcome.passed,
      explanation: outcome.reason,
      metrics: namedScores(results),
      metadata: { assertions: results } as JsonObject,
    };
  },
});
