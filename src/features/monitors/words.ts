// What a monitor says, in its calls and of its state.
import { counted, dollars, figure as number, quoted, significantPercent } from '../../base/words.ts';
import type { Monitor } from '../../db/client.ts';
import type { Tally } from '../../stats/change-detector.ts';
import {
  type Change,
  progressOf,
  resultsAreOverdue,
  stateOf,
  totalOf,
  trafficHasStopped,
  visitsNeeded,
} from './progress.ts';
import { figureOfLoss, isAmount, levelOf, scaleOf, type Watch, watchOf } from './watch.ts';

export const nounOf = ({ unit }: Watch): string => (unit === 'TRACE' ? 'trace' : 'visit');

function lossInWords(watch: Watch, loss: number): string {
  const value = figureOfLoss(watch, loss);
  return watch.figure === 'SCORE_MEAN' ? number(value) : significantPercent(value);
}

function subjectOf(monitor: Monitor): string {
  const { figure, scoreName } = watchOf(monitor);
  const threshold = levelOf(monitor).threshold ?? 0;
  return {
    SCORE_MEAN: `The mean of ${quoted(scoreName)}`,
    PASS_RATE: `The pass rate of ${quoted(scoreName)}`,
    ERROR_RATE: 'The error rate',
    LATENCY: `The share of traces slower than ${number(threshold)} ms`,
    COST: `The share of traces that cost more than ${dollars(threshold)}`,
  }[figure];
}

function limitOf(monitor: Monitor): string {
  const watch = watchOf(monitor);
  const { worst, best } = scaleOf(watch);
  return `at ${best > worst ? 'least' : 'most'} ${lossInWords(watch, levelOf(monitor).limit)}`;
}

/** "The error rate should be at most 5%." */
export function describeRule(monitor: Monitor): string {
  const watch = watchOf(monitor);
  const { earlier } = levelOf(monitor);
  const rule = `${subjectOf(monitor)} should be ${limitOf(monitor)}.`;
  if (!earlier) return rule;
  const { figure, percentile } = watch;
  const amount = figure === 'COST' ? dollars(earlier.value) : `${number(earlier.value)} ms`;
  const value = figure === 'SCORE_MEAN' ? number(earlier.value) : significantPercent(earlier.value);
  const was = isAmount(figure) ? `p${percentile} was ${amount}` : `it was ${value}`;
  return `${rule} In the earlier period ${was}, over ${counted(earlier.count, nounOf(watch))}.`;
}

function describeFigure(monitor: Monitor, { count, sum }: Tally): string {
  const watch = watchOf(monitor);
  return `${subjectOf(monitor)} is ${lossInWords(watch, sum / count)} over the latest ${counted(count, nounOf(watch))}, and should be ${limitOf(monitor)}.`;
}

function describeUnmeasured(monitor: Monitor, { count, sum }: Tally): string {
  const watch = watchOf(monitor);
  const what =
    watch.scoreName === null
      ? `The ${watch.figure.toLowerCase().replace('_', ' ')}`
      : `The score ${quoted(watch.scoreName)}`;
  const share = `${what} could not be measured for ${significantPercent(sum / count)} of the latest ${counted(count, nounOf(watch))}.`;
  return sum > 0 ? `${share} The cause: ${progressOf(monitor).lastFailure}` : share;
}

const describeSilence = (monitor: Monitor, traces: number): string =>
  `Scoring has stopped: ${counted(traces, 'trace')} came with no result for ${quoted(watchOf(monitor).scoreName)}.`;

export function describeChange(monitor: Monitor, change: Change): string {
  if ('silentTraces' in change) return describeSilence(monitor, change.silentTraces);
  if (change.alarm === 'WORSE') return describeFigure(monitor, change.evidence);
  return change.firing
    ? describeUnmeasured(monitor, change.evidence)
    : `Values are coming again, as the latest ${counted(change.evidence.count, nounOf(watchOf(monitor)))} show.`;
}

export function describeState(monitor: Monitor): string {
  const state = stateOf(monitor);
  if (state === 'PAUSED') return 'It reads nothing until it is resumed.';
  if (state === 'BEHIND') return 'No worker has checked the last five minutes. Is one running?';
  const progress = progressOf(monitor);
  const { recent, silence, detectors } = progress;
  const losses = totalOf(recent.WORSE);
  const unmeasured = totalOf(recent.UNMEASURED);
  const noun = nounOf(watchOf(monitor));
  const needed = visitsNeeded(monitor);
  const lack =
    losses.count < needed
      ? `It has ${counted(losses.count, noun)} with a value from the last day, and needs ${needed}.`
      : `No ${noun} with a value has come for an hour.`;
  const stopped = silence
    ? describeSilence(monitor, silence.traces)
    : 'It waits for enough results to show that scoring works.';
  const overdue =
    !detectors.UNMEASURED.firing &&
    resultsAreOverdue(progress) &&
    `The latest ${counted(silence?.traces ?? 0, 'trace')} came with no result, so scoring may have stopped.`;
  return [
    trafficHasStopped(monitor)
      ? 'Traffic has stopped: nothing that it watches has come for over an hour.'
      : state === 'TOO_LITTLE_DATA' && lack,
    losses.count > 0 && describeFigure(monitor, losses),
    unmeasured.sum > 0 ? describeUnmeasured(monitor, unmeasured) : detectors.UNMEASURED.firing && stopped,
    detectors.WORSE.firing && losses.sum <= losses.count * levelOf(monitor).limit && 'A recovery is not yet certain.',
    overdue || (state === 'UNCERTAIN' && 'That may still be chance.'),
  ]
    .filter(Boolean)
    .join(' ');
}
