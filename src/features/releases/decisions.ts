import { badInput, conflict, found } from '../../base/errors.ts';
import { canonicalJson } from '../../base/json.ts';
import { checkName } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment, ReleaseDecision, ReleasePolicy } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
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

  return db.$transaction(async (tx) => {
    await checkUnchanged(tx, check);
    if (policyId !== undefined) await holdRow(tx, 'release_policy', policyId);
    const promotedAlias = passed ? promote : null;
    if (promotedAlias !== null) {
      await moveAlias(tx, caller, {
        name: promotedAlias,
        experimentId,
        expectedExperimentId: holder?.id ?? null,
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
