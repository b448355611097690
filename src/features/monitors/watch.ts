// What a monitor watches, and the limit that it holds it to.
import { badInput } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { checkName } from '../../base/names.ts';
import type { Monitor } from '../../db/client.ts';

export type Figure = 'SCORE_MEAN' | 'PASS_RATE' | 'ERROR_RATE' | 'LATENCY' | 'COST';
export type Unit = 'USER' | 'SESSION' | 'TRACE';
export type Scale = { worst: number; best: number };

export const DEFAULT_SILENCE_SECONDS = 3_600;
export const DEFAULT_PERCENTILE = 95;
export const DAY_MS = 86_400_000;
/** A visit that never goes quiet is counted after this many quiet times. */
export const LONGEST_VISIT = 12;

/** All that decides what is counted. A change to any of it starts the test again. */
export type Watch = {
  figure: Figure;
  scoreName: string | null;
  scale: Scale | null;
  percentile: number | null;
  filter: JsonObject;
  bound: number | null;
  earlier: { from: string; to: string; tolerance: number } | null;
  unit: Unit;
  quietSeconds: number;
};

/** The test sees each trace as a loss from 0 to 1: an error, a failure, a distance from the best score, a slow reply. */
export type Level = {
  /** The highest mean loss that is in order. */
  limit: number;
  /** For latency and cost, the amount above which a trace is a loss. */
  threshold: number | null;
  /** The earlier period's figure, and the visits behind it. */
  earlier: { value: number; count: number } | null;
};

export const watchOf = (monitor: Monitor): Watch => monitor.watch as Watch;
export const levelOf = (monitor: Monitor): Level => monitor.level as Level;

export const isScore = (figure: Figure): boolean => figure === 'SCORE_MEAN' || figure === 'PASS_RATE';
export const isAmount = (figure: Figure): boolean => figure === 'LATENCY' || figure === 'COST';

/** For latency and cost it is that of the share of traces above the threshold. */
export const scaleOf = ({ figure, scale }: Pick<Watch, 'figure' | 'scale'>): Scale =>
  scale ?? (isScore(figure) ? { worst: 0, best: 1 } : { worst: 1, best: 0 });

export function figureOfLoss(watch: Watch, loss: number): number {
  const { worst, best } = scaleOf(watch);
  return best + loss * (worst - best);
}

export const shareAbove = ({ percentile }: Watch): number => (100 - (percentile ?? DEFAULT_PERCENTILE)) / 100;

export interface WatchInput extends Pick<Watch, 'figure' | 'unit' | 'quietSeconds'> {
  scoreName?: string | null;
  scale?: Scale | null;
  percentile?: number | null;
  filter?: object | null;
  bound?: number | null;
  earlier?: { from: Date; to: Date; tolerance?: number | null } | null;
}

export function checkRange(field: string, value: number, min: number, max: number): number {
  if (value < min || value > max) throw badInput(`${field} is ${value}. It must be from ${min} to ${max}.`);
  return value;
}

function filterOf(filter: object): JsonObject {
  const given = Object.entries(filter).filter(([, value]) => value != null);
  for (const [name, value] of given) {
    // A trace's words are indexed, and its scores given, some time after it has come.
    if (['from', 'to', 'score', 'search'].includes(name))
      throw badInput(`filter.${name} cannot be used in a monitor, which takes each trace as it arrives.`);
    if (value === '' || (Array.isArray(value) && value.length === 0))
      throw badInput(`filter.${name} is empty. Give it a value, or leave it out.`);
  }
  return JSON.parse(JSON.stringify(Object.fromEntries(given.sort(([a], [b]) => a.localeCompare(b)))));
}

function earlierOf({ earlier, figure }: WatchInput, scale: Scale | null): Watch['earlier'] {
  if (!earlier) return null;
  const { from, to } = earlier;
  if (from >= to) throw badInput('earlier.from must be before earlier.to.');
  // A minute is allowed for the client's clock.
  if (to.getTime() > Date.now() + 60_000) throw badInput('earlier.to is in the future. The period must have ended.');
  const { worst, best } = scaleOf({ figure, scale });
  const usual = isAmount(figure) ? 0.2 : figure === 'ERROR_RATE' ? 0.01 : 0.02 * Math.abs(best - worst);
  const tolerance = earlier.tolerance ?? usual;
  if (tolerance < 0) throw badInput(`earlier.tolerance is ${tolerance}. It cannot be negative.`);
  return { from: from.toISOString(), to: to.toISOString(), tolerance };
}

export function checkWatch(input: WatchInput): Watch {
  const { figure, scoreName, percentile, unit, bound = null } = input;
  const applies = { scoreName: isScore(figure), scale: figure === 'SCORE_MEAN', percentile: isAmount(figure) };
  for (const field of ['scoreName', 'scale', 'percentile'] as const)
    if (input[field] != null && !applies[field]) throw badInput(`${field} does not apply to ${figure}. Leave it out.`);
  if (applies.scoreName && scoreName == null) throw badInput(`${figure} needs a scoreName.`);
  if ((bound === null) === !input.earlier) throw badInput('Give either a bound or an earlier period, and not both.');
  const { worst, best } = scaleOf({ figure, scale: input.scale ?? null });
  if (worst === best) throw badInput('scale.worst and scale.best must differ.');
  const scale = applies.scale ? { worst, best } : null;
  return {
    figure,
    scoreName: scoreName == null ? null : checkName(scoreName, 'scoreName'),
    scale,
    percentile: applies.percentile ? checkRange('percentile', percentile ?? DEFAULT_PERCENTILE, 1, 99.9) : null,
    filter: filterOf(input.filter ?? {}),
    bound,
    earlier: earlierOf(input, scale),
    unit,
    quietSeconds: checkRange('quietSeconds', input.quietSeconds, 1, 3_600),
  };
}
