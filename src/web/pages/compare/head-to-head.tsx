import { formatScore } from '../../ui/format.ts';
import { HeadToHeadBar } from '../../ui/head-to-head.tsx';
import { Card } from '../../ui/page.tsx';
import type { Comparison } from './comparison.ts';

/** The wins, ties and losses of each pairwise metric, and what else than quality may have decided them. */
export function HeadToHead({ comparison: { metrics, baseline } }: { comparison: Comparison }) {
  if (!metrics.some(({ headToHead }) => headToHead)) return null;
  return (
    <Card title={`Head to head with ${baseline.name}`} actions={<small>A tie is half a win, so 0.500 is level.</small>}>
      {metrics.map(
        ({ name, candidateMean, headToHead }) =>
          headToHead && (
            <div key={name}>
              <p>
                <strong>{name}</strong> {candidateMean !== null && <span>win rate {formatScore(candidateMean)}</span>}
              </p>
              <HeadToHeadBar record={headToHead} />
              <p className="muted">{headToHead.notes.join(' ')}</p>
            </div>
          ),
      )}
    </Card>
  );
}
