import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { formatCost, formatCount, formatDuration, formatTime } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';
import { Cost } from './cells.tsx';
import type { useTraceFilter } from './trace-filter.tsx';

const BucketFields = graphql(
  'fragment BucketFields on TraceBucket { start count errors p95DurationMs costUsd unpricedCalls }',
);
const Statistics = graphql(
  `query TraceStatistics($slug: String!, $filter: TraceFilter, $per: TimeUnit!) {
    project(slug: $slug) { traceStatistics(filter: $filter, per: $per, approximate: true) { ...BucketFields } }
  }`,
  [BucketFields],
);

type Bucket = ResultOf<typeof BucketFields>;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const highest = (values: number[]) => Math.max(...values);

const MEASURES = [
  { field: 'count', title: 'Traces', format: formatCount, overall: sum },
  { field: 'errors', title: 'Errors', format: formatCount, overall: sum },
  { field: 'p95DurationMs', title: 'Latency, 95th percentile', format: formatDuration, overall: highest },
  { field: 'costUsd', title: 'Cost', format: formatCost, overall: sum },
] as const;

export function TraceStatistics({ filter, per, period }: ReturnType<typeof useTraceFilter>) {
  const view = useView(Statistics, { slug: useProject().slug, filter, per }, { pollMs: 30_000 });
  const [pointed, point] = useState<Bucket>();
  const buckets = view.data?.project?.traceStatistics ?? [];
  const isPartial = (pointed ? [pointed] : buckets).some(({ unpricedCalls }) => unpricedCalls > 0);
  if (view.error) return <Notice tone="bad">{view.error}</Notice>;
  return (
    <div className="statistics" onPointerLeave={() => point(undefined)}>
      {MEASURES.map(({ field, title, format, overall }) => {
        const values = buckets.flatMap((bucket) => bucket[field] ?? []);
        const top = highest([0, ...values]);
        const whole = overall === sum ? period : `Worst ${per.toLowerCase()}, ${period.toLowerCase()}`;
        const value = pointed ? pointed[field] : values.length > 0 ? overall(values) : null;
        return (
          <figure key={field} className="card" data-measure={field}>
            <figcaption>
              <p className="label truncate">{title}</p>
              <strong>{field === 'costUsd' ? <Cost usd={value} isPartial={isPartial} /> : format(value)}</strong>
              <small className="truncate">{pointed ? formatTime(pointed.start) : whole}</small>
            </figcaption>
            <svg viewBox={`0 0 ${buckets.length || 1} 1`} preserveAspectRatio="none" role="img">
              <title>{`${title} by ${per.toLowerCase()}, at most ${format(top)}`}</title>
              {buckets.map((bucket, x) => {
                const height = (bucket[field] ?? 0) / (top || 1);
                return (
                  <g key={bucket.start} onPointerEnter={() => point(bucket)}>
                    <rect x={x} width={1} height={1} fill={bucket === pointed ? 'var(--border)' : 'transparent'} />
                    <rect x={x + 0.12} y={1 - height} width={0.76} height={height} />
                  </g>
                );
              })}
            </svg>
          </figure>
        );
      })}
    </div>
  );
}
