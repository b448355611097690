// A dashboard's questions about a month, at 100,000 spans and at --spans, which is 10,000,000 unless given.
import assert from 'node:assert/strict';
import pg from 'pg';
import { createDatabase } from '../build/db/client.js';
import { rollUp } from '../build/features/analytics/rollups/jobs.js';
import { fill, MONTH_MS, RARE_TRACES, RARE_WORD, SPANS_PER_TRACE } from './analytics-traffic.js';
import { graphql, median, onServer, round, seconds, serving } from './support.js';

const SMALL = 100_000;
const FIGURES = 'keys count errors costUsd score(name: "helpful") { mean interval { low high } }';

function questions(end) {
  const since = (ms) => `from: "${new Date(end - ms).toISOString()}"`;
  // As on a dashboard, the window begins within a quarter of an hour, and the newest quarter is not rolled up.
  const month = `filter: { ${since(MONTH_MS - 3_600_000)} }`;
  const groups = (args, more = '') => `traceGroups(${args}, first: 200) { nodes { ${FIGURES} ${more} } }`;
  const byDayAndModel = `by: [{ field: DAY }, { field: MODEL }], ${month}`;
  const statistics = (args, more = '') =>
    `traceStatistics(per: DAY, ${month} ${args}) { count errors costUsd ${more} }`;
  return {
    'a month by day and model, with a score': groups(byDayAndModel),
    'the same, with p95': groups(byDayAndModel, 'p95DurationMs'),
    'the same, with p95, in Asia/Kolkata': groups(`${byDayAndModel}, timeZone: "Asia/Kolkata"`, 'p95DurationMs'),
    'traceStatistics, without percentiles': statistics(''),
    'traceStatistics, approximate p95': statistics(', approximate: true', 'p95DurationMs'),
    'traceStatistics, exact p95': statistics('', 'p95DurationMs'),
    'a day by user, which no rollup covers': groups(`by: [{ field: USER }], filter: { ${since(86_400_000)} }`),
    'a search for a rare word': `traces(filter: { search: "${RARE_WORD}" }) { nodes { traceId } }`,
  };
}

async function seed(databaseUrl, traces, end) {
  const pool = new pg.Pool({ connectionString: databaseUrl, options: '-c maintenance_work_mem=512MB -c jit=off' });
  const db = createDatabase(pool);
  const load = (table) => fill(pool, table, traces, end);
  try {
    await load('trace');
    const rolling = async () => {
      await load('score');
      return seconds(async () => {
        while (await rollUp(db, 1));
      });
    };
    // The words come first, since making their foreign key keeps others from locking traces.
    const [rollingSeconds] = await Promise.all([rolling(), load('trace_words').then(() => load('span'))]);
    await pool.query('vacuum analyze rollup_block, trace_rollup, score_rollup, stale_mark');
    const { rows } = await pool.query(`select (select sum(pg_total_relation_size(name::regclass))
      from unnest('{rollup_block,trace_rollup,score_rollup}'::text[]) name) / 2 ^ 20 as mib`);
    return { 'making the rollups, in s': rollingSeconds, 'their size, in MiB': rows[0].mib };
  } finally {
    await db.$disconnect();
    await pool.end();
  }
}

/** The median of up to 15, and of at least 3 where it is slow. */
async function medianMs(work) {
  await work();
  const times = [];
  while (times.length < 3 || (times.length < 15 && times.reduce((sum, time) => sum + time) < 3))
    times.push(await seconds(work));
  return 1000 * median(times);
}

async function measure(place, spans) {
  const traces = Math.floor(spans / SPANS_PER_TRACE);
  const end = Date.now();
  const serve = (work) => serving(place, work, ['--no-worker']);
  await serve(({ url }) => graphql(url, 'mutation { createProject(input: { name: "bench" }) { id } }'));
  const seeded = await seed(place.databaseUrl, traces, end);
  return serve(async ({ url }) => {
    const ask = async (field) => (await graphql(url, `{ project(slug: "bench") { found: ${field} } }`)).project.found;
    const asked = questions(end);
    assert.equal((await ask('traceGroups(by: []) { nodes { count } }')).nodes[0].count, traces);
    assert.equal((await ask(asked['a search for a rare word'])).nodes.length, RARE_TRACES);
    const days = (exact) => `traceGroups(by: [{ field: DAY }, { field: MODEL }], exact: ${exact},
      filter: { from: "${new Date(end - 2 * 86_400_000).toISOString()}" }) { nodes { ${FIGURES} } }`;
    assert.deepEqual(await ask(days(false)), await ask(days(true)));
    const times = {};
    for (const [name, field] of Object.entries(asked)) times[`${name}, in ms`] = await medianMs(() => ask(field));
    return { figures: { ...times, ...seeded } };
  });
}

export default async function analytics({ spans = 10_000_000 }) {
  const size = Number(spans);
  assert.ok(Number.isInteger(size) && size >= SMALL, `--spans must be a whole number, and at least ${SMALL}.`);
  const [small] = await onServer((place) => measure(place, SMALL));
  const [large] = await onServer((place) => measure(place, size));
  return Object.entries(large?.figures ?? {}).map(([name, figure]) => ({
    name,
    'at 100,000 spans': round(small.figures[name], 1),
    [`at ${size.toLocaleString('en-US')}`]: round(figure, 1),
    times: round(figure / small.figures[name], 1),
  }));
}
