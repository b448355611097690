// What an output records of the simulated user that its conversation was held with.
import { isObject } from '../base/json.ts';
import { quoted } from '../base/words.ts';
import type { Ending, Simulation } from '../plugin/sample.ts';

export const ENDINGS = {
  GOAL_REACHED: 'The simulated user said that it had what it came for. That is its opinion, and not a score.',
  GAVE_UP: 'The simulated user saw no way to its goal.',
  SCRIPT_ENDED: 'Every line of the script was answered, and the scenario has no goal.',
  STOP_CONDITION: "The program's own condition was met.",
  TURN_LIMIT: 'The user had more to say, but the limit on turns was reached.',
  APPLICATION_FAILED: 'The application threw an error, or ran out of time.',
  USER_FAILED: 'The simulated user could not go on. Every evaluator gives an ERROR.',
} as const satisfies Record<Ending, string>;

/** The simulated user failed, so the output says nothing of the application, good or bad. */
export const isAbandoned = ({ simulation }: { simulation?: Simulation | null }): boolean =>
  simulation?.endedBy === 'USER_FAILED';

const NO_USAGE = { latencyMs: null, inputTokens: null, outputTokens: null, totalTokens: null, costUsd: null };

/** Half a conversation would make the application look quick and cheap. */
export const withoutPartialUsage = <Output extends { simulation?: Simulation | null }>(output: Output): Output =>
  isAbandoned(output) ? { ...output, ...NO_USAGE } : output;

/** Explains the ERROR that every evaluator gives an abandoned output. */
export const abandonmentOf = (reason: string | null | undefined): string =>
  `The simulated user failed, so the application was not scored. ${reason ?? ''}`.trim();

const COUNTS = ['turns', 'modelCalls', 'inputTokens', 'outputTokens'] as const;
const AMOUNTS = [...COUNTS, 'costUsd', 'durationMs'] as const;
const MAX_AMOUNT = 1e9;

/** What is wrong with a record that came from a client or a file. */
export function simulationFault(given: unknown): string | undefined {
  if (!isObject(given) || typeof given.endedBy !== 'string' || !Object.hasOwn(ENDINGS, given.endedBy))
    return `simulation.endedBy must be one of: ${Object.keys(ENDINGS).join(', ')}.`;
  if (given.turns == null) return 'simulation.turns is missing.';
  for (const field of AMOUNTS) {
    const value = given[field] ?? 0;
    const whole = COUNTS.some((count) => count === field);
    if (typeof value !== 'number' || !(value >= 0 && value <= MAX_AMOUNT) || (whole && !Number.isInteger(value)))
      return `simulation.${field} is ${quoted(value)}. It must be a ${whole ? 'whole ' : ''}number from 0 to ${MAX_AMOUNT.toLocaleString('en-US')}.`;
  }
  const notText = ['reason', 'model'].find((field) => typeof (given[field] ?? '') !== 'string');
  return notText && `simulation.${notText} must be text.`;
}
