import { figure, signedFigure } from '../../../base/words.ts';
import { Badge } from '../../ui/badge.tsx';
import { formatCount, UNKNOWN } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Sideways } from '../../ui/sideways.tsx';
import { ChangeBadge } from './change.tsx';
import type { Comparison } from './comparison.ts';

const shown = (value: number | null): string => (value === null ? UNKNOWN : figure(value));

/** Measures have scales of their own, so they cannot share the forest plot's axis. */
export function Measures({ comparison: { measures, baseline, candidate, stoppedEarly } }: { comparison: Comparison }) {
  if (measures.length === 0) return null;
  return (
    <Card title="Measures" actions={<small>Means over the items that have the measure on both sides.</small>}>
      <Sideways>
        <table className="measures" aria-label="Measures">
          <thead>
            <tr>
              <th scope="col">Measure</th>
              <th scope="col">{baseline.name}</th>
              <th scope="col">{candidate.name}</th>
              <th scope="col">Change, with 95% interval</th>
              <th scope="col">Pairs</th>
              <th scope="col">Verdict</th>
            </tr>
          </thead>
          <tbody>
            {measures.map(({ metric, name, betterWhen, baselineMean, candidateMean, delta, interval, ...change }) => (
              <tr key={`${metric} ${name}`}>
                <th scope="row">
                  {metric}: {name}{' '}
                  <small>{betterWhen ? `${betterWhen.toLowerCase()} is better` : 'no direction stated'}</small>
                </th>
                <td>{shown(baselineMean)}</td>
                <td>{shown(candidateMean)}</td>
                <td>
                  {delta === null ? UNKNOWN : signedFigure(delta)}{' '}
                  {interval && (
                    <small>
                      [{signedFigure(interval.low)}, {signedFigure(interval.high)}]
                    </small>
                  )}
                </td>
                <td>{formatCount(change.pairs)}</td>
                <td title={change.explanation}>
                  {stoppedEarly && change.status === 'INSUFFICIENT_N' ? (
                    <Badge tone="unsure">Stopped early</Badge>
                  ) : (
                    <ChangeBadge status={change.status} />
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Sideways>
    </Card>
  );
}
