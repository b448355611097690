import { dollars } from '../../base/words.ts';
import { type Budget, Halt } from '../../models/judging/session.ts';

export type Budgets = { maxRunUsd?: number | null; maxModelUsd?: number | null; warnOnly?: boolean | null };

export const capsJudges = ({ maxRunUsd, warnOnly }: Budgets): boolean => !warnOnly && maxRunUsd != null;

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

  /** Judges spend from the arena's budget, whether or not their verdicts can be used. */
  forJudges(): Budget {
    let unpriced = false;
    return {
      check: () => {
        if (!capsJudges(this.#budgets)) return;
        const reason = unpriced ? 'It reports no cost, so no budget can hold for it.' : this.excess();
        if (reason) throw new Halt(reason);
      },
      add: ({ costUsd = 0, unpricedCalls }) => {
        this.add(costUsd);
        unpriced ||= Boolean(unpricedCalls);
      },
    };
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
