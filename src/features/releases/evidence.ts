import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import { whyUnusable } from '../comparisons/comparability.ts';
import { type Comparison, loadBaselineScores } from '../comparisons/compare.ts';
import type { ItemScore } from '../scoring/item-scores.ts';
import type { LoggedFigures } from './logged-figures.ts';
import type { Policy } from './policy.ts';

/** What every rule is given. Without a comparison, the rules that need a baseline say nothing. */
export interface Evidence {
  db: Db;
  policy: Policy;
  candidate: Experiment;
  runs: EvaluationRun[];
  /** The logged metrics that the policy names. */
  logged: LoggedFigures[];
  comparison?: Comparison;
}

export type Compared = Evidence & { comparison: Comparison };

/** The baseline's scores on a metric, item by item. Empty if it has none. */
export async function baselineScores({ db, comparison }: Evidence, metric: string): Promise<ItemScore[]> {
  const compared = comparison?.metrics.find(({ name }) => name === metric);
  return compared ? loadBaselineScores(db, compared) : [];
}

/** Why no rule may read the candidate's run of a metric, if so. A pairwise run counts only against its own baseline. */
export function whyRunUnusable({ candidate, runs, comparison }: Evidence, metric: string): string | undefined {
  const run = runs.find(({ name }) => name === metric);
  if (!run?.pairwise) return whyUnusable(candidate, metric, run);
  const compared = comparison?.metrics.find(({ name }) => name === metric);
  if (!compared || comparison?.baseline.id === candidate.id)
    return `${metric} compares with a baseline, and this check has no other experiment as one.`;
  return compared.scoredPairs ? undefined : compared.explanation;
}
