export interface LeftOut {
  reason: string;
  count: number;
  /** The first that was left out for this reason. */
  example: string;
}

/** Counts what a change to many items passes over, so that nothing is dropped in silence. */
export class Omissions {
  readonly #byReason = new Map<string, LeftOut>();

  add(reason: string, example: string): void {
    const known = this.#byReason.get(reason);
    if (known) known.count++;
    else this.#byReason.set(reason, { reason, count: 1, example });
  }

  get all(): LeftOut[] {
    return [...this.#byReason.values()];
  }

  get text(): string {
    return this.all.map(({ count, reason }) => `${count} left out: ${reason}`).join(' ');
  }
}
