import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import type { Comparison } from '../comparisons/compare.ts';
import { type ItemScore, loadItemScores } from '../scoring/item-scores.ts';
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
  const run = comparison?.metrics.find(({ name }) => name === metric)?.baselineRun;
  return run ? loadItemScores(db, run) : [];
}
