const BATCH = { entries: 1_000, characters: 8_000_000 };
/** After this long, more work would only add to what an outage loses. */
const STALLED_MS = 2_000;

/**
 * Sends entries as they come: at once when idle, and otherwise together after the send that is under way.
 * So a slow producer loses nothing in a crash, and a fast one pays for few requests.
 */
export class Outbox<Entry> {
  readonly #send: (entries: Entry[]) => Promise<void>;
  readonly #waiting: [entry: Entry, size: number][] = [];
  #sending: Promise<void> | undefined;
  #sendBegan = 0;
  #added = 0;
  #sent = 0;
  #currentSend: Promise<unknown> | undefined;
  #failure: { error: unknown } | undefined;

  constructor(send: (entries: Entry[]) => Promise<void>) {
    this.#send = send;
  }

  add(entry: Entry, size = JSON.stringify(entry).length): void {
    if (this.#failure) return;
    this.#added++;
    this.#waiting.push([entry, size]);
    this.#sending ??= this.#drain();
  }

  /** Holds a producer back while too much waits, or a send has stalled. Throws what made a send fail. */
  async ready(): Promise<void> {
    const stalled = performance.now() - this.#sendBegan > STALLED_MS;
    if (stalled || this.#waiting.length >= 5 * BATCH.entries) await this.#sending;
    if (this.#failure) throw this.#failure.error;
  }

  /** Waits for the entries that have been added so far, and for no later ones. Throws what made a send fail. */
  async sent(): Promise<void> {
    const wanted = this.#added;
    while (this.#sent < wanted && !this.#failure) await this.#currentSend;
    if (this.#failure) throw this.#failure.error;
  }

  async flush(): Promise<void> {
    await this.#sending;
    await this.ready();
  }

  async #sendBatch(): Promise<void> {
    let count = 0;
    let characters = 0;
    while (count < BATCH.entries && characters < BATCH.characters && this.#waiting[count])
      characters += this.#waiting[count++]?.[1] ?? 0;
    this.#sendBegan = performance.now();
    try {
      await this.#send(this.#waiting.splice(0, count).map(([entry]) => entry));
      this.#sent += count;
    } catch (error) {
      this.#failure = { error };
    }
  }

  async #drain(): Promise<void> {
    do {
      this.#currentSend = this.#sendBatch();
      await this.#currentSend;
    } while (this.#waiting.length > 0 && !this.#failure);
    this.#sending = undefined;
  }
}
