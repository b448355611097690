import { dollars } from '../../base/words.ts';

export type Budgets = { maxRunUsd?: number | null; maxModelUsd?: number | null; warnOnly?: boolean | null };

/** What an arena has spent: each model on its own calls, and all of them on judging too. */
export class Purse {
  totalUsd: number;
  readonly #budgets: Budgets;
  readonly #byModel: Map<string, number>;

  constructor(budgets: Budgets, spent: { key: string; costUsd: number; judgeCostUsd: number }[]) {
    this.#budgets = budgets;
    this.totalUsd = spent.reduce((sum, { costUsd, judgeCostUsd }) => sum + costUsd + judgeCostUsd, 0);
    this.#byModel = new Map(spent.map(({ key, costUsd }) => [key, costUsd]));
  }

  get enforced(): boolean {
    const { maxRunUsd, maxModelUsd, warnOnly } = this.#budgets;
    return !warnOnly && (maxRunUsd ?? maxModelUsd) != null;
  }

  add(usd: number, key?: string): void {
    this.totalUsd += usd;
    if (key !== undefined) this.#byModel.set(key, (this.#byModel.get(key) ?? 0) + usd);
  }

  /** Says so if the arena, or the model with this key, has spent more than it may. */
  excess(key?: string): string | undefined {
    const [cap, spent] =
      key === undefined
        ? [this.#budgets.maxRunUsd, this.totalUsd]
        : [this.#budgets.maxModelUsd, this.#byModel.get(key) ?? 0];
    return cap != null && spent > cap
      ? `${key === undefined ? 'The arena' : 'It'} spent ${dollars(spent)}, over its budget of ${dollars(cap)}.`
      : undefined;
  }
}
