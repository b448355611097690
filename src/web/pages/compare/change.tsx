import { ArrowDown, ArrowUp, Equal, type LucideIcon } from 'lucide-react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { Badge, type Tone } from '../../ui/badge.tsx';

export const ChangeFields = graphql(`
  fragment ChangeFields on PairedChange {
    status explanation pairs baselineMean candidateMean delta interval { low high } pValue adjustedPValue better worse same
  }
`);

export type Change = ResultOf<typeof ChangeFields>;

export const LOOKS: Record<Change['status'], { label: string; tone: Tone; icon?: LucideIcon }> = {
  IMPROVED: { label: 'Improved', tone: 'good', icon: ArrowUp },
  REGRESSION: { label: 'Regression', tone: 'bad', icon: ArrowDown },
  CHANGED: { label: 'Changed', tone: 'unsure' },
  UNCHANGED: { label: 'No clear change', tone: 'neutral', icon: Equal },
  INSUFFICIENT_N: { label: 'Too few items', tone: 'unsure' },
  CONFIG_MISMATCH: { label: 'Configs differ', tone: 'unsure' },
  UNAVAILABLE: { label: 'Unavailable', tone: 'unsure' },
};

export function ChangeBadge({ status }: Pick<Change, 'status'>) {
  const { label, ...look } = LOOKS[status];
  return <Badge {...look}>{label}</Badge>;
}

/** Without a baseline, Compare uses the first candidate's default one. */
export function comparePath(projectPath: string, candidates: string | string[], baseline?: string): string {
  const sides = [candidates].flat().map((id) => ['candidate', id]);
  return `${projectPath}/compare?${new URLSearchParams(baseline ? [...sides, ['baseline', baseline]] : sides)}`;
}

/** Compare asks the server which of these is the baseline. One alone is compared with its default one. */
export const compareTickedPath = (projectPath: string, ids: string[]): string =>
  `${projectPath}/compare?${new URLSearchParams(ids.map((id) => ['among', id]))}`;
