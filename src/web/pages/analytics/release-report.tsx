import { TriangleAlert } from 'lucide-react';
import { Link, useSearchParams } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useSetParams } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import {
  counted,
  formatCost,
  formatDuration,
  formatInterval,
  formatPercent,
  formatScore,
  formatTime,
  UNKNOWN,
} from '../../ui/format.ts';
import { Sideways } from '../../ui/sideways.tsx';
import { Notice } from '../../ui/states.tsx';
import { ChangeBadge, LOOKS } from '../compare/change.tsx';
import { formatAnyScore } from './figures.ts';
import { useTracesPath } from './link-to-traces.ts';

export const ReleaseReportFields = graphql(`
  fragment ReleaseReportFields on ProductionComparison {
    headline status notes clusterBy
    baseline { name traces from to }
    candidate { name traces from to }
    metrics {
      kind name betterWhen status explanation warnings baselineMean candidateMean delta interval { low high } adjustedPValue
      baseline { clusters coverage }
      candidate { clusters coverage }
    }
  }
`);

type Comparison = ResultOf<typeof ReleaseReportFields>;
type Metric = Comparison['metrics'][number];

const FORMATS = { SCORE: formatAnyScore, ERROR_RATE: formatScore, LATENCY: formatDuration, COST: formatCost };
const BETTER = 'better.';

/** The directions that the reader has stated, as in `better.toxicity=lower`. */
export function useDirections() {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const directions = [...params].flatMap(([key, way]) =>
    key.startsWith(BETTER)
      ? [{ name: key.slice(BETTER.length), direction: way === 'lower' ? ('LOWER' as const) : ('HIGHER' as const) }]
      : [],
  );
  const forget = () => setParams(Object.fromEntries(directions.map(({ name }) => [BETTER + name, null])));
  return { directions, forget, state: (name: string, way: string) => setParams({ [BETTER + name]: way }) };
}

function MetricRow({ metric, unit }: { metric: Metric; unit: string }) {
  const { kind, name, betterWhen, status, delta, interval, adjustedPValue: p } = metric;
  const { state } = useDirections();
  const format = FORMATS[kind];
  const signed = (value: number | null | undefined) =>
    value == null ? UNKNOWN : `${value < 0 ? '−' : '+'}${format(Math.abs(value))}`;
  return (
    <tr>
      <th scope="row">
        {name}
        {kind === 'SCORE' && (
          <small>
            <select
              aria-label={`Which way ${name} is better`}
              value={betterWhen?.toLowerCase() ?? ''}
              onChange={(event) => state(name, event.target.value)}
            >
              {!betterWhen && <option value="">no direction stated</option>}
              <option value="higher">higher is better</option>
              <option value="lower">lower is better</option>
            </select>
          </small>
        )}
      </th>
      {(['baseline', 'candidate'] as const).map((side) => (
        <td key={side} className="numeric">
          {format(metric[`${side}Mean`])}
          <small>
            {counted(metric[side].clusters, unit)}, {formatPercent(metric[side].coverage)} of traces
          </small>
        </td>
      ))}
      <td className="numeric">
        <strong>{signed(delta)}</strong>
        {interval && <small>{formatInterval(interval, signed)}</small>}
      </td>
      <td className="numeric">{p !== null && p < 0.001 ? '< 0.001' : formatScore(p)}</td>
      <td>
        {status === 'INSUFFICIENT_N' ? <Badge tone="unsure">Too few {unit}s</Badge> : <ChangeBadge status={status} />}{' '}
        {metric.warnings.length > 0 && <Badge tone="unsure">See the warning</Badge>}
        <small>{metric.explanation}</small>
      </td>
    </tr>
  );
}

export function ReleaseReport({ comparison }: { comparison: Comparison }) {
  const { headline, status, baseline, candidate, metrics, notes, clusterBy } = comparison;
  const { tone, icon: Icon = TriangleAlert } = LOOKS[status];
  const tracesPath = useTracesPath();
  const scope = ({ name, traces, from, to }: Comparison['baseline']) => (
    <p className="muted">
      <Link to={tracesPath({ release: name, show: 'all' })}>{name}</Link>: {counted(traces, 'trace')}
      {from && to && `, ${formatTime(from)} to ${formatTime(to)}`}.
    </p>
  );
  return (
    <>
      <section className={`verdict card tone-${tone}`} aria-label="Verdict">
        <Icon />
        <div>
          <h2>{headline}</h2>
          {scope(baseline)}
          {scope(candidate)}
        </div>
      </section>
      <div className="card release-changes">
        <Sideways>
          <table className="plain-table" aria-label="Changes">
            <thead>
              <tr>
                <th>Metric</th>
                <th className="numeric">{baseline.name}</th>
                <th className="numeric">{candidate.name}</th>
                <th className="numeric">Change, 95% interval</th>
                <th className="numeric">Adjusted p</th>
                <th>Verdict</th>
              </tr>
            </thead>
            <tbody>
              {metrics.map((metric) => (
                <MetricRow key={`${metric.kind} ${metric.name}`} metric={metric} unit={clusterBy.toLowerCase()} />
              ))}
            </tbody>
          </table>
        </Sideways>
      </div>
      {notes.map((note) => (
        <Notice key={note} tone="unsure">
          {note}
        </Notice>
      ))}
    </>
  );
}
