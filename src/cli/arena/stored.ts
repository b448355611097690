// Reads arenas back, and writes their reports.
import { parseGlobalID } from '../../base/global-id.ts';
import type { JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { writeRecords } from '../../formats/write/records.ts';
import type { ArenaData } from '../../reports/arena.ts';
import { notFound } from '../../sdk/errors.ts';
import { graphql, type SchemaType } from '../../sdk/graphql.ts';
import { paginate } from '../../sdk/paging.ts';
import { asReport, type Report, ReportFields } from '../../sdk/reports.ts';
import type { Session } from '../../sdk/session.ts';
import { writeWhole } from '../files.ts';
import { layout } from '../output.ts';

const Newest = graphql(
  `query NewestArena($slug: String!, $name: String) { project(slug: $slug) { arenas(first: 1, name: $name) { nodes { id runsOnServer } } } }`,
);
const ArenaReport = graphql(
  `query ArenaReport($id: ID!, $weights: [NamedValueInput!], $width: Int, $color: Boolean) {
    node(id: $id) { __typename ... on Arena { report(weights: $weights) { ...ReportFields } } }
  }`,
  [ReportFields],
);
const Cases = graphql(`
  query ArenaCases($id: ID!, $first: Int = 200, $after: String, $filter: ArenaCaseFilter, $shuffled: Boolean) {
    node(id: $id) { __typename ... on Arena { cases(first: $first, after: $after, filter: $filter, shuffled: $shuffled) {
      nodes {
        item { key input expectedOutput context metadata tags evalType }
        cells {
          key trial result { status score passed missing explanation metadata metrics { name value } }
          output { status output metadata latencyMs inputTokens outputTokens costUsd attempts error recordedAt }
        }
      }
      pageInfo { hasNextPage endCursor }
    } } }
  }
`);

export const newestArena = async ({ api, slug }: Session, name?: string) =>
  (await api.request(Newest, { slug, name })).project?.arenas.nodes[0];

/** By id, or the newest of that name, or the newest of all. */
export async function findArena(session: Session, reference?: string): Promise<string> {
  const id =
    reference && parseGlobalID(reference)?.typename === 'Arena'
      ? reference
      : (await newestArena(session, reference))?.id;
  if (!id)
    throw notFound(`The project ${quoted(session.slug)} has no arena${reference ? ` ${quoted(reference)}` : ''}.`);
  return id;
}

export async function loadArena(
  { api }: Session,
  id: string,
  weights?: SchemaType<'NamedValueInput'>[],
): Promise<Report<'arena'>> {
  const { node } = await api.request(ArenaReport, { id, weights, ...layout() });
  if (node?.__typename !== 'Arena') throw notFound('There is no such arena.');
  return asReport(node.report);
}

export const storedCases = ({ api }: Session, id: string, filter?: SchemaType<'ArenaCaseFilter'>, shuffled = false) =>
  paginate(async (after, first) => {
    const { node } = await api.request(Cases, { id, after, first, filter, shuffled });
    return node?.__typename === 'Arena' ? node.cases : null;
  });

export function arenaJson({ ranking: { standings, ...verdict }, failures: _, ...arena }: ArenaData): object {
  return { ...arena, ...verdict, rankings: standings };
}

const COLUMNS =
  'model_key test_id trial eval_type status score passed output reference reason latency_ms input_tokens output_tokens cost_usd attempts error tags metrics detail created_at'.split(
    ' ',
  );

async function* resultRows(session: Session, id: string): AsyncGenerator<JsonObject[]> {
  for await (const { item, cells } of storedCases(session, id)) {
    yield cells.map(({ key, trial, output, result }) => {
      const { eval_type = item.evalType, ...detail } = (result?.metadata ?? {}) as JsonObject;
      const own = result?.missing ? null : result;
      const status = {
        OK: own?.status === 'SCORED' ? 'ok' : 'unscored',
        FAILED: 'error',
        MISSING: 'skipped',
        ABANDONED: 'skipped',
      }[output.status];
      const values = [
        key,
        item.key,
        trial,
        eval_type,
        status,
        own?.score,
        own?.passed,
        output.output,
        item.expectedOutput,
        own?.explanation,
        output.latencyMs,
        output.inputTokens,
        output.outputTokens,
        output.costUsd,
        output.attempts,
        output.error,
        item.tags.join('|'),
        Object.fromEntries(own?.metrics.map(({ name, value }) => [name, value]) ?? []),
        detail,
        output.recordedAt,
      ];
      return Object.fromEntries(COLUMNS.map((column, at) => [column, values[at] ?? null]));
    });
  }
}

export const REPORT_FILES = { markdown: 'report.md', json: 'report.json', csv: 'results.csv' };

export function writeReport(
  session: Session,
  { data: { arena }, markdown }: Report<'arena'>,
  format: keyof typeof REPORT_FILES,
  path: string,
): Promise<void> {
  if (format === 'csv')
    return writeWhole(
      path,
      writeRecords('CSV', COLUMNS, () => resultRows(session, arena.id)),
    );
  return writeWhole(path, [format === 'json' ? `${JSON.stringify(arenaJson(arena), null, 2)}\n` : markdown]);
}
