import { compareUrl } from '../../base/git-remote.ts';
import { canonicalJson, isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { labelOf } from '../metrics-sets/metrics-sets.ts';
import { summariseSimulations } from '../simulations/summary.ts';
import type { Sides } from './shared-items.ts';

export interface Difference {
  path: string;
  baseline: Json;
  candidate: Json;
}

async function setupOf(db: Db, experiment: Experiment): Promise<JsonObject> {
  const { metricsSetId, appConfigId } = experiment;
  const set = metricsSetId === null ? null : await db.metricsSet.findUnique({ where: { id: metricsSetId } });
  const config = (experiment.modelConfig ?? {}) as JsonObject;
  const { app_config_id: _id, content_hash: _hash, name, version, ...content } = config;
  return {
    datasetVersion: experiment.datasetVersionNumber,
    trials: experiment.trials,
    metricsSet: set && labelOf(set),
    appConfig: appConfigId === null ? null : `${name} v${version}`,
    modelConfig: appConfigId === null ? config : content,
    parameters: experiment.parameters as Json,
  };
}

const gitOf = ({ gitCommit: commit, gitBranch: branch, gitDirty: dirty }: Experiment): Json => ({
  commit,
  branch,
  dirty,
});

function differencesAt(path: string[], baseline: Json, candidate: Json): Difference[] {
  if (canonicalJson(baseline) === canonicalJson(candidate)) return [];
  const before = baseline ?? {};
  const after = candidate ?? {};
  if (!isObject(before) || !isObject(after)) return [{ path: path.join('.'), baseline, candidate }];
  const at = (side: JsonObject, key: string): Json => (Object.hasOwn(side, key) ? (side[key] ?? null) : null);
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) =>
    differencesAt([...path, key], at(before, key), at(after, key)),
  );
}

/** Another user can change the scores as much as another application does. */
async function userDifferences(db: Db, { baseline, candidate }: Sides): Promise<Difference[]> {
  const after = await summariseSimulations(db, candidate.id);
  const before = after && (await summariseSimulations(db, baseline.id));
  if (!after || !before) return [];
  return differencesAt(['simulatedUser', 'model'], before.models.join(', ') || null, after.models.join(', ') || null);
}

/** What was set up differently, leaf by leaf. */
export async function differencesOf(db: Db, { baseline, candidate }: Sides): Promise<Difference[]> {
  const [before, after] = await Promise.all([setupOf(db, baseline), setupOf(db, candidate)]);
  // A baseline that came as a file has no known origin, and an unknown value is not reported as a difference.
  const bothHave = (field: 'versionLabel' | 'gitCommit'): boolean => Boolean(baseline[field] && candidate[field]);
  return [
    ...differencesAt([], before, after),
    ...(await userDifferences(db, { baseline, candidate })),
    ...(bothHave('versionLabel') ? differencesAt(['versionLabel'], baseline.versionLabel, candidate.versionLabel) : []),
    ...(bothHave('gitCommit') ? differencesAt(['git'], gitOf(baseline), gitOf(candidate)) : []),
  ];
}

export function codeDiffUrlOf({ baseline, candidate }: Sides): string | undefined {
  const from = baseline.gitCommit;
  const to = candidate.gitCommit;
  const remote = candidate.gitRemoteUrl ?? baseline.gitRemoteUrl;
  return from && to && remote && from !== to ? compareUrl(remote, from, to) : undefined;
}

export interface LoggedChange {
  name: string;
  baseline?: number;
  candidate?: number;
}

export async function loggedChanges(
  db: Db,
  candidateId: number,
  baselineId: number | undefined,
): Promise<LoggedChange[]> {
  const where = { experimentId: { in: [candidateId, baselineId ?? candidateId] } };
  const changes = new Map<string, LoggedChange>();
  for (const { experimentId, name, value } of await db.experimentMetric.findMany({ where, orderBy: { name: 'asc' } })) {
    const sides = {
      ...(experimentId === candidateId && { candidate: value }),
      ...(experimentId === baselineId && { baseline: value }),
    };
    changes.set(name, { name, ...changes.get(name), ...sides });
  }
  return [...changes.values()];
}
