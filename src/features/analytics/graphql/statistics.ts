import { limitExceeded } from '../../../base/errors.ts';
import type { Db } from '../../../db/client.ts';
import { rows, type Sql, sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { selectionOf } from '../../../graphql/selection.ts';
import { Project } from '../../projects/graphql.ts';
import { needsHeavyRead, tracesMatching } from '../../traces/filter.ts';
import { TraceFilter } from '../../traces/graphql/lists.ts';
import { type RollupQuestion, rolledUpParts, suitsRollups } from '../rollups/read.ts';
import { PERCENTILES, totalsOf } from '../totals.ts';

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

const exactBuckets = (unit: keyof typeof WIDTHS_MS, condition: Sql): Sql =>
  sql`select date_trunc(${unit}, start_time, 'UTC') as start, count(*)::int, count(*) filter (where status = 'ERROR')::int as errors,
        avg(duration_ms) as mean_duration_ms, percentile_disc(0.5) within group (order by duration_ms) as p50_duration_ms,
        percentile_disc(0.95) within group (order by duration_ms) as p95_duration_ms, sum(input_tokens)::float8 as input_tokens,
        sum(output_tokens)::float8 as output_tokens, sum(cost_usd) as cost_usd, sum(unpriced_calls)::int as unpriced_calls
      from trace where ${condition} group by 1`;

/** Undefined if no rollup would help. */
async function rolledUpBuckets(
  db: Db,
  projectId: number,
  question: RollupQuestion,
  withPercentiles: boolean,
): Promise<Bucket[] | undefined> {
  const parts = await rolledUpParts(db, projectId, question);
  if (!parts) return undefined;
  const totals = totalsOf(parts, { percentiles: withPercentiles ? 'binned' : undefined, scores: [] });
  return rows(
    db,
    sql`select *, percentiles[${PERCENTILES.indexOf(50) + 1}::int] as p50_duration_ms,
          percentiles[${PERCENTILES.indexOf(95) + 1}::int] as p95_duration_ms from (${totals}) totals`,
  );
}

builder.prismaObjectField(Project, 'traceStatistics', (t) =>
  t.field({
    type: [TraceBucket],
    description: `Oldest first, empty buckets included: the last ${USUAL_BUCKETS} unless the filter gives times, and at most ${MAX_BUCKETS}.`,
    args: {
      per: t.arg({ type: TimeUnit, required: true, defaultValue: 'HOUR' }),
      filter: t.arg({ type: TraceFilter }),
      approximate: t.arg.boolean({
        required: true,
        defaultValue: false,
        description: 'Lets percentiles be off by up to 1%, which is much faster over many traces.',
      }),
    },
    async resolve({ id }, { per, filter, approximate }, { batch, heavyRead }, info) {
      const width = WIDTHS_MS[per];
      const end = Math.ceil((filter?.to?.getTime() ?? Date.now() + 1) / width);
      const first = filter?.from ? Math.floor(filter.from.getTime() / width) : end - USUAL_BUCKETS;
      if (end - first > MAX_BUCKETS)
        throw limitExceeded(
          `That is ${end - first} buckets, and the most is ${MAX_BUCKETS}. Choose a shorter time or a longer unit.`,
        );
      const times = { from: filter?.from ?? new Date(first * width), to: filter?.to ?? new Date(end * width) };
      const withPercentiles = selectionOf(info).has('p50DurationMs', 'p95DurationMs');
      const question = { by: [{ field: per }], timeZone: 'UTC', filter: { ...filter, ...times } };
      const mayRollUp = (approximate || !withPercentiles) && suitsRollups(question);
      const rolledUp = mayRollUp
        ? await heavyRead((db) => rolledUpBuckets(db, id, question, withPercentiles))
        : undefined;
      const exact = exactBuckets(per, tracesMatching(id, question.filter));
      // Programs that are older than the time limit must not start to fail by it.
      const isLimited = approximate || needsHeavyRead(filter);
      const filled =
        rolledUp ?? (await (isLimited ? heavyRead((db) => rows<Bucket>(db, exact)) : batch<Bucket>(exact)));
      const byStart = new Map(filled.map((bucket) => [bucket.start.getTime(), bucket]));
      return Array.from({ length: Math.max(end - first, 0) }, (_, at) => (first + at) * width).map(
        (start) => byStart.get(start) ?? { start: new Date(start), count: 0, errors: 0, unpricedCalls: 0 },
      );
    },
  }),
);
