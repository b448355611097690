import { checkName } from '../../base/names.ts';
import type { Database, ReleasePolicy } from '../../db/client.ts';
import { nextVersion } from '../projects/next-version.ts';
import { parsePolicy } from './policy.ts';

/** Its metric names are checked when it is applied, since a policy may be written before its evaluators. */
export function createPolicy(
  db: Database,
  projectId: number,
  { source, description, ...input }: { name: string; source: string; description?: string | null },
): Promise<ReleasePolicy> {
  const name = checkName(input.name);
  parsePolicy(source);
  return db.$transaction(async (tx) => {
    const version = await nextVersion(tx, 'release_policy', projectId, name);
    return tx.releasePolicy.create({ data: { projectId, name, version, description, source } });
  });
}
