// The runner's side of stopping early: it asks now and then which models are dropped, and calls those no more.

/** A check reads every result, so checks grow rarer as the run goes on. That adds at most a tenth to a model's cases. */
const LEAST_CASES_BETWEEN = 5;
const GROWTH = 1.1;

export class DroppedModels {
  readonly #check: () => Promise<string[]>;
  #keys: string[];
  #checkedAt = 0;

  constructor(keys: string[], check: () => Promise<string[]>) {
    this.#keys = keys;
    this.#check = check;
  }

  has(key: string): boolean {
    return this.#keys.includes(key);
  }

  /** Call it once a case's calls have begun. `cases` is its place in the run's order, from 1. */
  async afterCase(cases: number): Promise<void> {
    if (cases < Math.max(this.#checkedAt + LEAST_CASES_BETWEEN, this.#checkedAt * GROWTH)) return;
    this.#checkedAt = cases;
    this.#keys = await this.#check();
  }
}
