// The dashboard's list queries at 10,000 and at 1,000,000 results and spans.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { globSync } from 'tinyglobby';
import { graphql, importWorkload, median, onServer, round, seconds, serving } from './support.js';

const [RUNS, SPANS_PER_TRACE] = [10, 5];
const WEB = fileURLToPath(new URL('../src/web', import.meta.url));
const SOURCE = globSync('**/*.{ts,tsx}', { cwd: WEB, absolute: true })
  .map((path) => readFileSync(path, 'utf8'))
  .join('\n');

/** The very text that a page sends, with the fragments that it uses. */
function queryOf(name) {
  const textAt = (start) => new RegExp(`${start}[^\`']*`).exec(SOURCE)[0];
  const parts = new Set([textAt(`query ${name}\\(`)]);
  for (const part of parts)
    for (const [, fragment] of part.matchAll(/\.\.\.(\w+)/g)) parts.add(textAt(`fragment ${fragment} on`));
  return [...parts].join('\n');
}

/** Written in SQL, since sending a million spans would take minutes. */
async function fillTraces(pool, spans) {
  await pool.query(
    `with traces as (
       insert into trace (project_id, trace_id, name, status, start_time, duration_ms, span_count, root_span_id, input_span_id,
                          tags, model_calls, unpriced_calls, updated_at)
       select 1, md5(n::text), 'answer', (case when n % 10 = 0 then 'ERROR' else 'OK' end)::span_status, now() - n * interval '1 second',
              100, $2, '1', '1', '{}', 0, 0, now() from generate_series(1, $1::int) n returning id)
     insert into span (project_id, trace_row_id, span_id, name, kind, status, start_ms, duration_ms, facts, attributes, resource, events)
     select 1, id, n, 'step', 'LLM', 'OK', n, 20, '{}', json_build_object('input.value', repeat(md5(id::text), 8)), '{}', '[]'
     from traces, generate_series(1, $2::int) n`,
    [spans / SPANS_PER_TRACE, SPANS_PER_TRACE],
  );
}

const timesAt = (size) =>
  onServer((place) =>
    serving(place, async ({ url }) => {
      await importWorkload(place, 'rows', size / RUNS, ['--url', url]);
      const evaluators = Array.from({ length: RUNS }, (_, at) => ['-e', `metric_${at}=exact_match`]).flat();
      const { runs } = await place.evalgraph('score', 'rows', ...evaluators, '--url', url);
      const pool = new pg.Pool({ connectionString: place.databaseUrl });
      await fillTraces(pool, size);
      await pool.query('vacuum analyze').finally(() => pool.end());

      const slug = 'default';
      const [{ id }] = (await graphql(url, queryOf('Experiments'), { slug })).project.experiments.nodes;
      const lists = [
        ['experiments', 'Experiments', { slug }],
        ['outputs', 'ExperimentOutputs', { id, filter: {}, orderBy: 'ITEM' }],
        ['results, lowest first', 'RunResults', { run: runs[0].id, filter: {}, orderBy: 'SCORE_ASC' }],
        ['results that failed', 'RunResults', { run: runs[0].id, filter: { passed: false }, orderBy: 'SCORE_ASC' }],
        ['traces', 'Traces', { slug }],
        ['traces with errors', 'Traces', { slug, filter: { status: ['ERROR'] } }],
      ];
      const rows = [];
      for (const [list, name, variables] of lists) {
        const [query, times] = [queryOf(name), []];
        assert.match(JSON.stringify(await graphql(url, query, variables)), /"nodes":\[\{/);
        for (let nth = 0; nth < 31; nth++) times.push(await seconds(() => graphql(url, query, variables)));
        rows.push({ list, ms: 1000 * median(times) });
      }
      return rows;
    }),
  );

export default async function lists() {
  const [small, large] = [await timesAt(10_000), await timesAt(1_000_000)];
  return large.map(({ list, ms }, at) => ({
    list,
    'ms at 10,000': round(small[at].ms, 1),
    'at 1,000,000': round(ms, 1),
    ratio: round(ms / small[at].ms),
  }));
}
