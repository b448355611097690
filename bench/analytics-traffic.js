// A month of traces, written in SQL as ingest would store them. Spans are small, because no timed query reads attributes.
import { termOf } from '../build/features/traces/search/terms.js';

export const SPANS_PER_TRACE = 5;
export const MONTH_MS = 30 * 86_400_000;
export const RARE_WORD = 'kettle';
export const RARE_TRACES = 10;

/** A number from 0 to 1 that is fixed for each trace and use. */
const chance = (use) => `(((hashint8extended(n, ${use}) & 1048575) + 0.5)::float8 / 1048576)`;
const oneOf = (use, values) => `(array['${values.join("', '")}'])[1 + floor(${values.length} * ${chance(use)} ^ 2)]`;

const NAMES = ['chat', 'answer', 'search', 'summarise', 'classify', 'translate', 'draft', 'review'];

/** Every trace calls one of three models, and a quarter call a fourth too. Durations are log-logistic around 1.5 s. */
const plan = (traces, end) => `(
  select n, md5(n::text) as trace_id, ${oneOf(1, NAMES)} as name, ${oneOf(2, ['large', 'medium', 'small'])} as model,
    ${chance(3)} < 0.25 as guarded, (case when ${chance(4)} < 0.03 then 'ERROR' else 'OK' end)::span_status as status,
    ${end} - ${MONTH_MS} + floor(n * ${MONTH_MS / traces}::float8) as start_ms,
    round(1500 * (${chance(5)} / (1 - ${chance(5)})) ^ 0.4) as duration_ms, (200 + 2000 * ${chance(6)})::int as tokens
  from generate_series(1, ${traces}::bigint) n offset 0) plan`;

const spanId = (place) => `lpad(${place}::text, 16, '0')`;
const usage = (model, tokens) => `jsonb_build_object('model', ${model}, 'modelCalls', 1, 'unpricedCalls', 0,
  'inputTokens', ${tokens}, 'outputTokens', 100, 'costUsd', ${tokens} * 1e-6)`;

const INSERTS = {
  trace: (from, traces) => `
    insert into trace (id, project_id, trace_id, name, status, start_time, duration_ms, span_count, root_span_id, environment,
      release, user_id, tags, model_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, models, model_usage, call_costs, updated_at)
    select n, 1, trace_id, name, status, to_timestamp(start_ms / 1000), duration_ms, ${SPANS_PER_TRACE}, ${spanId(1)},
      case when ${chance(7)} < 0.9 then 'production' else 'staging' end, 'v' || n * 4 / ${traces + 1},
      'user-' || floor(5000 * ${chance(8)}), '{}', 1 + guarded::int, 0, tokens + 50 * guarded::int, 100 + 100 * guarded::int,
      (tokens + 50 * guarded::int) * 1e-6, case when guarded then array['guard', model] else array[model] end,
      jsonb_build_array(${usage('model', 'tokens')}) || case when guarded then ${usage("'guard'", 50)} else '[]' end,
      jsonb_build_object(${spanId(2)}, tokens * 1e-6) || case when guarded then jsonb_build_object(${spanId(3)}, 50e-6) else '{}' end,
      to_timestamp(start_ms / 1000) from ${from}`,
  span: (from) => `
    insert into span (project_id, trace_row_id, span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model,
      input_tokens, output_tokens, cost_usd, facts, attributes, resource, events)
    select 1, n, ${spanId('place')}, case when place > 1 then ${spanId(1)} end, case when place = 1 then name else 'step' end,
      case when used is null then 'SPAN'::span_kind else 'LLM' end, status, start_ms, duration_ms / place,
      case when place = 2 then model when used is not null then 'guard' end, used, 100 + used * 0, used * 1e-6::float8, '{}', '{}', '{}', '[]'
    from ${from}, generate_series(1, ${SPANS_PER_TRACE}) place,
      lateral (select case when place = 2 then tokens when place = 3 and guarded then 50 end as used) call`,
  score: (from) => `
    insert into score (project_id, current_key, content_hash, trace_id, name, type, value, passed, source)
    select 1, trace_id, '', trace_id, 'helpful', 'NUMERIC', value, value >= 0.5, 'API'
    from ${from}, lateral (select round(10 * ${chance(9)} ^ 0.5) / 10 as value) scored where n % 2 = 0`,
  // Six words of a vocabulary of 20,000, some far commoner than others.
  trace_words: (from, traces) => `
    insert into trace_words (trace_row_id, words)
    select n, array_to_tsvector(array['${termOf(1, '')}' || name, '${termOf(1, '#')}' || trace_id,
      ${[10, 11, 12, 13, 14, 15].map((use) => `'${termOf(1, 'w')}' || floor(20000 * ${chance(use)} ^ 3)::int`).join(', ')},
      case when n % ${Math.floor(traces / RARE_TRACES)} = 0 then '${termOf(1, RARE_WORD)}' else '${termOf(1, 'the')}' end]) from ${from}`,
};

/** Indexes and foreign keys are made again after the rows, which is several times as fast. */
export async function fill(pool, table, traces, end) {
  const { rows } = await pool.query(
    `select format('drop index %s', indexrelid::regclass) as drop, replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON ') as make
     from pg_index where indrelid = $1::regclass and not indisprimary
     union all select format('alter table %s drop constraint %I', conrelid::regclass, conname),
       format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
     from pg_constraint where conrelid = $1::regclass and contype = 'f'`,
    [table],
  );
  // Its traces' marks already cover every quarter, and one mark for a million scores is no load that ingest makes.
  const quietly = table === 'score';
  for (const { drop } of rows) await pool.query(drop);
  if (quietly) await pool.query('alter table score disable trigger user');
  await pool.query(INSERTS[table](plan(traces, end), traces));
  if (quietly) await pool.query('alter table score enable trigger user');
  for (const { make } of rows) await pool.query(make);
  await pool.query(`vacuum analyze ${table}`);
}
