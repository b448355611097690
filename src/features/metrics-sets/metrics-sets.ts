import { conflict } from '../../base/errors.ts';
import type { VersionGuard } from '../../base/guards.ts';
import { checkName } from '../../base/names.ts';
import { counted, listed, quoted } from '../../base/words.ts';
import type { Db, MetricsSet } from '../../db/client.ts';
import { deleteUnreferenced, holdRow, referencesTo, seizeRow } from '../../db/references.ts';
import type { Caller } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import type { Context } from '../../graphql/context.ts';
import { nextVersion } from '../projects/next-version.ts';
import { ensureDefaultSet } from './default-set.ts';
import { applyEdits, type Entry, type EntryEdits, entriesOf, storeEntries } from './entries.ts';
import { loggedSettings } from './logged-settings.ts';

export type SetEdits = EntryEdits & { description?: string | null };

export const labelOf = ({ name, version }: MetricsSet): string => `${name} v${version}`;

async function insertSet(
  tx: Db,
  caller: Caller,
  set: Pick<MetricsSet, 'projectId' | 'name' | 'description'>,
  entries: Entry[],
  guard: VersionGuard,
): Promise<MetricsSet> {
  const { projectId, name, description } = set;
  // The default set is created first, so that it is always version 1 of its name.
  await ensureDefaultSet(tx, projectId);
  const version = await nextVersion(tx, 'metrics_set', projectId, name, guard);
  const created = await tx.metricsSet.create({ data: { projectId, name, version, description } });
  await storeEntries(tx, created.id, entries);
  const last = await tx.metricsSet.findFirst({ where: { projectId, name, version: version - 1 } });
  await logActivity(tx, caller, {
    projectId,
    action: 'CREATED',
    type: 'MetricsSet',
    id: created.id,
    name: labelOf(created),
    before: last && (await loggedSettings(tx, last)),
    after: await loggedSettings(tx, created),
  });
  return created;
}

export function createMetricsSet(
  { db, plugins, caller }: Context,
  projectId: number,
  input: SetEdits & VersionGuard & { name: string },
): Promise<MetricsSet> {
  const set = { projectId, name: checkName(input.name), description: input.description ?? null };
  return db.$transaction(async (tx) =>
    insertSet(tx, caller, set, await applyEdits({ tx, plugins, projectId }, [], input), input),
  );
}

/** Copies a set to the next version of its name, and applies the edits to the copy. */
export function versionMetricsSet(
  { db, plugins, caller }: Context,
  id: number,
  edits: SetEdits & VersionGuard,
): Promise<MetricsSet> {
  return db.$transaction(async (tx) => {
    const set = await holdRow<MetricsSet>(tx, 'metrics_set', id);
    const copies = (await entriesOf(tx, id)).map((entry) => ({ ...entry, isDefault: false, createdAt: undefined }));
    const entries = await applyEdits({ tx, plugins, projectId: set.projectId }, copies, edits);
    return insertSet(tx, caller, { ...set, description: edits.description ?? set.description }, entries, edits);
  });
}

async function checkEditable(tx: Db, set: MetricsSet, removed: Entry[]): Promise<void> {
  const pins = await tx.experiment.count({ where: { metricsSetId: set.id } });
  if (pins > 0)
    throw conflict(
      `${quoted(labelOf(set))} is pinned by ${counted(pins, 'experiment')}. Make a new version of it instead.`,
    );
  const builtIn = set.isProjectDefault && removed.find(({ isDefault }) => isDefault);
  const references = builtIn ? await referencesTo(tx, 'metrics_set', set.id) : [];
  if (builtIn && references.length > 0) {
    throw conflict(
      `${quoted(builtIn.name)} is one of the default set's own entries, and the set is used by ${listed(references)}. Disable the entry instead.`,
    );
  }
}

export function updateMetricsSet({ db, plugins, caller }: Context, id: number, edits: SetEdits): Promise<MetricsSet> {
  return db.$transaction(async (tx) => {
    const set = await seizeRow<MetricsSet>(tx, 'metrics_set', id);
    const before = await entriesOf(tx, id);
    const removed = before.filter(({ name }) => edits.remove?.includes(name));
    await checkEditable(tx, set, removed);
    const settings = await loggedSettings(tx, set);
    await storeEntries(tx, id, await applyEdits({ tx, plugins, projectId: set.projectId }, before, edits));
    const updated = await tx.metricsSet.update({
      where: { id },
      data: { description: edits.description, updatedAt: new Date() },
    });
    await logActivity(tx, caller, {
      projectId: set.projectId,
      action: 'CHANGED',
      type: 'MetricsSet',
      id,
      name: labelOf(set),
      before: settings,
      after: await loggedSettings(tx, updated),
    });
    return updated;
  });
}

export async function deleteMetricsSet(tx: Db, id: number): Promise<void> {
  const set = await seizeRow<MetricsSet>(tx, 'metrics_set', id);
  if (set.isProjectDefault)
    throw conflict(`${quoted(labelOf(set))} is the project's default. Make another set the default first.`);
  await deleteUnreferenced(tx, 'metrics_set', id);
}
