// Finds runs in traces. Langfuse's SDK describes the run and the item in the attributes of each item's span.

import { contentHash } from '../../base/content-hash.ts';
import { ExpectedError } from '../../base/errors.ts';
import type { Json, JsonObject } from '../../base/json.ts';
import { groupBy } from '../../base/lists.ts';
import type { Database, Trace } from '../../db/client.ts';
import { rowsForEach, sql } from '../../db/sql.ts';
import { asName, parsed } from '../../formats/messages/values.ts';
import { idOfType } from '../../graphql/global-id.ts';
import { ensureDataset } from '../datasets/datasets.ts';
import type { Span } from '../traces/contents.ts';
import { under } from '../traces/conventions/attributes.ts';
import { contentOf } from '../traces/conventions/content.ts';
import { asMetadata } from './call.ts';
import { itemsWithKey } from './datasets.ts';
import { type ItemLink, linkItems } from './runs.ts';

type ItemSpan = Pick<Span, 'spanId' | 'name' | 'attributes' | 'resource'> & { trace: Trace };

const runAttributes = ({ attributes }: ItemSpan) => under(attributes, 'langfuse.experiment');

/** Version 4 of Python's SDK writes an attribute for each key, and the others one for the whole. */
function metadataAt(attributes: JsonObject, key: string): Json | undefined {
  const entries = Object.entries(under(attributes, key));
  if (entries.length === 0) return parsed(attributes[key]);
  return Object.fromEntries(entries.map(([name, value]) => [name, parsed(value) ?? null]));
}

/** On local data, version 3 of Python's SDK gives each item a run id of its own, so only their name holds them together. */
const isKnownByName = (span: ItemSpan): boolean =>
  span.resource['telemetry.sdk.language'] === 'python' &&
  span.name === 'experiment-item-run' &&
  !asName(runAttributes(span)['dataset.id']);

function runKeyOfSpan(span: ItemSpan): string {
  const { id, name } = runAttributes(span);
  return isKnownByName(span) ? contentHash(name ?? '').slice(0, 16) : (asName(id)?.slice(0, 255) ?? '');
}

function itemLinkOf(span: ItemSpan, local: boolean): ItemLink {
  const given = runAttributes(span);
  const content = {
    input: contentOf(span, 'input'),
    expectedOutput: parsed(given['item.expected_output']),
    metadata: asMetadata(metadataAt(given, 'item.metadata')),
  };
  return {
    traceId: span.trace.traceId,
    spanId: span.spanId,
    itemKey: asName(given['item.id']) ?? '',
    content: local ? content : undefined,
  };
}

const LOCAL_SUFFIX = ' (local data)';

/** Runs of one experiment share a dataset. The span of a task that threw does not say which experiment that is. */
async function localDataset(db: Database, projectId: number, runKey: string, spans: ItemSpan[]): Promise<number> {
  const known = await db.experiment.findUnique({ where: { projectId_runKey: { projectId, runKey } } });
  if (known) return known.datasetId;
  const given = runAttributes(spans[0] as ItemSpan);
  // Version 6 writes every metadata value as JSON, and version 5 leaves text bare.
  const named = spans
    .map(({ attributes }) => asName(attributes['langfuse.observation.metadata.experiment_name']))
    .find(Boolean)
    ?.replace(/^"(.*)"$/s, '$1');
  const datasetIds = named
    ? []
    : (await itemsWithKey(db, projectId, asName(given['item.id']) ?? '')).map(({ datasetId }) => datasetId);
  const existing = await db.dataset.findFirst({
    where: { id: { in: datasetIds }, name: { endsWith: LOCAL_SUFFIX } },
    orderBy: { updatedAt: 'desc' },
  });
  if (existing) return existing.id;
  const runName = named ?? (asName(given.name) ?? runKey).replace(/ - \d{4}-\S+$/, '');
  const name = `${runName.slice(0, 150).toWellFormed()}${LOCAL_SUFFIX}`;
  return (await db.$transaction((tx) => ensureDataset(tx, projectId, name))).id;
}

async function linkRun(db: Database, projectId: number, runKey: string, spans: ItemSpan[]): Promise<void> {
  const given = runAttributes(spans[0] as ItemSpan);
  const hosted = asName(given['dataset.id']);
  const datasetId = hosted ? idOfType(hosted, 'Dataset') : await localDataset(db, projectId, runKey, spans);
  const run = {
    projectId,
    datasetId,
    runKey,
    name: asName(given.name) ?? runKey,
    description: asName(given.description),
    metadata: metadataAt(given, 'metadata'),
    repeatsAreTrials: spans.some(isKnownByName),
    version: asName(given['item.version']),
  };
  const links = spans.map((span) => itemLinkOf(span, !hosted));
  await db.$transaction((tx) => linkItems(tx, run, links));
}

/** Says on its trace why a span did not become an output. */
export const markFailed = (db: Pick<Database, 'trace'>, ids: number[], bindingError: string): Promise<unknown> =>
  db.trace.updateMany({ where: { id: { in: ids } }, data: { bindingStatus: 'FAILED', bindingError } });

export async function linkSpans(db: Database, projectId: number, traces: Trace[]): Promise<void> {
  if (traces.length === 0) return;
  const found = await rowsForEach<Span>(
    db,
    traces.map(({ id }) => ({ id })),
    'id bigint',
    sql`select span_id, name, attributes, resource from span where trace_row_id = k.id and attributes ->> 'langfuse.experiment.item.root_observation_id' = span_id order by start_ms`,
  );
  const spans = traces.flatMap((trace, at) => found[at]?.map((span): ItemSpan => ({ ...span, trace })) ?? []);
  for (const [runKey, group] of groupBy(spans, runKeyOfSpan)) {
    await linkRun(db, projectId, runKey, group).catch((error: unknown) => {
      if (!(error instanceof ExpectedError)) throw error;
      const traceRowIds = group.map(({ trace }) => trace.id);
      return markFailed(db, traceRowIds, error.message);
    });
  }
}
