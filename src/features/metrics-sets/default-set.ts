import type { JsonObject } from '../../base/json.ts';
import type { Database, Db, MetricsSet } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import type { Caller } from '../../graphql/access.ts';
import { logActivity, versionName } from '../../graphql/activity.ts';
import { nextVersion } from '../projects/next-version.ts';
import { lockProject } from '../projects/projects.ts';
import { storeEntries } from './entries.ts';

const NAME = 'Default';

const FIRST_ENTRIES: [kind: string, threshold: number | null, config: JsonObject][] = [
  ['hit_at_k', 0.8, { k: 5 }],
  ['recall_at_k', 0.8, { k: 5 }],
  ['mrr', 0.5, { k: 5 }],
  ['context_precision', 0.7, {}],
  ['must_contain', 1, {}],
  ['groundedness', 0.7, {}],
  ['correctness', 0.7, {}],
  ['latency', null, { max_ms: 5_000 }],
];

/** The project's default set, made when it is first needed. Call it in a transaction. */
export async function ensureDefaultSet(tx: Db, projectId: number): Promise<MetricsSet> {
  await lockProject(tx, projectId);
  const existing = await tx.metricsSet.findFirst({ where: { projectId, isProjectDefault: true } });
  if (existing) return existing;
  const version = await nextVersion(tx, 'metrics_set', projectId, NAME);
  const description = 'Retrieval, answer quality and latency for a RAG application.';
  const set = await tx.metricsSet.create({
    data: { projectId, name: NAME, version, description, isProjectDefault: true },
  });
  const builtIn = { enabled: true, evaluatorId: null, isDefault: true };
  const entries = FIRST_ENTRIES.map(([kind, threshold, config]) => ({
    name: kind,
    kind,
    threshold,
    config,
    ...builtIn,
  }));
  await storeEntries(tx, set.id, entries);
  return set;
}

export async function defaultSet(db: Database, projectId: number): Promise<MetricsSet> {
  const existing = await db.metricsSet.findFirst({ where: { projectId, isProjectDefault: true } });
  return existing ?? db.$transaction((tx) => ensureDefaultSet(tx, projectId));
}

export function makeDefaultSet({ db, caller }: { db: Database; caller: Caller }, id: number): Promise<MetricsSet> {
  return db.$transaction(async (tx) => {
    const set = await holdRow<MetricsSet>(tx, 'metrics_set', id);
    const { projectId } = set;
    await lockProject(tx, projectId);
    const old = await tx.metricsSet.findFirst({ where: { projectId, isProjectDefault: true } });
    await logActivity(tx, caller, {
      projectId,
      action: 'CHANGED',
      type: 'MetricsSet',
      id,
      name: versionName(set),
      before: { projectDefault: old && versionName(old) },
      after: { projectDefault: versionName(set) },
    });
    await tx.metricsSet.updateMany({ where: { projectId, isProjectDefault: true }, data: { isProjectDefault: false } });
    return tx.metricsSet.update({ where: { id }, data: { isProjectDefault: true } });
  });
}
