import { useState } from 'react';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { formatCount, formatTime } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';
import { endOfPeriod, type TimeUnit, timeZone } from '../analytics/date-range.tsx';
import { costOf, percentileOf } from '../analytics/figures.ts';

const Figures = graphql(`
  fragment TraceFigures on TraceGroup { start count errors p95DurationMs percentilesAreApproximate costUsd costIsPartial }
`);
const Oldest = graphql(`
  query OldestTrace($slug: String!, $filter: TraceFilter) {
    project(slug: $slug) {
      traces(filter: $filter, orderBy: { field: START_TIME, direction: ASC }, first: 1) { nodes { startTime } }
    }
  }
`);
const Statistics = graphql(
  `query TraceStatistics($slug: String!, $filter: TraceFilter, $unit: TraceField!, $timeZone: String!) {
    project(slug: $slug) {
      whole: traceGroups(by: [], filter: $filter, first: 1) { nodes { ...TraceFigures } }
      periods: traceGroups(by: [{ field: $unit }], filter: $filter, timeZone: $timeZone, first: 1000) { nodes { ...TraceFigures } }
    }
  }`,
  [Figures],
);

type Group = ResultOf<typeof Figures>;

const MEASURES = [
  { field: 'count', title: 'Traces', textOf: ({ count }: Group) => formatCount(count) },
  { field: 'errors', title: 'Errors', textOf: ({ errors }: Group) => formatCount(errors) },
  {
    field: 'p95DurationMs',
    title: 'Latency, 95th percentile',
    textOf: (group: Group) => percentileOf(group.p95DurationMs, group.percentilesAreApproximate),
  },
  { field: 'costUsd', title: 'Cost', textOf: costOf },
] as const;

const HOUR_MS = 3_600_000;
const POLL_MS = 30_000;

function unitFor(ms: number): TimeUnit {
  const hours = ms / HOUR_MS;
  return hours <= 2 ? 'MINUTE' : hours <= 7 * 24 + 1 ? 'HOUR' : hours <= 180 * 24 ? 'DAY' : 'MONTH';
}

/** Figures of all the traces that meet the filter. Where it names no start, the bars begin with the oldest of them. */
export function TraceStatistics({ filter, period }: { filter: SchemaType<'TraceFilter'>; period: string }) {
  const { slug } = useProject();
  const oldest = useView(Oldest, { slug, filter }, { pause: Boolean(filter.from), pollMs: POLL_MS });
  const from = filter.from ?? oldest.data?.project?.traces.nodes[0]?.startTime;
  const to = filter.to ? Date.parse(filter.to) : Date.now();
  const unit = unitFor(from ? to - Date.parse(from) : 0);
  const view = useView(Statistics, { slug, filter, unit, timeZone }, { pause: !from, pollMs: POLL_MS });
  const [pointedStart, point] = useState<number>();
  const error = oldest.error ?? view.error;
  if (error) return <Notice tone="bad">{error}</Notice>;

  const [whole] = view.data?.project?.whole.nodes ?? [];
  const bars = (view.data?.project?.periods.nodes ?? []).map((group) => {
    const start = new Date(group.start ?? 0);
    return { group, start: start.getTime(), end: endOfPeriod(start, unit).getTime() };
  });
  const left = Math.min(from ? Date.parse(from) : to, bars[0]?.start ?? to);
  const span = Math.max(to, bars.at(-1)?.end ?? to) - left;
  const pointed = bars.find(({ start }) => start === pointedStart)?.group;
  const shown = pointed ?? whole;
  return (
    <div className="statistics" onPointerLeave={() => point(undefined)}>
      {MEASURES.map(({ field, title, textOf }) => {
        const top = Math.max(0, ...bars.map(({ group }) => group[field] ?? 0));
        return (
          <figure key={field} className="card" data-measure={field}>
            <figcaption>
              <p className="label truncate">{title}</p>
              <strong>{shown ? textOf(shown) : formatCount(null)}</strong>
              <small className="truncate">
                {pointed?.start ? `The ${unit.toLowerCase()} from ${formatTime(pointed.start)}` : period}
              </small>
            </figcaption>
            <svg viewBox="0 0 1 1" preserveAspectRatio="none" role="img">
              <title>{`${title} by ${unit.toLowerCase()}`}</title>
              {bars.map(({ group, start, end }) => {
                const x = (start - left) / span;
                const width = (end - start) / span;
                const height = (group[field] ?? 0) / (top || 1);
                return (
                  <g key={start} onPointerEnter={() => point(start)}>
                    <rect x={x} width={width} height={1} fill={group === pointed ? 'var(--border)' : 'transparent'} />
                    <rect x={x + width * 0.12} y={1 - height} width={width * 0.76} height={height} />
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
