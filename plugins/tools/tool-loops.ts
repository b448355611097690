import { asText, type ChatMessage, defineEvaluator, z } from 'evalgraph/plugin';
import { type Call, callsOf, listNames } from './_calls.ts';
import { amongKnownTools, checkSpelling, ignoreTools, knownTools } from './_names.ts';

const LONGEST_CYCLE = 50;

/** The calls of one round, and how often that round came in a row. */
interface Cycle {
  calls: Call[];
  repeats: number;
}

/** A new result, as from the next page of a list, is progress. A new error message is not. */
const identityOf = ({ name, arguments: given, result = null, success }: Call): string =>
  asText([name, given, success === false ? null : result]);

/** The turn of each call, by its position. A user who asks the same thing again has not sent the agent into a loop. */
function turnsOf(transcript: ChatMessage[] = []): number[] {
  let turn = 0;
  return transcript.flatMap(({ role, toolCalls = [] }) => {
    if (role === 'user') turn++;
    return toolCalls.map(() => turn);
  });
}

function mostRepeated(calls: Call[], turns: number[]): Cycle {
  const ids = new Map<string, number>();
  const sequence = calls.map((call) => {
    const identity = `${turns[call.number - 1]} ${identityOf(call)}`;
    if (!ids.has(identity)) ids.set(identity, ids.size);
    return ids.get(identity);
  });
  let most: Cycle = { calls: calls.slice(0, 1), repeats: Math.min(calls.length, 1) };
  for (let length = 1; length <= LONGEST_CYCLE; length++) {
    // How many calls in a row have equalled the call one round earlier.
    let echoes = 0;
    for (let at = length; at < sequence.length; at++) {
      echoes = sequence[at] === sequence[at - length] ? echoes + 1 : 0;
      const repeats = 1 + Math.floor(echoes / length);
      const start = at + 1 - echoes - length;
      if (repeats > most.repeats) most = { calls: calls.slice(start, start + length), repeats };
    }
  }
  return most;
}

export default defineEvaluator({
  kind: 'tool_loops',
  version: '1.0.0',
  description: 'Passes unless the same call, or round of calls, comes more than `max_repeats` times in a row.',
  config: z
    .strictObject({
      max_repeats: z.int().min(1).default(2).describe('How often in a row it may come. 2 allows one retry.'),
      ignore_tools: ignoreTools,
      known_tools: knownTools,
    })
    .superRefine(amongKnownTools(({ ignore_tools }) => ignore_tools)),
  reads: ['transcript'],
  betterWhen: { repeats: 'lower' },
  evaluate(sample, { config }) {
    if (!config.known_tools) checkSpelling(config.ignore_tools, sample);
    const turns = turnsOf(sample.transcript);
    // A transcript that holds other calls than the output does cannot say which turn each belongs to.
    const { calls, repeats } = mostRepeated(
      callsOf(sample, config.ignore_tools),
      turns.length === sample.toolCalls?.length ? turns : [],
    );
    const metrics = { repeats };
    if (repeats <= config.max_repeats) return { passed: true, metrics };
    const what = calls.length === 1 ? 'call' : `${calls.length} calls`;
    const explanation = `From call ${calls[0]?.number}, the application made the same ${what} to ${listNames(calls)} ${repeats} times in a row. The limit is ${config.max_repeats}.`;
    return { passed: false, metrics, explanation };
  },
});
