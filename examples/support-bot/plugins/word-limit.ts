import { asText, defineEvaluator, z } from 'evalgraph/plugin';

export default defineEvaluator({
  kind: 'word_limit',
  version: '1.0.0',
  description: 'Passes when the answer has at most `max` words.',
  config: z.object({ max: z.number().int().positive().default(100) }),
  evaluate({ output }, { config }) {
    const words = asText(output).split(/\s+/).length;
    return { passed: words <= config.max, explanation: `${words} words.`, metrics: { words } };
  },
});
