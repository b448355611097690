import { defineEvaluator, type Verdict, z } from 'evalgraph/plugin';

function atMost(limit: number, value: number, name: string, unit: string): Verdict {
  // A cost is often a sum, and 0.1 + 0.2 must be within a limit of 0.3.
  const passed = value <= limit * (1 + 1e-12);
  const explanation = passed ? undefined : `${value} ${unit} is over the limit of ${limit} ${unit}.`;
  return { passed, explanation, metadata: { [name]: value } };
}

const latency = defineEvaluator({
  kind: 'latency',
  version: '1.0.0',
  description: 'Passes when the application answered within `max_ms`.',
  config: z.strictObject({
    max_ms: z.number().nonnegative().describe('The longest time that passes, in milliseconds.'),
  }),
  needs: ['latencyMs'],
  evaluate: ({ latencyMs }, { config }) => atMost(config.max_ms, latencyMs, 'latency_ms', 'ms'),
});

const cost = defineEvaluator({
  kind: 'cost',
  version: '1.0.0',
  description: 'Passes when the output cost at most `max_usd`.',
  config: z.strictObject({
    max_usd: z.number().nonnegative().describe('The highest cost that passes, in US dollars.'),
  }),
  needs: ['costUsd'],
  evaluate: ({ costUsd }, { config }) => atMost(config.max_usd, costUsd, 'cost_usd', 'USD'),
});

const tokenUsage = defineEvaluator({
  kind: 'token_usage',
  version: '1.0.0',
  description: 'Passes when the output took at most `max_tokens`, input and output together.',
  config: z.strictObject({ max_tokens: z.number().int().nonnegative().describe('The most tokens that pass.') }),
  needs: ['tokens'],
  evaluate({ tokens: { input, output, total } }, { config }) {
    const used = total ?? (input === undefined || output === undefined ? undefined : input + output);
    if (used === undefined)
      return { skip: 'The output records neither total tokens nor both input and output tokens.' };
    return atMost(config.max_tokens, used, 'total_tokens', 'tokens');
  },
});

export default [latency, cost, tokenUsage];
