// Asks the server for a release check.
import { existsSync } from 'node:fs';
import type { JsonObject } from '../base/json.ts';
import { readText } from '../formats/local-file.ts';
import { refuseBlankNames } from './blank-settings.ts';
import { EvalgraphError } from './errors.ts';
import { graphql, type SchemaType } from './graphql.ts';
import { type CheckData, CheckFields, comparisonVariables } from './reports/data.ts';
import { loadOnlyErrors } from './reports/only-errors.ts';
import { type Rescored, type RescoringOptions, rescoreForCheck } from './rescoring.ts';
import { type Named, type Session, versioned } from './session.ts';

export interface GateChoice {
  /** Its rules, its YAML, a file, or a saved policy's name. `regression: {}` unless given. */
  policy?: string | JsonObject;
  /** An alias or an experiment. */
  baseline?: string;
  /** Fails while the alias is not set, instead of leaving out the rules that need it. */
  requireBaseline?: boolean;
  /** An alias to move to the candidate if it passes. */
  promote?: string;
  /** Keeps the decision, with its evidence. */
  record?: boolean;
  note?: string;
  /** Scores the stored outputs again even with evaluators that call a model, when the baseline's do not match. */
  rescoreJudges?: boolean;
}

export type GateResult = CheckData &
  Pick<Rescored, 'rescored'> & {
    /** A sentence for each of the candidate's runs that has errors and no score. */
    onlyErrors: string[];
    decision?: { id: string; promotedAlias: string | null };
  };

const FindPolicy = graphql(`
  query FindPolicy($slug: String!, $name: String!, $version: Int) { project(slug: $slug) { releasePolicy(name: $name, version: $version) { id source } } }
`);
const ValidatePolicy = graphql(
  `query ValidatePolicy($policy: String!, $metrics: [String!]) { validatePolicy(policy: $policy, metrics: $metrics) }`,
);
const Check = graphql(
  `query Check($id: ID!, $policy: String!, $baselineId: ID, $baselineAlias: String, $withoutBaseline: WithoutBaseline, $cases: Int!, $groupBy: String!, $grouped: Boolean!) {
    node(id: $id) {
      __typename
      ... on Experiment {
        releaseCheck(policy: $policy, baselineId: $baselineId, baselineAlias: $baselineAlias, withoutBaseline: $withoutBaseline) { ...CheckFields }
      }
    }
  }`,
  [CheckFields],
);
const Decide = graphql(
  `mutation Decide($input: RecordReleaseDecisionInput!, $cases: Int!, $groupBy: String!, $grouped: Boolean!) {
    recordReleaseDecision(input: $input) { decision { id promotedAlias } check { ...CheckFields } }
  }`,
  [CheckFields],
);

type Baseline = Pick<SchemaType<'RecordReleaseDecisionInput'>, 'baselineId' | 'baselineAlias' | 'withoutBaseline'>;

export interface Gate {
  policy: { id?: string; source: string };
  baseline: Baseline;
}

/** The server knows a policy's lines, but not its file. */
export const namingPolicy =
  (name: string | undefined) =>
  (error: unknown): never => {
    if (!(error instanceof EvalgraphError)) throw error;
    throw new EvalgraphError(
      error.code,
      error.message.replace(/^policy(?=[,:])/gm, () => name ?? 'the default policy'),
    );
  };

/** A policy is a block of rules, its YAML, the path of a file, or the name of a saved one. */
async function findPolicy(
  session: Session,
  reference: GateChoice['policy'] = 'regression: {}',
): Promise<Gate['policy']> {
  if (typeof reference !== 'string') return { source: JSON.stringify(reference, null, 1) };
  if (/:\s/.test(reference) && !existsSync(reference)) return { source: reference };
  if (existsSync(reference) || /[\\/]|\.(ya?ml|json)$/i.test(reference)) return { source: await readText(reference) };
  const { project } = await session.api.request(FindPolicy, { slug: session.slug, ...versioned(reference) });
  return session.found(project?.releasePolicy, 'policy', reference);
}

/** An alias may be unset on a pipeline's first run, but only one that is clearly meant: a mistyped name must not switch rules off. */
async function findBaseline(session: Session, { baseline, promote, requireBaseline }: GateChoice): Promise<Baseline> {
  const strict = { withoutBaseline: requireBaseline ? 'FAIL' : 'ERROR' } as const;
  if (baseline === undefined) return strict;
  const alias = baseline.replace(/^alias:/, '');
  const { named, aliased } = await session.lookUp(baseline);
  if (aliased || alias !== baseline || alias === promote || (requireBaseline && !named)) {
    return { baselineAlias: alias, withoutBaseline: requireBaseline ? 'FAIL' : 'SKIP' };
  }
  return { baselineId: (await session.found(named, 'experiment', baseline)).id, ...strict };
}

/** Checks all that can be checked before any work is done. `metrics` are those that will be scored, if known. */
export async function planGate(session: Session, choice: GateChoice, metrics?: string[]): Promise<Gate> {
  const { baseline, promote } = choice;
  refuseBlankNames({ baseline, promote, policy: choice.policy });
  if (baseline !== undefined) session.requireStoredData('baseline');
  if (promote !== undefined) session.requireStoredData('promote');
  const policy = await findPolicy(session, choice.policy);
  const name =
    choice.policy === undefined || (typeof choice.policy === 'string' && choice.policy !== policy.source)
      ? choice.policy
      : 'the policy';
  await session.api.request(ValidatePolicy, { policy: policy.source, metrics }).catch(namingPolicy(name));
  return { policy, baseline: await findBaseline(session, choice) };
}

type CheckOptions = GateChoice & { cases: number; groupBy?: string };

async function requestCheck(
  { api }: Session,
  { id }: Named,
  { policy, baseline }: Gate,
  options: CheckOptions,
): Promise<Omit<GateResult, 'rescored' | 'onlyErrors'>> {
  const { promote, record, note } = options;
  const shown = comparisonVariables(options.cases, options.groupBy);
  if (promote === undefined && !record && note === undefined) {
    const { node } = await api.request(Check, { id, policy: policy.source, ...baseline, ...shown });
    if (node?.__typename === 'Experiment') return node.releaseCheck;
    throw new EvalgraphError('NOT_FOUND', 'The experiment was deleted before it could be checked.');
  }
  const input = {
    experimentId: id,
    ...(policy.id ? { policyId: policy.id } : { policy: policy.source }),
    ...baseline,
    promote: promote?.replace(/^alias:/, ''),
    note,
  };
  const { check, decision } = (await api.request(Decide, { input, ...shown })).recordReleaseDecision;
  return { ...check, decision };
}

/** Makes the two sides comparable where it may, then checks the candidate. */
export async function checkGate(
  session: Session,
  candidate: Named,
  gate: Gate,
  options: CheckOptions & RescoringOptions,
): Promise<GateResult> {
  const { baselineId, baselineAlias } = gate.baseline;
  const sides = { experimentId: candidate.id, baselineId, baselineAlias };
  const { rescored, notes } = await rescoreForCheck(session, sides, options);
  const onlyErrors = await loadOnlyErrors(session, candidate);
  const check = await requestCheck(session, candidate, gate, options);
  return { ...check, notes: [...notes, ...check.notes], rescored, onlyErrors };
}
