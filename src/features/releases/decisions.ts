import { badInput, conflict, found } from '../../base/errors.ts';
import { canonicalJson } from '../../base/json.ts';
import { checkName } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment, ReleaseDecision, ReleasePolicy } from '../../db/client.ts';
import { holdRow, seizeRow } from '../../db/references.ts';
import type { Caller } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import type { Context } from '../../graphql/context.ts';
import type { Finding } from '../comparisons/pairs.ts';
import { aliasTarget, moveAlias } from '../experiments/aliases.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { currentRuns } from '../scoring/runs.ts';
import { loadLogged } from './logged-figures.ts';
import { parsePolicy } from './policy.ts';
import { type BaselineChoice, checkRelease, type ReleaseCheck } from './release-check.ts';

export interface DecisionInput extends BaselineChoice {
  experimentId: number;
  policy?: string | null;
  policyId?: number;
  promote?: string | null;
  /** Where that alias must point now; null for nowhere. Not checked when undefined. */
  expectedExperimentId?: number | null;
  note?: string | null;
}

export interface DecisionEvidence extends Pick<ReleaseCheck, 'checks' | 'notes'> {
  metrics: (Finding & { name: string })[];
  runIds: number[];
}

function evidenceOf({ checks, notes, runs, comparison }: ReleaseCheck): DecisionEvidence {
  const metrics = comparison?.metrics ?? [];
  return {
    checks,
    notes,
    metrics: metrics.map(({ name, status, explanation, pairs, statistics, adjustedPValue }) => ({
      name,
      status,
      explanation,
      pairs,
      statistics,
      adjustedPValue,
    })),
    runIds: [...runs, ...metrics.flatMap(({ baselineRun }) => baselineRun ?? [])].map(({ id }) => id),
  };
}

async function policySource(db: Db, { projectId }: Experiment, { policy, policyId }: DecisionInput): Promise<string> {
  if (policy != null && policyId === undefined) return policy;
  if (policy != null || policyId === undefined) throw badInput('Give policy or policyId, and not both.');
  return (await holdRow<ReleasePolicy>(db, 'release_policy', policyId, projectId)).source;
}

const isAbsolute = ({ pairwise }: { pairwise: boolean }): boolean => !pairwise;

/** The check ran outside any transaction, so make sure that what it read still stands. */
async function checkUnchanged(tx: Db, { policy, candidate, runs, logged, comparison }: ReleaseCheck): Promise<void> {
  const state = ({ outputCount }: Experiment, current: typeof runs): string =>
    canonicalJson([outputCount, current.map(({ id, stale, finishedAt }) => [id, stale, finishedAt]).sort()]);
  const changed = (what: string) => conflict(`${what} changed during the check. Check it again.`);
  const sides = [{ experiment: candidate, runs }];
  if (comparison) {
    const baselineRuns = comparison.metrics.flatMap(({ baselineRun, replacedRun }) => replacedRun ?? baselineRun ?? []);
    sides.push({ experiment: comparison.baseline, runs: baselineRuns });
  }
  // In order of id, so that two checks with the sides swapped cannot deadlock.
  for (const side of sides.sort((a, b) => a.experiment.id - b.experiment.id)) {
    const { id, name } = side.experiment;
    const now = state(await lockExperiment(tx, id), (await currentRuns(tx, id)).filter(isAbsolute));
    if (now !== state(side.experiment, side.runs.filter(isAbsolute))) throw changed(quoted(name));
  }
  // The pairwise run that fits this baseline need not be the candidate's current one.
  const pairwise = runs.filter((run) => run.pairwise);
  const standing = await tx.evaluationRun.findMany({ where: { id: { in: pairwise.map(({ id }) => id) } } });
  if (state(candidate, standing) !== state(candidate, pairwise)) throw changed('A pairwise run');
  if (canonicalJson(await loadLogged(tx, policy, candidate, comparison)) !== canonicalJson(logged))
    throw changed('A logged metric');
}

export const loggedVerdict = ({ passed, headline, promotedAlias, note, policySource }: ReleaseDecision) => ({
  passed,
  headline,
  promotedAlias,
  note,
  policy: policySource,
});

/** A pass says nothing of what an alias points at, unless that was the baseline. */
export function promotionWarning(
  alias: string,
  holder: Experiment | undefined,
  { candidate, baseline }: { candidate: Experiment; baseline?: Experiment },
): string | undefined {
  if (!holder || holder.id === candidate.id || holder.id === baseline?.id) return undefined;
  const against = baseline ? `is against ${quoted(baseline.name)}` : 'has no baseline';
  return `This check ${against}, while ${quoted(alias)} points at ${quoted(holder.name)}. ${quoted(candidate.name)} may be worse than what it replaces.`;
}

/** Runs a release check and keeps it. On a pass it moves the alias too, unless someone else moved it meanwhile. */
export async function recordDecision(
  context: Context,
  input: DecisionInput,
): Promise<ReleaseDecision & { check: ReleaseCheck }> {
  const { db, caller } = context;
  const { experimentId, policyId, note } = input;
  const candidate = found(await db.experiment.findUnique({ where: { id: experimentId } }), 'experiment');
  const { projectId } = candidate;
  const source = await policySource(db, candidate, input);
  const promote = input.promote == null ? null : checkName(input.promote, 'promote');
  const holder = promote === null ? undefined : await aliasTarget(db, projectId, promote);
  const check = await checkRelease(context, parsePolicy(source), candidate, input);
  const { passed, headline, comparison } = check;
  const { expectedExperimentId = holder?.id ?? null } = input;
  const warning = passed && promote && promotionWarning(promote, holder, { candidate, baseline: comparison?.baseline });
  if (warning) check.notes.unshift(warning);

  return db.$transaction(async (tx) => {
    await checkUnchanged(tx, check);
    if (policyId !== undefined) await holdRow(tx, 'release_policy', policyId);
    const promotedAlias = passed ? promote : null;
    if (promotedAlias !== null) {
      await moveAlias(tx, caller, {
        name: promotedAlias,
        experimentId,
        expectedExperimentId,
        note: note ?? headline,
      });
    }
    const verdict = {
      passed,
      headline,
      evidence: evidenceOf(check) as object,
      promotedAlias,
      note,
      decidedBy: caller.name,
    };
    const subjects = { projectId, experimentId, baselineId: comparison?.baseline.id, policyId, policySource: source };
    const decision = await tx.releaseDecision.create({ data: { ...subjects, ...verdict } });
    await logActivity(tx, caller, {
      projectId,
      action: 'RECORDED',
      type: 'ReleaseDecision',
      id: decision.id,
      name: candidate.name,
      after: { ...loggedVerdict(decision), baseline: comparison?.baseline.name },
    });
    return { ...decision, check };
  });
}

/** The note is all that can change of a decision. Call it in a transaction. */
export async function changeNote(tx: Db, caller: Caller, id: number, text: string): Promise<ReleaseDecision> {
  const old = await seizeRow<ReleaseDecision>(tx, 'release_decision', id);
  const note = text.trim() ? text : null;
  const decision = await tx.releaseDecision.update({ where: { id }, data: { note }, include: { experiment: true } });
  await logActivity(tx, caller, {
    projectId: old.projectId,
    action: 'CHANGED',
    type: 'ReleaseDecision',
    id,
    name: decision.experiment.name,
    before: { note: old.note },
    after: { note },
  });
  return decision;
}
