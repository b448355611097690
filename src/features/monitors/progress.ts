// What a monitor remembers between checks, and how new visits change it. Nothing here touches the database.
import type { Monitor, MonitorAlarm } from '../../db/client.ts';
import {
  type Detector,
  type Histogram,
  newDetector,
  observe,
  type Tally,
  tallyOf,
} from '../../stats/change-detector.ts';
import { DAY_MS, levelOf } from './watch.ts';

/** More than this share of results without a value is a fault, since the rest may no longer stand for the traffic. */
export const UNMEASURED_LIMIT = 0.25;
/** A silence is a fault once this many results were due. Chance hardly explains it while the same share is scored. */
const RESULTS_MISSED = 20;
const FEWEST_RECENT = 20;
const HOUR_MS = 3_600_000;
/** Checks come at least once a minute. */
const BEHIND_MS = 300_000;

type Timed = Tally & { at: number };

export type Progress = {
  detectors: Record<MonitorAlarm, Detector>;
  /** The latest losses, and the latest shares of results without a value. Oldest first. */
  recent: Record<MonitorAlarm, Timed[]>;
  lastFailure: string | null;
  /** Results and traces so far, whose ratio is the share of traces that gets scored. */
  scored: { results: number; traces: number };
  /** The traces that have come since the last result. */
  silence: { traces: number; since: number } | null;
  /** When a watched trace or score last came. Absent until one has. */
  lastTrafficAt?: number;
};

/** The visits that one check counted. */
export interface Counted {
  values: Record<MonitorAlarm, Histogram>;
  failure: string | null;
  results: number;
  traces: number;
}

/** An alarm that fired or recovered. A silence has no evidence but its traces. */
export type Change = { alarm: MonitorAlarm; firing: boolean } & ({ evidence: Tally } | { silentTraces: number });

export const ALARMS: MonitorAlarm[] = ['WORSE', 'UNMEASURED'];

export const progressOf = (monitor: Monitor): Progress => monitor.progress as Progress;

export const newProgress = (at: number): Progress => ({
  detectors: { WORSE: newDetector(at), UNMEASURED: newDetector(at) },
  recent: { WORSE: [], UNMEASURED: [] },
  lastFailure: null,
  // Until it is known, one trace in a hundred is taken to be scored.
  scored: { results: 1, traces: 100 },
  silence: null,
});

export const firingAlarms = (monitor: Monitor): MonitorAlarm[] =>
  ALARMS.filter((alarm) => progressOf(monitor).detectors[alarm].firing);

export const totalOf = (tallies: Tally[]): Tally =>
  tallies.reduce((a, b) => ({ count: a.count + b.count, sum: a.sum + b.sum }), { count: 0, sum: 0 });

/** Keeps a day at most, and no more than it takes to see a mean of the limit's size. */
function latest(tallies: Timed[], at: number, limit: number): Timed[] {
  const kept: Timed[] = [];
  let count = 0;
  for (const tally of tallies.toReversed()) {
    if (count >= Math.max(200, 10 / limit) || tally.at < at - DAY_MS) break;
    if (tally.count > 0) kept.unshift(tally);
    count += tally.count;
  }
  return kept;
}

function noteSilence(progress: Progress, { results, traces }: Counted, at: number): void {
  const { scored, silence } = progress;
  const waiting = (silence?.traces ?? 0) + traces;
  if (results === 0) {
    progress.silence = waiting > 0 ? { traces: waiting, since: silence?.since ?? at } : null;
    return;
  }
  // The past fades, so that a new sampling rate is learnt.
  const weight = Math.min(1, 200 / scored.results);
  progress.scored = { results: scored.results * weight + results, traces: scored.traces * weight + waiting };
  progress.silence = null;
}

export const resultsAreOverdue = ({ scored, silence }: Progress): boolean =>
  silence !== null && silence.traces * Math.min(1, scored.results / scored.traces) >= RESULTS_MISSED;

const isSilent = (progress: Progress, at: number, seconds: number): boolean =>
  resultsAreOverdue(progress) && at - (progress.silence?.since ?? at) >= seconds * 1000;

export function advance(monitor: Monitor, counted: Counted, at: number): { progress: Progress; changes: Change[] } {
  const progress = structuredClone(progressOf(monitor));
  // The alarms share the false ones that the user allows.
  const alarmsPerYear = monitor.falseAlarmsPerYear / ALARMS.length;
  const changes: Change[] = [];
  for (const alarm of ALARMS) {
    const limit = alarm === 'WORSE' ? levelOf(monitor).limit : UNMEASURED_LIMIT;
    const values = counted.values[alarm];
    const { detector, evidence } = observe(progress.detectors[alarm], values, at, { limit, alarmsPerYear });
    progress.detectors[alarm] = detector;
    const tallies = evidence ? [{ ...evidence, at }] : [...progress.recent[alarm], { ...tallyOf(values), at }];
    progress.recent[alarm] = latest(tallies, at, limit);
    if (evidence) changes.push({ alarm, firing: detector.firing, evidence });
  }
  progress.lastFailure = counted.failure ?? progress.lastFailure;
  if (monitor.silenceSeconds === null) return { progress, changes };
  noteSilence(progress, counted, at);
  if (progress.silence && !progress.detectors.UNMEASURED.firing && isSilent(progress, at, monitor.silenceSeconds)) {
    progress.detectors.UNMEASURED = newDetector(at, true);
    progress.recent.UNMEASURED = [];
    changes.push({ alarm: 'UNMEASURED', firing: true, silentTraces: progress.silence.traces });
  }
  return { progress, changes };
}

export type State = 'OK' | 'UNCERTAIN' | 'FIRING' | 'TOO_LITTLE_DATA' | 'BEHIND' | 'PAUSED';

/** Fewer visits than this would not be expected to hold one loss at the limit, so they cannot show that it is kept. */
export function visitsNeeded(monitor: Monitor): number {
  const { limit } = levelOf(monitor);
  return Math.max(FEWEST_RECENT, Math.round(1 / Math.min(limit, 1 - limit)));
}

/** It goes by the last check, since a monitor that is behind knows nothing of the time after that. */
export function trafficHasStopped(monitor: Monitor): boolean {
  const { lastTrafficAt } = progressOf(monitor);
  return lastTrafficAt !== undefined && lastTrafficAt < monitor.checkedUntil.getTime() - HOUR_MS;
}

export function stateOf(monitor: Monitor, now = Date.now()): State {
  if (monitor.paused) return 'PAUSED';
  if (firingAlarms(monitor).length > 0) return 'FIRING';
  if (monitor.checkedUntil.getTime() < now - BEHIND_MS) return 'BEHIND';
  const progress = progressOf(monitor);
  const { recent } = progress;
  const { count, sum } = totalOf(recent.WORSE);
  const lastAt = recent.WORSE.at(-1)?.at ?? 0;
  if (count < visitsNeeded(monitor) || lastAt < now - HOUR_MS || trafficHasStopped(monitor)) return 'TOO_LITTLE_DATA';
  const unmeasured = totalOf(recent.UNMEASURED);
  const isPastLimit = sum > count * levelOf(monitor).limit || unmeasured.sum > unmeasured.count * UNMEASURED_LIMIT;
  return isPastLimit || resultsAreOverdue(progress) ? 'UNCERTAIN' : 'OK';
}
