import { counted, formatCost } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import type { Arena } from './arena.ts';

export function DroppedModels({ arena: { ranking, runsOnServer } }: { arena: Arena }) {
  const drops = ranking.standings.flatMap(({ key, drop }) => (drop ? { key, ...drop } : []));
  if (drops.length === 0) return null;
  return (
    <Card title="Dropped early">
      {drops.map(({ key, afterCases, savedCalls, savedCostUsd, reason }) => (
        <p key={key}>
          <strong>{key}</strong> was dropped after {counted(afterCases, 'case')}, which saved{' '}
          {counted(savedCalls, 'call')}
          {savedCostUsd ? ` and about ${formatCost(savedCostUsd)}` : ''}. {reason}
        </p>
      ))}
      <small>
        Cases that were not run are not failures, and the intervals hold despite the stopping. To finish these models,{' '}
        {runsOnServer ? (
          'resume the arena'
        ) : (
          <>
            run <code>evalgraph arena run --resume --no-stop-early</code>
          </>
        )}
        .
      </small>
    </Card>
  );
}
