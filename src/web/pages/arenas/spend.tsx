import { useEffect, useEffectEvent } from 'react';
import { useSubscription } from 'urql';
import { graphql } from '../../../sdk/graphql.ts';
import { formatCost, formatCostSum, formatCount } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/page.tsx';

const Progress = graphql(`
  subscription ArenaProgress($id: ID!) {
    arenaProgress(id: $id) { status usage { calls plannedCalls unpricedCalls costUsd judgeCostUsd } }
  }
`);

/** Follows an arena's calls and cost, and says when there is more to rank. */
export function Spend({ id, onChange }: { id: string; onChange(): void }) {
  const [{ data }] = useSubscription({ query: Progress, variables: { id } });
  const changed = useEffectEvent(onChange);
  useEffect(() => {
    if (data) changed();
  }, [data]);
  const { status, usage } = data?.arenaProgress ?? {};
  return (
    <Card title="Spend">
      {status === 'RUNNING' && <progress aria-label="Calls made" value={usage?.calls} max={usage?.plannedCalls} />}
      <Facts
        facts={{
          Calls: `${formatCount(usage?.calls)} of ${formatCount(usage?.plannedCalls)}`,
          Models: formatCostSum(usage?.costUsd, Boolean(usage?.unpricedCalls)),
          Judges: usage?.judgeCostUsd ? formatCost(usage.judgeCostUsd) : null,
          'Calls with no price': usage?.unpricedCalls ? formatCount(usage.unpricedCalls) : null,
        }}
      />
    </Card>
  );
}
