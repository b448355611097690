import { defineEvaluator, type Sample, z } from 'evalgraph/plugin';
import { callsOf } from './_calls.ts';
import { amongKnownTools, checkSpelling, ignoreTools, isAmong, knownTools } from './_names.ts';

/** Calls that a model makes together are one message. One that only calls ignored tools is no step. */
function assistantMessages({ transcript }: Sample, ignored: string[]): number {
  if (!transcript) throw new Error('The output has no transcript, so its messages cannot be counted.');
  return transcript.filter(
    ({ role, toolCalls }) => role === 'assistant' && !toolCalls?.every(({ name }) => isAmong(ignored, name)),
  ).length;
}

export default defineEvaluator({
  kind: 'step_limit',
  version: '1.0.0',
  description: 'Passes when the application took at most `max_steps` steps, and records how many it took.',
  config: z
    .strictObject({
      max_steps: z.int().min(0).describe('The most steps that pass.'),
      count: z.enum(['tool_calls', 'assistant_messages']).default('tool_calls').describe('What a step is.'),
      ignore_tools: ignoreTools,
      known_tools: knownTools,
    })
    .superRefine(amongKnownTools(({ ignore_tools }) => ignore_tools)),
  reads: ({ count }) => (count === 'assistant_messages' ? ['transcript'] : []),
  betterWhen: { steps: 'lower' },
  evaluate(sample, { config }) {
    const { max_steps, count, ignore_tools } = config;
    if (!config.known_tools) checkSpelling(ignore_tools, sample);
    // This comes first for either count, since a bare answer would otherwise pass as one message.
    const calls = callsOf(sample, ignore_tools);
    const steps = count === 'tool_calls' ? calls.length : assistantMessages(sample, ignore_tools);
    const passed = steps <= max_steps;
    const explanation = `The application took ${steps} ${steps === 1 ? 'step' : 'steps'}. The limit is ${max_steps}.`;
    return { passed, metrics: { steps }, explanation: passed ? undefined : explanation };
  },
});
