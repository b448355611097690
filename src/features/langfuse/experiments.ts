// Lists runs and their items, as version 5 of Python's SDK and version 6 of JavaScript's do. They call a run an experiment.
import { z } from 'zod';
import { badInput } from '../../base/errors.ts';
import type { Experiment, RunItem } from '../../db/client.ts';
import { allOf, meteredRows, rows, type Sql, sql } from '../../db/sql.ts';
import { parsed } from '../../formats/messages/values.ts';
import { encodeGlobalID, idOfType } from '../../graphql/global-id.ts';
import type { Span } from '../traces/contents.ts';
import { contentOf } from '../traces/conventions/content.ts';
import { type Call, PAGING, type Reply, read } from './call.ts';

const list = z
  .string()
  .transform((text) => text.split(',').map((entry) => entry.trim()))
  .optional();
const SEARCH = z.object({
  fromStartTime: z.coerce.date(),
  toStartTime: z.coerce.date().optional(),
  limit: PAGING.shape.limit,
  /** How many rows came before. */
  cursor: z.coerce.number().int().min(0).max(1e9).default(0),
  datasetId: list,
  fields: list,
  filter: z.string().optional(),
});
const EXPERIMENT_SEARCH = SEARCH.extend({ id: list, name: list });
const ITEM_SEARCH = SEARCH.extend({ experimentId: list, experimentName: list, experimentItemId: list });
type Search = z.output<typeof SEARCH>;

/** A filter that is ignored, or scores that are left out, would read as an answer. */
function refuseUnsupported({ filter, fields = [] }: Search, known: string[]): void {
  if (filter) throw badInput('Evalgraph does not read filter here. Use the parameters for ids and names.');
  const unknown = fields.find((group) => !known.includes(group));
  if (unknown)
    throw badInput(
      `Evalgraph gives the fields ${known.join(', ')} here, and not ${unknown}. Its GraphQL API has the rest.`,
    );
}

const runsMatching = (projectId: number, { datasetId }: Search, ids?: string[], names?: string[]): Sql =>
  allOf(
    sql`run.project_id = ${projectId} and run.run_key is not null`,
    ids && sql`run.run_key = any (${ids}::text[])`,
    names && sql`run.name = any (${names}::text[])`,
    datasetId && sql`run.dataset_id = any (${datasetId.map((id) => idOfType(id, 'Dataset'))}::int[])`,
  );

/** The spans of a run's items that began in the time asked for. */
const spansOfRun = ({ fromStartTime, toStartTime }: Search, columns: Sql): Sql =>
  sql`select link.trace_id, link.item_key, link.trial, found.* from run_item link cross join lateral (
        select ${columns} from trace join span on span.trace_row_id = trace.id
          and span.span_id = coalesce(nullif(link.span_id, ''), trace.root_span_id)
        where (trace.project_id, trace.trace_id) = (link.project_id, link.trace_id) limit 1
      ) found where ${allOf(
        sql`link.experiment_id = run.id and start_ms >= ${fromStartTime.getTime()}::float8`,
        toStartTime && sql`start_ms < ${toStartTime.getTime()}::float8`,
      )}`;

const pageRows = ({ limit, cursor }: Search): Sql => sql`limit ${limit + 1} offset ${cursor}`;
const pageOf = (found: unknown[], { limit, cursor }: Search): Reply => [
  200,
  { data: found.slice(0, limit), meta: found.length > limit ? { cursor: String(cursor + limit) } : {} },
];

type RunRow = Pick<Experiment, 'runKey' | 'name' | 'description' | 'metadata' | 'datasetId'>;
const RUN_COLUMNS = sql`run.run_key, run.name, run.description, run.metadata, run.dataset_id`;

export async function listExperiments({ db, project, query }: Call): Promise<Reply> {
  const search = read(EXPERIMENT_SEARCH, query);
  refuseUnsupported(search, ['core', 'metadata']);
  const runs = await rows<RunRow & { startMs: number; endMs: number; itemCount: number }>(
    db,
    sql`select ${RUN_COLUMNS}, totals.* from experiment run cross join lateral (
          select min(start_ms) as start_ms, max(start_ms + duration_ms) as end_ms, count(*)::int as item_count
          from (${spansOfRun(search, sql`span.start_ms, span.duration_ms`)}) items
        ) totals where ${runsMatching(project.id, search, search.id, search.name)} and totals.item_count > 0
        order by run.id desc ${pageRows(search)}`,
  );
  const shown = runs.map(({ runKey, datasetId, startMs, endMs, metadata, ...run }) => ({
    ...run,
    id: runKey,
    datasetId: encodeGlobalID('Dataset', datasetId),
    startTime: new Date(startMs),
    endTime: new Date(endMs),
    metadata: search.fields?.includes('metadata') ? metadata : undefined,
  }));
  return pageOf(shown, search);
}

type ItemRow = RunRow & Pick<RunItem, 'traceId' | 'itemKey'> & Omit<Span, 'name'> & { environment: string | null };

export async function listExperimentItems({ db, project, query }: Call): Promise<Reply> {
  const search = read(ITEM_SEARCH, query);
  refuseUnsupported(search, ['core', 'dataset', 'io', 'experimentMetadata']);
  const { experimentId, experimentName, experimentItemId: keys, fields = [] } = search;
  const columns = sql`span.span_id, span.start_ms, span.duration_ms, span.status, span.attributes, span.events, trace.environment`;
  const items = await meteredRows<ItemRow>(
    db,
    sql`select ${RUN_COLUMNS}, items.* from experiment run cross join lateral (${spansOfRun(search, columns)}) items
        where ${allOf(runsMatching(project.id, search, experimentId, experimentName), keys && sql`item_key = any (${keys}::text[])`)}
        order by run.id desc, item_key, trial ${pageRows(search)}`,
  );
  const shown = items.map((item) => ({
    id: item.spanId,
    traceId: item.traceId,
    startTime: new Date(item.startMs),
    endTime: new Date(item.startMs + item.durationMs),
    level: item.status === 'ERROR' ? 'ERROR' : 'DEFAULT',
    environment: item.environment ?? 'default',
    experimentId: item.runKey,
    experimentName: item.name,
    experimentItemId: item.itemKey,
    experimentDatasetId: encodeGlobalID('Dataset', item.datasetId),
    ...(fields.includes('io') && {
      input: contentOf(item, 'input'),
      output: contentOf(item, 'output'),
      expectedOutput: parsed(item.attributes['langfuse.experiment.item.expected_output']),
    }),
    ...(fields.includes('experimentMetadata') && {
      experimentMetadata: item.metadata,
      experimentDescription: item.description,
    }),
  }));
  return pageOf(shown, search);
}
