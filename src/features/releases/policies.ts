import type { VersionGuard } from '../../base/guards.ts';
import { checkName } from '../../base/names.ts';
import type { Database, ReleasePolicy } from '../../db/client.ts';
import type { Caller } from '../../graphql/access.ts';
import { logActivity, versionName } from '../../graphql/activity.ts';
import { nextVersion } from '../projects/next-version.ts';
import { parsePolicy } from './policy.ts';

export const loggedSettings = ({ source, description }: ReleasePolicy) => ({ source, description });

/** Its metric names are checked when it is applied, since a policy may be written before its evaluators. */
export function createPolicy(
  { db, caller }: { db: Database; caller: Caller },
  projectId: number,
  { source, description, ...input }: { name: string; source: string; description?: string | null } & VersionGuard,
): Promise<ReleasePolicy> {
  const name = checkName(input.name);
  parsePolicy(source);
  return db.$transaction(async (tx) => {
    const version = await nextVersion(tx, 'release_policy', projectId, name, input);
    const last = await tx.releasePolicy.findFirst({ where: { projectId, name, version: version - 1 } });
    const policy = await tx.releasePolicy.create({ data: { projectId, name, version, description, source } });
    await logActivity(tx, caller, {
      projectId,
      action: 'CREATED',
      type: 'ReleasePolicy',
      id: policy.id,
      name: versionName(policy),
      before: last && loggedSettings(last),
      after: loggedSettings(policy),
    });
    return policy;
  });
}
