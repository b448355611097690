import { limitExceeded } from '../../../base/errors.ts';
import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { Project } from '../../projects/graphql.ts';
import { TraceFilter, tracesMatching } from './lists.ts';

const WIDTHS_MS = { MINUTE: 60_000, HOUR: 3_600_000, DAY: 86_400_000 };
const USUAL_BUCKETS = 48;
const MAX_BUCKETS = 2_000;

interface Bucket {
  start: Date;
  count: number;
  errors: number;
  unpricedCalls: number;
  meanDurationMs?: number;
  p50DurationMs?: number;
  p95DurationMs?: number;
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

const TimeUnit = builder.enumType('TimeUnit', {
  description: 'Days are those of UTC.',
  values: ['MINUTE', 'HOUR', 'DAY'] as const,
});

const TraceBucket = builder.objectRef<Bucket>('TraceBucket').implement({
  description: 'The traces that started in one span of time. A figure is null where none of them has it.',
  fields: (t) => ({
    start: t.expose('start', { type: 'DateTime' }),
    count: t.exposeInt('count'),
    errors: t.exposeInt('errors'),
    meanDurationMs: t.exposeFloat('meanDurationMs', { nullable: true }),
    p50DurationMs: t.exposeFloat('p50DurationMs', { nullable: true, description: 'By nearest rank.' }),
    p95DurationMs: t.exposeFloat('p95DurationMs', { nullable: true, description: 'By nearest rank.' }),
    inputTokens: t.exposeFloat('inputTokens', { nullable: true }),
    outputTokens: t.exposeFloat('outputTokens', { nullable: true }),
    costUsd: t.exposeFloat('costUsd', { nullable: true }),
    unpricedCalls: t.exposeInt('unpricedCalls', { description: 'The model calls that `costUsd` leaves out.' }),
  }),
});

builder.prismaObjectField(Project, 'traceStatistics', (t) =>
  t.field({
    type: [TraceBucket],
    description: `Oldest first, empty buckets included: the last ${USUAL_BUCKETS} unless the filter gives times, and at most ${MAX_BUCKETS}.`,
    args: {
      per: t.arg({ type: TimeUnit, required: true, defaultValue: 'HOUR' }),
      filter: t.arg({ type: TraceFilter }),
    },
    async resolve({ id }, { per, filter }, { batch }) {
      const width = WIDTHS_MS[per];
      const end = Math.ceil((filter?.to?.getTime() ?? Date.now() + 1) / width);
      const first = filter?.from ? Math.floor(filter.from.getTime() / width) : end - USUAL_BUCKETS;
      if (end - first > MAX_BUCKETS)
        throw limitExceeded(
          `That is ${end - first} buckets, and the most is ${MAX_BUCKETS}. Choose a shorter time or a longer unit.`,
        );
      const times = { from: filter?.from ?? new Date(first * width), to: filter?.to ?? new Date(end * width) };
      const filled = await batch<Bucket>(sql`
        select date_trunc(${per}, start_time, 'UTC') as start, count(*)::int, count(*) filter (where status = 'ERROR')::int as errors,
          avg(duration_ms) as mean_duration_ms, percentile_disc(0.5) within group (order by duration_ms) as p50_duration_ms,
          percentile_disc(0.95) within group (order by duration_ms) as p95_duration_ms, sum(input_tokens)::float8 as input_tokens,
          sum(output_tokens)::float8 as output_tokens, sum(cost_usd) as cost_usd, sum(unpriced_calls)::int as unpriced_calls
        from trace where ${tracesMatching(id, { ...filter, ...times })} group by 1`);
      const byStart = new Map(filled.map((bucket) => [bucket.start.getTime(), bucket]));
      return Array.from({ length: Math.max(end - first, 0) }, (_, at) => (first + at) * width).map(
        (start) => byStart.get(start) ?? { start: new Date(start), count: 0, errors: 0, unpricedCalls: 0 },
      );
    },
  }),
);
