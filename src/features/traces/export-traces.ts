import { limitExceeded } from '../../base/errors.ts';
import type { Json, JsonObject } from '../../base/json.ts';
import { groupBy, piecesOf } from '../../base/lists.ts';
import type { Db, Score, Trace } from '../../db/client.ts';
import { inSizedBatches } from '../../db/sized-batches.ts';
import { rowForEach, rows, rowsForEach, sql } from '../../db/sql.ts';
import type { FileFormat } from '../../formats/format.ts';
import { writeRecords } from '../../formats/write/records.ts';
import type { Services } from '../../graphql/context.ts';
import { fileSource } from '../../graphql/files.ts';
import type { SignedLink } from '../../graphql/links.ts';
import { loadEnds } from './contents.ts';
import { findTraceIds, type TraceView } from './listing.ts';

export const MAX_EXPORTED = 200_000;
const MAX_SCORE_NAMES = 500;
const TRACES_AT_ONCE = 500;

const COLUMNS =
  `trace_id name start_time status input output latency_ms cost_usd unpriced_calls input_tokens output_tokens
  models user_id session_id environment release tags metadata`.split(/\s+/);

type Brief = Pick<Score, 'name' | 'value' | 'label' | 'passed'>;

const ownScores = sql`select name, value, label, passed from score
  where (project_id, trace_id) = (select project_id, trace_id from trace where id = k.id) and current_key is not null`;

/** Several scores of one name, as on a trace's spans, give their mean or all their labels, and pass only if none fails. */
function scoreCells(scores: Brief[]): [string, Json][] {
  return [...groupBy(scores, ({ name }) => name)].flatMap(([name, group]): [string, Json][] => {
    const values = group.flatMap(({ value }) => value ?? []);
    const verdicts = group.flatMap(({ passed }) => passed ?? []);
    const labels = group.flatMap(({ label }) => label ?? []).join(', ');
    return [
      [`${name}.score`, values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : labels],
      [`${name}.passed`, verdicts.length > 0 ? verdicts.every(Boolean) : null],
    ];
  });
}

/** A trace that has been deleted since its id was read has no record. */
async function readRecords(db: Db, ids: number[]): Promise<(JsonObject | undefined)[]> {
  const keys = ids.map((id) => ({ id }));
  const found = await rowForEach<Trace>(db, keys, 'id bigint', sql`select * from trace where id = k.id`);
  const scores = await rowsForEach<Brief>(db, keys, 'id bigint', sql`${ownScores} order by id`);
  const traces = found.filter((trace) => trace !== null);
  const ends = new Map((await loadEnds(db, traces)).map((both, at) => [traces[at], both]));
  return found.map((trace, at) => {
    if (!trace) return undefined;
    const { input, output } = ends.get(trace) ?? {};
    const values = [
      ...[trace.traceId, trace.name, trace.startTime.toISOString(), trace.status, input, output, trace.durationMs],
      ...[trace.costUsd, trace.unpricedCalls, trace.inputTokens, trace.outputTokens, trace.models, trace.userId],
      ...[trace.sessionId, trace.environment, trace.release, trace.tags, trace.metadata as Json],
    ];
    const cells = COLUMNS.map((column, place) => [column, values[place] ?? null]);
    return Object.fromEntries([...cells, ...scoreCells(scores[at] ?? [])]);
  });
}

async function* traceRecords(db: Db, ids: number[]): AsyncGenerator<JsonObject[]> {
  const batches = inSizedBatches<{ next: number; record?: JsonObject }>(
    db,
    TRACES_AT_ONCE,
    async (sized, last, size) => {
      const start = last?.next ?? 0;
      const records = await readRecords(sized, ids.slice(start, start + size));
      return records.map((record, at) => ({ next: start + at + 1, record }));
    },
  );
  for await (const batch of batches) yield batch.flatMap(({ record }) => (record ? [record] : []));
}

async function scoreNamesOf(db: Db, ids: number[]): Promise<string[]> {
  const names = new Set<string>();
  for (const some of piecesOf(ids, 10 * TRACES_AT_ONCE)) {
    const found = await rows<{ name: string }>(
      db,
      sql`select distinct name from unnest(${some}::bigint[]) k (id) cross join lateral (${ownScores} offset 0) own`,
    );
    for (const { name } of found) names.add(name);
    if (names.size > MAX_SCORE_NAMES)
      throw limitExceeded(`These traces have scores of more than ${MAX_SCORE_NAMES} names, which is the most.`);
  }
  return [...names].sort();
}

async function idsToExport(db: Db, view: TraceView): Promise<number[]> {
  const ids = await findTraceIds(db, view, MAX_EXPORTED + 1);
  if (ids.length <= MAX_EXPORTED) return ids;
  throw limitExceeded(
    `An export holds at most ${MAX_EXPORTED.toLocaleString('en-US')} traces, and more meet this filter. Export a shorter time.`,
  );
}

/** A link holds JSON, in which the filter's times are text. */
function viewIn(link: JsonObject): TraceView {
  const view = link as unknown as TraceView;
  const { from, to } = view.filter ?? {};
  return { ...view, filter: { ...view.filter, from: from && new Date(from), to: to && new Date(to) } };
}

export const tracesFile = fileSource<{ view: JsonObject; format: FileFormat }>(
  'traces',
  async (db, params, heavyRead) => {
    const view = viewIn(params.view);
    if (!(await db.project.findUnique({ where: { id: view.projectId } }))) return null;
    const ids = await heavyRead((reading) => idsToExport(reading, view));
    const scoreColumns = (await scoreNamesOf(db, ids)).flatMap((name) => [`${name}.score`, `${name}.passed`]);
    return writeRecords(params.format, [...COLUMNS, ...scoreColumns], () => traceRecords(db, ids));
  },
);

/** Reads the view once first, so that one which is too large or too slow is refused here and not in a download. */
export async function linkToTraces(
  { heavyRead, links }: Services,
  title: string,
  format: FileFormat,
  view: TraceView,
): Promise<SignedLink> {
  await heavyRead((db) => idsToExport(db, view));
  return tracesFile.link(links, title, { format, view: JSON.parse(JSON.stringify(view)) });
}
