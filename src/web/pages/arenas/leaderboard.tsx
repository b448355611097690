import { Link } from 'react-router';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { counted, formatCost, formatDuration, formatInterval, formatPercent, formatScore } from '../../ui/format.ts';
import { Sideways } from '../../ui/sideways.tsx';
import { type Arena, experimentOf, hasOnlyWinRates, type Standing } from './arena.ts';

function Rank({ standing: { status, rank, rankRange: range, drop } }: { standing: Standing }) {
  if (drop) return <Badge>Dropped</Badge>;
  if (status !== 'RANKED')
    return status === 'NO_DATA' ? <Badge tone="unsure">No data</Badge> : <Badge tone="bad">Disqualified</Badge>;
  return (
    <>
      <strong>{rank}</strong>
      {range && range.best < range.worst && (
        <small>
          could be {range.best} to {range.worst}
        </small>
      )}
    </>
  );
}

export function Leaderboard({ arena }: { arena: Arena }) {
  const { path } = useProject();
  const { standings, notes } = arena.ranking;
  const hasWinRates = standings.some(({ preference }) => preference);
  const hasAccuracy = !hasOnlyWinRates(standings);
  const qualities = [...(hasWinRates ? ['Win rate'] : []), ...(hasAccuracy ? ['Accuracy'] : [])];
  const remarks = standings.flatMap(({ key, violations, warnings }) =>
    [...violations, ...warnings].map((text) => `${key}: ${text}`),
  );
  return (
    <>
      <Sideways>
        <table className="plain-table leaderboard" aria-label="Leaderboard">
          <thead>
            <tr>
              <th>Rank</th>
              <th>Model</th>
              {['Composite', ...qualities, 'Reliability', 'Per 1,000 calls', 'Latency'].map((header) => (
                <th key={header} className="numeric">
                  {header}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {standings.map((standing) => (
              <tr key={standing.key}>
                <td>
                  <Rank standing={standing} />
                </td>
                <th scope="row">
                  <Link to={`${path}/experiments/${experimentOf(arena, standing.key)}`}>{standing.key}</Link>
                  {standing.paretoOptimal && <small>Pareto front, with latency</small>}
                  {standing.drop && <small>Ran {counted(standing.drop.afterCases, 'case')}</small>}
                </th>
                <td className="numeric">
                  <strong>{formatScore(standing.composite)}</strong>
                </td>
                {hasWinRates && (
                  <td className="numeric">
                    {formatScore(standing.preference?.winRate)}
                    {standing.preference && <small>{formatInterval(standing.preference.winRateInterval)}</small>}
                  </td>
                )}
                {hasAccuracy && (
                  <td className="numeric">
                    {formatScore(standing.accuracy)}
                    {standing.accuracyInterval && <small>{formatInterval(standing.accuracyInterval)}</small>}
                  </td>
                )}
                <td className="numeric">{formatPercent(standing.reliability)}</td>
                <td className="numeric">{formatCost(standing.costPer1kCallsUsd)}</td>
                <td className="numeric">{formatDuration(standing.meanLatencyMs)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Sideways>
      {[...remarks, ...notes].map((text) => (
        <small key={text}>{text}</small>
      ))}
    </>
  );
}
