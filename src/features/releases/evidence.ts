import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import type { Comparison } from '../comparisons/compare.ts';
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
