import { groupBy } from './lists.ts';

interface GroupChange {
  metric: string;
  status: string;
  delta: number | null;
}

function rankOf({ status, delta }: GroupChange): number {
  if (status === 'REGRESSION') return 0;
  if (delta === null) return 4;
  if (delta >= 0) return 3;
  return status === 'INSUFFICIENT_N' ? 2 : 1;
}

/** Up to `limit` groups of each metric: regressions, other drops, drops on too few pairs, then the rest, each by its change. */
export function worstGroups<Change extends GroupChange>(changes: Change[], limit: number): Change[] {
  return [...groupBy(changes, ({ metric }) => metric).values()].flatMap((ofMetric) =>
    ofMetric.sort((a, b) => rankOf(a) - rankOf(b) || (a.delta ?? 0) - (b.delta ?? 0)).slice(0, limit),
  );
}
