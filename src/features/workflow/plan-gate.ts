// From the policy and the baseline that a user names to the arguments of a release check.
import { badInput, ExpectedError } from '../../base/errors.ts';
import type { ReleasePolicy } from '../../db/client.ts';
import { validatePolicy } from '../releases/policy.ts';
import type { BaselineChoice } from '../releases/release-check.ts';
import { lookUpExperiment, orNotFound, resolveVersioned, type Scope, withoutAliasPrefix } from './names.ts';

const DEFAULT_POLICY = 'regression: {}';

export interface GateChoice {
  policy?: string | null;
  policyName?: string | null;
  /** The file that `policy` was read from. */
  policyFile?: string | null;
  baseline?: string | null;
  requireBaseline?: boolean | null;
  promote?: string | null;
  metrics?: string[] | null;
}

export interface GatePlan extends BaselineChoice {
  policy: string;
  policyId?: number;
  promote?: string;
}

/** An alias may be unset on a pipeline's first run, but only one that is clearly meant: a mistyped name must not switch rules off. */
async function chooseBaseline(
  scope: Scope,
  { baseline, promote, requireBaseline }: GateChoice,
): Promise<BaselineChoice> {
  const strict = { withoutBaseline: requireBaseline ? 'FAIL' : 'ERROR' } as const;
  if (baseline == null) return strict;
  const alias = withoutAliasPrefix(baseline);
  const { named, aliased } = await lookUpExperiment(scope, baseline);
  const promoted = promote != null && alias === withoutAliasPrefix(promote);
  if (aliased || alias !== baseline || promoted || (requireBaseline && !named))
    return { baselineAlias: alias, withoutBaseline: requireBaseline ? 'FAIL' : 'SKIP' };
  return { baselineId: (await orNotFound(scope, named, 'experiment', baseline)).id, ...strict };
}

/** Its errors begin with `label`, since the parser knows a policy's lines but not where it came from. */
function checkPolicy(source: string, label: string, metrics: GateChoice['metrics']): void {
  try {
    validatePolicy(source, metrics);
  } catch (error) {
    if (!(error instanceof ExpectedError)) throw error;
    throw new ExpectedError(
      error.code,
      error.message.replace(/^policy(?=[,:])/gm, () => label),
    );
  }
}

/** Checks all that can be checked before any work is done. */
export async function planGate(scope: Scope, choice: GateChoice): Promise<GatePlan> {
  const { policyName, policyFile, baseline, promote } = choice;
  // An empty name would otherwise read as "no baseline", and leave a run without its gate.
  for (const [field, value] of Object.entries({ baseline, promote, policy: policyName }))
    if (value?.trim() === '')
      throw badInput(`${field} is empty, as when a CI variable is missing. Give it a value, or leave it out.`);
  if (choice.policy != null && policyName != null) throw badInput('Give policy or policyName, not both.');
  const saved = policyName == null ? undefined : await resolveVersioned<ReleasePolicy>(scope, 'policy', policyName);
  const policy = saved?.source ?? choice.policy ?? DEFAULT_POLICY;
  const label = policyName ?? policyFile ?? (choice.policy == null ? 'the default policy' : 'the policy');
  checkPolicy(policy, label, choice.metrics);
  return {
    policy,
    policyId: saved?.id,
    promote: promote == null ? undefined : withoutAliasPrefix(promote),
    ...(await chooseBaseline(scope, choice)),
  };
}
