// Each check reads the tables, not the API, and counts the rows that it looked at and those that are wrong.
import { RIGHT_SHARE } from './traffic.js';

const rowIdOf = (id) => Number(Buffer.from(id, 'base64url').toString().split(':')[1]);
const given = (columns) => `json_to_recordset($1) as given (${columns})`;

const RECOUNT = `evaluation_run run, lateral (
  select count(*) as results, count(distinct (position, trial)) as slots, avg(score) as mean, avg(passed::int) as pass_rate,
         count(*) filter (where status = 'SCORED') as scored, count(*) filter (where status = 'ERROR') as errors,
         count(*) filter (where status = 'SKIPPED') as skipped
  from evaluation_result where run_id = run.id) recount`;

/** Each set of rows of each block that readers use. No trace here calls a model, so each set has every trace once. */
const ROLLED_UP = `(select project_id, minutes, start_time, start_time + minutes * interval '1 minute' as end_time, shape.named, by_model
    from rollup_block, (values (false, false), (false, true), (true, false), (true, true)) shape (named, by_model)
    where rollup_block.named or not shape.named) block
  where not exists (select from stale_mark where start_time >= block.start_time and start_time < end_time)`;
const IN_SET = `(project_id, minutes, start_time, named, by_model) =
  (block.project_id, block.minutes, block.start_time, block.named, block.by_model)`;
const IN_BLOCK = 'trace.project_id = block.project_id and start_time >= block.start_time and start_time < end_time';

function checksOf({ acknowledged: { outputs, spans, scorings, interactions }, heard }, calls) {
  const withHeard = (list) => list.map((one) => ({ ...one, id: rowIdOf(one.id), heard: heard.get(one.id) }));
  const scoringRows = `${given('id int, heard text, retried bool')} left join scoring using (id)`;
  const interactionRows = `${given('id int, heard text')} left join live_interaction using (id)`;
  return {
    'acknowledged outputs are there': {
      rows: outputs.map(({ experimentId, itemKey, output }) => ({ id: rowIdOf(experimentId), key: itemKey, output })),
      from: `${given('id int, key text, output text')} left join (
        select experiment.id, key, output #>> '{}' as stored from output join experiment on experiment.id = experiment_id
        join item_revision item on (item.dataset_id, item.position) = (experiment.dataset_id, output.position)
      ) found using (id, key)`,
      holds: 'stored = output',
    },
    'acknowledged spans are there': {
      rows: spans,
      from: `${given('"traceId" text, "spanId" text')} left join trace on trace_id = "traceId"
        left join span on (trace_row_id, span_id) = (trace.id, "spanId")`,
      holds: 'span_id is not null',
    },
    'acknowledged interactions are there, with one score or an error': {
      rows: withHeard(interactions),
      from: interactionRows,
      holds: `(select count(*) from score where interaction_key = key and status = 'SCORED') = (judge_status = 'SCORED')::int`,
    },
    'acknowledged scorings complete, with the right means': {
      rows: withHeard(scorings.filter(({ retried }) => !retried)),
      from: scoringRows,
      holds: `status = 'COMPLETED' and (select bool_and(mean = ${RIGHT_SHARE}) from evaluation_run where scoring_id = given.id)`,
    },
    'results exist once': {
      from: '(select count(*) as copies from evaluation_result group by run_id, position, trial) slot',
      holds: 'copies = 1',
    },
    'completed runs have every result': { from: `${RECOUNT} where run.status = 'COMPLETED'`, holds: 'slots = total' },
    'run summaries equal a recount': {
      from: RECOUNT,
      holds: `(run.scored, run.errors, run.skipped) = (recount.scored, recount.errors, recount.skipped)
        and (run.status <> 'COMPLETED' or results = run.errors
          or abs(run.mean - recount.mean) + abs(run.pass_rate - recount.pass_rate) < 1e-9)`,
    },
    'output counts equal a recount': {
      from: 'experiment',
      holds: 'output_count = (select count(*) from output where experiment_id = id)',
    },
    'trace summaries equal a recount': {
      from: 'trace',
      holds: 'root_span_id is not null and span_count = (select count(*) from span where trace_row_id = id)',
    },
    'rollups of traces equal a recount': {
      from: ROLLED_UP,
      holds: `(select array[sum(count), sum(duration_sum), sum((select sum(n) from unnest(bin_counts) n))] from trace_rollup where ${IN_SET})
        = (select array[count(*), sum(duration_ms::numeric), count(*)] from trace where ${IN_BLOCK})`,
    },
    'rollups of scores equal a recount': {
      from: ROLLED_UP,
      holds: `(select array[sum(scores), sum(value_sum)] from score_rollup where ${IN_SET})
        = (select array[nullif(count(*), 0), sum(value::numeric)] from trace join score using (project_id, trace_id)
           where ${IN_BLOCK} and current_key is not null)`,
    },
    'the monitor counted each trace, with its status': {
      from: `trace left join monitor_sample on key = 'trace ' || trace_id where name = 'watched'`,
      holds: `counted and value = (status = 'ERROR')::int`,
    },
    'the monitor fired and recovered in turn': {
      from: 'monitor_event',
      holds: `kind::text = case when sequence % 2 = 1 then 'FIRED' else 'RECOVERED' end`,
    },
    'monitor events reached the webhook in order, each with one id and body': {
      rows: [...new Set(calls.map((body) => JSON.stringify(body)))].map((body, at) => ({
        ...JSON.parse(body),
        at: at + 1,
      })),
      from: `${given('at int, "deliveryId" text, kind text')} full join monitor_event event on delivery_id = "deliveryId"`,
      holds: `(given.at, given.kind, 'DELIVERED') = (event.sequence, event.kind::text, event.status::text)`,
    },
    'subscribers heard how scorings ended': {
      rows: withHeard(scorings),
      from: scoringRows,
      holds: `heard = status || ' ' || done`,
    },
    'subscribers heard how interactions ended': {
      rows: withHeard(interactions),
      from: interactionRows,
      holds: 'heard = judge_status::text',
    },
    'nothing stays queued or running': {
      from: `(select status::text from scoring union all select status::text from evaluation_run
        union all select status::text from experiment union all select judge_status::text from live_interaction
        union all select 'QUEUED' from graphile_worker.jobs where run_at < now() + interval '10 minutes') everything`,
      holds: `status not in ('QUEUED', 'PENDING', 'RUNNING')`,
    },
  };
}

export async function check(db, traffic, calls) {
  const findings = [];
  for (const [name, { rows, from, holds }] of Object.entries(checksOf(traffic, calls))) {
    const query = `select count(*)::int as checked, count(*) filter (where (${holds}) is not true)::int as wrong from ${from}`;
    findings.push({ name, ...(await db.query(query, rows && [JSON.stringify(rows)])).rows[0] });
  }
  return findings;
}
