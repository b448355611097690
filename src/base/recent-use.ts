const HALF_LIFE_MS = 5_000;
/** An idle owner whose average has fallen below this is forgotten. */
const NEGLIGIBLE = 0.001;

interface Use {
  running: number;
  average: number;
  updatedAt: number;
}

/** How many threads or job slots each owner holds, with a recent average like Unix's load average. */
export class RecentUse {
  readonly #byOwner = new Map<string, Use>();
  readonly #now: () => number;

  constructor(now: () => number = () => performance.now()) {
    this.#now = now;
  }

  /** Counts one thread or slot as held until the returned function is called. */
  hold(owner: string): () => void {
    for (const known of this.owners()) {
      const { running, average } = this.of(known);
      if (running === 0 && average < NEGLIGIBLE) this.#byOwner.delete(known);
    }
    this.#add(owner, 1);
    return () => this.#add(owner, -1);
  }

  of(owner: string): Use {
    const now = this.#now();
    const { running = 0, average = 0, updatedAt = now } = this.#byOwner.get(owner) ?? {};
    const kept = 0.5 ** ((now - updatedAt) / HALF_LIFE_MS);
    return { running, average: average * kept + running * (1 - kept), updatedAt: now };
  }

  owners(): string[] {
    return [...this.#byOwner.keys()];
  }

  #add(owner: string, count: number): void {
    const use = this.of(owner);
    this.#byOwner.set(owner, { ...use, running: use.running + count });
  }
}
