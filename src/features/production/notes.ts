// What a comparison of production traffic cannot know, and what it left out.
import { counted, listed } from '../../base/words.ts';
import type { Change } from './changes.ts';
import type { ClusterBy, TrafficSums } from './sums.ts';

export interface Traffic extends Omit<TrafficSums, 'starts' | 'isCandidate'> {
  name: string;
  starts?: TrafficSums['starts'];
}

export const CHOSEN_BY_OUTCOME =
  'A filter chooses traces by their status, a score or their latency, so this says nothing of either side as a whole. Among failures alone, a side that fails far more often seems no worse.';

/** By the middle 90% of each side's traces, so that a straggler does not make two periods seem one. */
export function ranAtDifferentTimes({ starts: before }: Traffic, { starts: after }: Traffic): boolean {
  if (!before || !after) return false;
  const shared = Math.min(before[2], after[2]) - Math.max(before[1], after[1]);
  return shared < (Math.max(before[2], after[2]) - Math.min(before[1], after[1])) / 2;
}

export function notesOn(baseline: Traffic, candidate: Traffic, changes: Change[], clusterBy: ClusterBy): string[] {
  const empty = [baseline, candidate].filter(({ traces }) => traces === 0);
  const inBoth =
    candidate.inBoth > 0 &&
    `Traces that match both filters count only for ${candidate.name}: there are ${candidate.inBoth}.`;
  if (empty.length > 0) return [...empty.map(({ name }) => `There are no traces of ${name}.`), inBoth || []].flat();

  const unclustered = baseline.unclustered + candidate.unclustered;
  const undirected = changes.filter(({ betterWhen, test }) => test && !betterWhen).map(({ name }) => name);
  return [
    ...changes.flatMap(({ name, warnings }) => warnings.map((warning) => `${name}: ${warning}.`)),
    ranAtDifferentTimes(baseline, candidate)
      ? 'This is no randomised trial, and the sides ran at different times. Whatever else changed meanwhile, such as the users, their questions or a provider, shows as a change too.'
      : 'The sides ran at the same time. Unless users were sent to them at random, this is no randomised trial: a difference in who reached each side shows as a change too.',
    unclustered > 0 &&
      `With no ${clusterBy === 'USER' ? 'user or ' : ''}session to go by, ${counted(unclustered, 'trace')} counted as independent. If many came from one person, the intervals are too narrow.`,
    inBoth,
    undirected.length > 0 &&
      `Nothing says which way is better for ${listed(undirected)}. State it to get a verdict of better or worse.`,
  ].filter((note) => note !== false);
}
