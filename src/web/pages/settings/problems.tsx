import { Badge } from '../../ui/badge.tsx';

export interface Checked {
  name: string;
  enabled?: boolean;
  problem: string | null;
}

/** A line for each metric that is switched on and cannot score. */
export const problemsOf = (metrics: Checked[]): string =>
  metrics.flatMap(({ name, enabled = true, problem }) => (enabled && problem ? `${name}: ${problem}` : [])).join('\n');

export function ProblemBadge({ problem }: { problem: string | null }) {
  if (!problem) return null;
  return (
    <span title={problem}>
      <Badge tone="unsure">Cannot score</Badge>
    </span>
  );
}
