import { contentHash } from '../../base/content-hash.ts';
import { badInput, ExpectedError } from '../../base/errors.ts';
import { checkRevision, type RevisionGuard } from '../../base/guards.ts';
import { checkObject, type Json, type JsonObject } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Evaluator, MetricsSetEntry } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import type { PluginHost } from '../../plugin-host/host.ts';
import { checkMetricName, checkThreshold, MAX_METRICS } from '../evaluators/evaluators.ts';

export type Entry = Omit<MetricsSetEntry, 'metricsSetId' | 'position' | 'config' | 'createdAt'> & {
  config: JsonObject;
  createdAt?: Date;
};

export interface EntryInput extends RevisionGuard {
  name?: string | null;
  kind?: string | null;
  evaluatorId?: number;
  config?: Json;
  threshold?: number | null;
  enabled?: boolean | null;
}

export interface EntryEdits {
  entries?: EntryInput[] | null;
  remove?: string[] | null;
  order?: string[] | null;
}

interface EditContext {
  tx: Db;
  plugins: PluginHost;
  projectId: number;
}

/** Switching an entry on or off is no part of it, since an edit that leaves `enabled` out keeps that. */
export const revisionOf = ({
  kind,
  config,
  threshold,
}: Pick<MetricsSetEntry, 'kind' | 'config' | 'threshold'>): string => contentHash({ kind, config, threshold });

/** Keys of `changes` replace those of `config`, and a null value removes its key. */
const overlay = (config: JsonObject, changes: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries({ ...config, ...changes }).filter(([, value]) => value !== null));

async function editEntry({ tx, plugins, projectId }: EditContext, entries: Entry[], input: EntryInput): Promise<Entry> {
  const evaluator =
    input.evaluatorId === undefined
      ? undefined
      : await holdRow<Evaluator>(tx, 'evaluator', input.evaluatorId, projectId);
  const name = checkMetricName(input.name ?? evaluator?.name ?? input.kind ?? '');
  const old = entries.find((entry) => entry.name === name);
  checkRevision('metric', name, old && revisionOf(old), input);
  const base = evaluator ?? old;
  const kind = base?.kind ?? input.kind;
  if (!kind) throw badInput(`the set has no entry ${quoted(name)}. Give a kind or an evaluatorId to add one.`);
  if (input.kind && input.kind !== kind)
    throw badInput(`${quoted(name)} is of the kind ${kind}. Remove it to use another.`);

  const config = overlay((base?.config ?? {}) as JsonObject, checkObject(input.config, 'config') ?? {});
  // An entry whose plugin is absent can still be switched off or given a threshold.
  if (!old || input.config != null) await plugins.forProject(projectId).resolveConfig(kind, config);
  return {
    name,
    kind,
    config,
    threshold: input.threshold === undefined ? (base?.threshold ?? null) : checkThreshold(input.threshold),
    enabled: input.enabled ?? old?.enabled ?? true,
    evaluatorId: evaluator?.id ?? old?.evaluatorId ?? null,
    isDefault: old?.isDefault ?? false,
    createdAt: old?.createdAt,
  };
}

function checkKnown(field: string, names: string[], entries: Entry[]): void {
  const known = entries.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw badInput(`${field}: the set has no entry ${quoted(unknown)}.${didYouMean(unknown, known)}`);
}

/** Removes, then adds or changes by name, then reorders. */
export async function applyEdits(context: EditContext, before: Entry[], edits: EntryEdits): Promise<Entry[]> {
  const remove = edits.remove ?? [];
  const order = edits.order ?? [];
  checkKnown('remove', remove, before);
  const kept = before.filter(({ name }) => !remove.includes(name));
  const edited = new Map<string, Entry>();
  for (const [at, input] of (edits.entries ?? []).entries()) {
    try {
      const entry = await editEntry(context, kept, input);
      if (edited.has(entry.name))
        throw badInput(`${quoted(entry.name)} is named twice. Give each entry of a kind its own name.`);
      if (edited.set(entry.name, entry).size > MAX_METRICS) break;
    } catch (error) {
      throw error instanceof ExpectedError ? new ExpectedError(error.code, `entries[${at}]: ${error.message}`) : error;
    }
  }
  const entries = [...new Map([...kept.map((entry) => [entry.name, entry] as const), ...edited]).values()];
  if (entries.length > MAX_METRICS)
    throw new ExpectedError('LIMIT_EXCEEDED', `A set holds at most ${MAX_METRICS} entries.`);
  checkKnown('order', order, entries);
  const rank = ({ name }: Entry): number => (order.includes(name) ? order.indexOf(name) : order.length);
  return entries.sort((a, b) => rank(a) - rank(b));
}

export async function entriesOf(db: Db, metricsSetId: number): Promise<Entry[]> {
  const rows = await db.metricsSetEntry.findMany({ where: { metricsSetId }, orderBy: { position: 'asc' } });
  return rows.map((row) => ({ ...row, config: row.config as JsonObject }));
}

export async function storeEntries(tx: Db, metricsSetId: number, entries: Entry[]): Promise<void> {
  await tx.metricsSetEntry.deleteMany({ where: { metricsSetId } });
  await tx.metricsSetEntry.createMany({
    data: entries.map((entry, position) => ({ ...entry, metricsSetId, position })),
  });
}
