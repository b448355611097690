// How long an upgrade takes that partitions the spans and widens the ids, and what a span takes on disk afterwards.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import pg from 'pg';
import { migrationFiles } from '../build/db/migrate.js';
import { onServer, round, seconds } from './support.js';

const SPANS = Number(process.env.BENCH_SPANS ?? 300_000);
const SPANS_PER_TRACE = 5;
const FIRST_TIMED = '0016';

/**
 * Four spans in five have 1 KB of attributes. The fifth is a model call with 4 KB, which Postgres stores out of line.
 * The text is hex digits, which do not compress. Each trace has a score.
 */
const FILL = `
  insert into project (slug, name) values ('bench', 'bench');
  insert into trace (project_id, trace_id, name, status, start_time, duration_ms, span_count, root_span_id, user_id,
                     session_id, tags, model_calls, unpriced_calls, updated_at)
  select 1, md5(n::text), 'answer', 'OK', now() - n * interval '1 second', 100, ${SPANS_PER_TRACE}, lpad('1', 16, '0'),
         'user-' || n % 1000, 'session-' || n / 4, '{}', 1, 0, now()
  from generate_series(1, ${SPANS / SPANS_PER_TRACE}) n;
  with noise as materialized (select string_agg(md5(n::text), '')::bytea as bytes from generate_series(1, 200) n)
  insert into span (trace_row_id, span_id, name, kind, status, start_ms, duration_ms, facts, attributes, resource, events)
  select id, lpad(n::text, 16, '0'), 'step', (case n when 2 then 'LLM' else 'CHAIN' end)::span_kind, 'OK', n, 20,
         '{"hasInput":true,"hasOutput":true}',
         json_build_object(
           'input.value', encode(substr(bytes, 1 + id % 2000, case n when 2 then 3500 else 500 end), 'escape'),
           'output.value', encode(substr(bytes, 5600 + id % 200, 500), 'escape')),
         '{"service.name":"support-bot","telemetry.sdk.language":"python","telemetry.sdk.version":"1.30.0"}', '[]'
  from noise, trace, generate_series(1, ${SPANS_PER_TRACE}) n order by id;
  insert into score (project_id, current_key, trace_id, name, type, value, source, content_hash)
  select 1, trace_id, trace_id, 'helpful', 'NUMERIC', 1, (enum_range(null::score_source))[1], trace_id from trace;
  analyze`;

const SIZES = `
  select (select count(*)::int from span) as spans, pg_total_relation_size('trace')::float8 as trace,
         pg_total_relation_size('score')::float8 as score,
         (select sum(pg_total_relation_size(relid))::float8 from pg_partition_tree('span')) as span`;

export default function migration() {
  return onServer(async ({ databaseUrl }) => {
    const client = new pg.Client(databaseUrl);
    await client.connect();
    try {
      const figures = [];
      for (const file of migrationFiles()) {
        const name = basename(dirname(file));
        if (name.startsWith(FIRST_TIMED)) await client.query(FILL);
        const text = await readFile(file, 'utf8');
        const time = await seconds(() => client.query(`begin; ${text}; commit`));
        if (name < FIRST_TIMED) continue;
        const [{ spans, span, trace, score }] = (await client.query(SIZES)).rows;
        assert.equal(spans, SPANS);
        figures.push({
          migration: name,
          'seconds for a million spans': round((time * 1e6) / SPANS, 1),
          'bytes a span': round(span / SPANS, 0),
          'a trace': round((trace / SPANS) * SPANS_PER_TRACE, 0),
          'a score': round((score / SPANS) * SPANS_PER_TRACE, 0),
        });
      }
      return figures;
    } finally {
      await client.end();
    }
  });
}
