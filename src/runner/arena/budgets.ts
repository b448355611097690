// An arena's budgets, as caps of the ordinary budget.
import { dollars } from '../../base/words.ts';
import type { Cap } from '../../models/judging/budget.ts';

export type Budgets = { maxRunUsd?: number | null; maxModelUsd?: number | null };

/** An arena may spend exactly its budget and go on, so that free models can run under a budget of 0. */
export const arenaCapUsd = (budgetUsd: number): number => budgetUsd + 1e-9;

export const overBudget = (who: string, spentUsd: number, budgetUsd: number): string =>
  `${who} spent ${dollars(spentUsd)}, over its budget of ${dollars(budgetUsd)}.`;

const capFor = (who: string, budgetUsd: number): Cap => ({
  usd: arenaCapUsd(budgetUsd),
  explain: (spentUsd) => overBudget(who, spentUsd, budgetUsd),
});

/** It covers the models' calls and the judges'. */
export const arenaCap = ({ maxRunUsd }: Budgets, who = 'The arena'): Cap | undefined =>
  maxRunUsd == null ? undefined : capFor(who, maxRunUsd);

/** Under either budget a model has a cap, if only an infinite one, so that it stops when its cost is unknown. */
export const modelCap = ({ maxRunUsd, maxModelUsd }: Budgets): Cap | undefined =>
  (maxModelUsd ?? maxRunUsd) == null ? undefined : capFor('It', maxModelUsd ?? Infinity);
