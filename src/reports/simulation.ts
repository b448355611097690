import { endingCounts } from '../base/endings.ts';
import { counted, dollars, fixed, listed } from '../base/words.ts';
import type { ExperimentData } from './data.ts';

/** How the conversations ended, and what their user took. */
export function simulationLines(simulation: ExperimentData['simulation']): string[] {
  if (!simulation) return [];
  const { conversations, turns, endings, models, modelCalls, costUsd, durationMs } = simulation;
  const length = turns === null ? '' : ` of ${fixed(turns / conversations, 1)} turns on average`;
  const lines = [`${counted(conversations, 'conversation')}${length}: ${endingCounts(endings)}.`];
  if (modelCalls) {
    const cost = costUsd === null ? 'at an unknown price' : `for ${dollars(costUsd)}`;
    const time = durationMs === null ? '' : ` in ${fixed(durationMs / 1000, 1)} s`;
    lines.push(
      `The simulated user made ${counted(modelCalls, 'call')} to ${listed(models)} ${cost}${time}. None of that counts as the application's.`,
    );
  }
  if (endings.some(({ endedBy }) => endedBy === 'USER_FAILED'))
    lines.push(
      'Where the simulated user failed, the application has no score. Resume the experiment to run those again.',
    );
  return lines;
}
