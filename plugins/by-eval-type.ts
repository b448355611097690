import { defineEvaluator, z } from 'evalgraph/plugin';

// A plugin cannot call another, so the evaluation core does the scoring. This file declares the kind and its config.
export default defineEvaluator({
  kind: 'by_eval_type',
  version: '1.0.0',
  description: "Scores each item with the kind of evaluator that its eval_type names, and the item's own params.",
  config: z.strictObject({
    default: z.string().min(1).optional().describe('The kind for items that name none. Without it they are skipped.'),
    options: z
      .record(z.string(), z.record(z.string(), z.json()))
      .default({})
      .describe("A config for each kind. An item's metadata.params are laid over it."),
    pass_mark: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe('The score that passes, for the kinds that give a score but no verdict.'),
    recorded_verdicts: z
      .boolean()
      .default(false)
      .describe("Takes the verdict and the metrics that an arena's hooks and targets recorded with an output."),
  }),
  trustedKeys: ['params', 'verdict'],
  evaluate() {
    throw new Error('by_eval_type runs only as part of a scoring.');
  },
});
